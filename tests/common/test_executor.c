// Runs of targets that behave, and programs that cannot be run.
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/personality.h>

#include "common/execution/build_files.h"
#include "common/format/plan_codec.h"
#include "tests/common/support.h"

static void a_run_gets_its_plan_and_returns_its_trace(void **state) {
    (void)state;
    struct executor *executor = start(WORDS("puppet", "report"));
    uint64_t before = executor_total_runs();
    for (uint64_t seed = 1; seed <= 3; seed++) {
        struct run run = run_with(executor, seed, NULL);
        assert_int_equal(run.outcome, RUN_EXITED);
        assert_int_equal(run.processes, 1);
        assert_int_equal(run.threads, 3);
        assert_int_equal(run.steps, seed);
        assert_true(run.bitmap[seed] == 1 && run.bitmap[seed - 1] == 0);
    }
    assert_int_equal(executor_total_runs() - before, 3);
}

static void processes_behind_a_script_share_the_trace(void **state) {
    (void)state;
    write_script("wrapper", "#!/bin/sh\npuppet report && exec puppet report\n");
    write_script("bare", "./wrapper\n");
    struct run run = run_with(start(WORDS("./bare")), 5, NULL);
    assert_int_equal(run.processes, 2);
    assert_int_equal(run.threads, 3);
    assert_int_equal(run.steps, 10);
}

static void statuses_give_verdicts(void **state) {
    (void)state;
    struct executor *executor = start(SHELL("read status; exit $status"));
    assert_int_equal(run_with(executor, 0, "0\n").result, RESULT_PASSED);
    assert_int_equal(run_with(executor, 0, "77\n").result, RESULT_SKIPPED);
    struct run run = run_with(executor, 0, "3\n");
    assert_true(run.result == RESULT_FAILED && run.status == 3);
    run = run_once(start(WORDS("puppet", "abort")));
    assert_true(run.outcome == RUN_SIGNALLED && run.status == SIGABRT);
    run = run_once(start(WORDS("puppet", "refuse")));
    assert_true(run.outcome == RUN_STOPPED && run.result == RESULT_NONE);
    assert_string_equal(run.refusal, "too many threads");
}

static void input_comes_on_stdin_or_as_a_file(void **state) {
    (void)state;
    struct executor *executors[] = {start(WORDS("cat")), start(WORDS("cat", "@@", "-")),
                                    start(SHELL("cat @@ && rm @@"))};
    for (size_t i = 0; i < G_N_ELEMENTS(executors); i++) {
        for (char **input = WORDS("a long one", "short", "", "again"); *input; input++) {
            assert_int_equal(run_with(executors[i], 0, *input).result, RESULT_PASSED);
            executor_rest(executors[0]);
            assert_string_equal(output_of(executors[i]), *input);
        }
    }
}

static void the_environment_is_the_users_with_changes(void **state) {
    (void)state;
    g_setenv("GONE", "1", TRUE);
    g_setenv("LD_PRELOAD", "libm.so.6", TRUE);
    g_setenv("ASAN_OPTIONS", "redzone=32:abort_on_error=0", TRUE);
    struct target *target = make_target(SHELL("echo ${GONE-unset} $NEW $LD_PRELOAD $ASAN_OPTIONS"));
    target->environment = g_strdupv(WORDS("GONE", "NEW=a=b"));
    const char *output = run_for_output(start_target(target, (struct run_limits){0}));
    assert_contains(output, "unset a=b libm.so.6:/");
    assert_contains(output, ":redzone=32:abort_on_error=0:abort_on_error=1:detect_leaks=0");
    assert_string_equal(run_for_output(start(WORDS("puppet", "descriptors"))), "0 1 2 ");
}

static void addresses_do_not_depend_on_the_environment(void **state) {
    (void)state;
    int persona = personality(0xffffffff);
    if (personality((unsigned)persona | ADDR_NO_RANDOMIZE) < 0)
        skip();
    personality((unsigned)persona);
    const char *first = run_for_output(start(WORDS("puppet", "addresses")));
    for (size_t i = 1; i <= 9; i++) {
        g_autofree char *name = g_strnfill(i, 'X'), *value = g_strnfill(i * 7, 'x');
        g_setenv(name, value, TRUE);
        assert_string_equal(run_for_output(start(WORDS("puppet", "addresses"))), first);
    }
}

static int count_cores(void) {
    cpu_set_t cores;
    assert_int_equal(sched_getaffinity(0, sizeof cores, &cores), 0);
    return CPU_COUNT(&cores);
}

static void the_core_is_given_back_at_rest(void **state) {
    (void)state;
    int before = count_cores();
    struct executor *executor = start(WORDS("nproc"));
    assert_string_equal(run_for_output(executor), "1\n");
    assert_int_equal(count_cores(), 1);
    executor_rest(executor);
    assert_int_equal(count_cores(), before);
}

static void assert_refused(char *program, const char *cause) {
    g_autoptr(GError) error = NULL;
    struct executor *executor =
        executor_new(make_target(WORDS(program)), &(struct run_limits){0}, &error);
    assert_true(!executor || !try_run(executor, 0, NULL, &(struct run){0}, &error));
    executor_free(executor);
    assert_error(error, cause);
}

static void programs_that_cannot_start_are_explained(void **state) {
    (void)state;
    write_text("main.c", "int main(void) { return 0; }\n");
    shell("cc='" TEST_COMPILER "' && $cc -static main.c -o static && $cc -shared main.c -o libx.so"
          " && $cc main.c -Wl,--no-as-needed -L. -lx -o needy && $cc main.c -o fine"
          " && $cc main.c -Wl,--dynamic-linker=/absent/ld.so -o foreign"
          " && head -c 2000 fine > cut && chmod +x cut"
          " && cp fine arm && printf '\\267' | dd of=arm bs=1 seek=18 conv=notrunc status=none");
    write_script("lost", "#!/absent/python\n");
    write_script("windows", "#!/bin/sh\r\n");
    write_script("empty", "");
    static char *const cases[][2] = {
        {"./absent", "cannot find the program"},
        {"fine", "write it as ./fine"},
        {"../work", "is a directory"},
        {"./main.c", "is not executable"},
        {"./static", "is statically linked"},
        {"./libx.so", "is a shared library"},
        {"./needy", "libx.so: cannot open shared object file"},
        {"./foreign", "needs the loader /absent/ld.so"},
        {"./cut", "is cut off"},
        {"./arm", "another architecture"},
        {"./lost", "needs the interpreter /absent/python"},
        {"./windows", "has Windows line ends"},
        {"./empty", "neither a Linux program nor a script"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
    if (system("cp fine raised && chown 1 raised 2>/dev/null && chmod u+s raised") == 0)
        assert_refused("./raised", "is setuid");
}

static void a_missing_symbol_that_is_never_called_is_fine(void **state) {
    (void)state;
    write_text("lazy.c", "void absent(void); void unused(void) { absent(); }\n");
    write_text("main.c", "int main(void) { return 0; }\n");
    shell("cc='" TEST_COMPILER "' && $cc -shared -fPIC -Wl,-z,lazy lazy.c -o liblazy.so && "
          "$cc main.c -Wl,--no-as-needed,--allow-shlib-undefined ./liblazy.so -o main");
    run_for_output(start(WORDS("./main")));
}

static void a_rebuild_is_an_error(void **state) {
    (void)state;
    shell("cp \"$(command -v puppet)\" program");
    struct executor *executors[] = {start(WORDS("./program")), start(SHELL("./program report"))};
    uint64_t build = target_build_id(executor_target(executors[0]));
    for (int round = 0; round < 2; round++) {
        run_for_output(executors[0]);
        run_for_output(executors[1]);
        shell("touch program");
    }
    assert_int_equal(target_build_id(executor_target(executors[0])), build);

    shell("cp program new && echo >> new && mv new program");
    assert_int_not_equal(target_build_id(executor_target(executors[0])), build);
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(executors); i++) {
        assert_false(try_run(executors[i], 0, NULL, &(struct run){0}, &error));
        assert_error(error, "program was rebuilt");
    }
}

static void a_rebuilt_library_counts_too(void **state) {
    (void)state;
    write_text("own.c", "int own(void) { return 0; }\n");
    write_text("main.c", "int own(void); int main(void) { return own(); }\n");
    shell("cc='" TEST_COMPILER "' && mkdir .libs && $cc -shared -fPIC own.c -o .libs/libown.so && "
          "$cc main.c -L.libs -lown -o .libs/wrapped && "
          "$cc main.c -L.libs -lown '-Wl,-rpath,$ORIGIN/.libs' -o direct");
    write_script("wrapped", "#!/bin/sh\nLD_LIBRARY_PATH=\".libs:$LD_LIBRARY_PATH\"\n"
                            "export LD_LIBRARY_PATH\nexec .libs/wrapped\n");
    struct executor *executors[] = {start(WORDS("./direct")), start(WORDS("./wrapped")),
                                    start(SHELL("./direct < /dev/null"))};
    uint64_t builds[G_N_ELEMENTS(executors)];
    for (size_t i = 0; i < G_N_ELEMENTS(executors); i++) {
        run_for_output(executors[i]);
        builds[i] = target_build_id(executor_target(executors[i]));
    }
    shell("cp .libs/libown.so new && echo >> new && mv new .libs/libown.so");
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(executors); i++) {
        assert_int_not_equal(target_build_id(executor_target(executors[i])), builds[i]);
        assert_false(try_run(executors[i], 0, NULL, &(struct run){0}, &error));
        assert_error(error, "libown.so was rebuilt");
    }
}

static void a_debugger_may_start_the_program_twice(void **state) {
    (void)state;
    write_script("wrapper", "#!/bin/sh\ncat >> \"$LOG\"; puppet report\n");
    write_script("debugger", "#!/bin/bash\n\"$@\" < /dev/null; \"$@\" < /dev/null\n");
    g_autofree char *log = g_canonicalize_filename("../log", NULL);
    g_setenv("LOG", log, TRUE);
    struct executor *executor = start(WORDS("./wrapper"));
    struct plan plan;
    plan_init(&plan, 7);
    g_autoptr(GBytes) input = g_bytes_new("input ", 6);
    struct run_request request = {.plan = &plan, .input = input, .decisions = NULL};
    struct run run;
    assert_true(executor_debug(executor, &request, 0, WORDS("./debugger"), &run, NULL));
    assert_int_equal(run.processes, 1);
    assert_int_equal(run.steps, 7);
    assert_string_equal(read_text(log), "input input ");
    run_for_output(executor);

    g_autoptr(GError) error = NULL;
    assert_false(executor_debug(executor, &request, 0, WORDS("absent"), &run, &error));
    assert_error(error, "cannot find the debugger absent");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_core_is_given_back_at_rest),
        TEST(a_run_gets_its_plan_and_returns_its_trace),
        TEST(processes_behind_a_script_share_the_trace),
        TEST(statuses_give_verdicts),
        TEST(input_comes_on_stdin_or_as_a_file),
        TEST(the_environment_is_the_users_with_changes),
        TEST(addresses_do_not_depend_on_the_environment),
        TEST(programs_that_cannot_start_are_explained),
        TEST(a_missing_symbol_that_is_never_called_is_fine),
        TEST(a_rebuild_is_an_error),
        TEST(a_rebuilt_library_counts_too),
        TEST(a_debugger_may_start_the_program_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
