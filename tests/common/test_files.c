// Every run starts from the same files: under an overlay, in a scratch copy, and without root.
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/common/support.h"

#define LIST_FILES "find . -printf '%p %y\\n' | sort; find . -type f | sort | xargs cat"

static bool namespaces_are_refused;

static void make_files(void) {
    shell("mkdir -p folder/inner empty && echo one > one && echo two > folder/two && "
          "echo three > folder/inner/three && ln -s one link && echo near > ../neighbour");
}

static void every_kind_of_change_is_undone(void **state) {
    (void)state;
    make_files();
    shell("(" LIST_FILES ") > ../before");
    const char *before = read_text("../before");
    struct executor *executor = start(SHELL(LIST_FILES "; read change; eval \"$change\""));
    for (char **change =
             WORDS("true", "echo new > new", "mkdir -p a/b folder/c && echo x > a/b/x",
                   "echo more >> one", "echo two > one", "rm one", "mv one folder/moved",
                   "echo x > link", "rm link", "rm -r folder", "mv folder other",
                   "echo x > folder/inner/new", "rm folder/inner/three", "touch empty/x",
                   "rmdir empty", "rm -r folder && mkdir folder", "rm one && mkdir one",
                   "mkdir locked && touch locked/x && chmod 0 locked", "ln one twin && : > twin",
                   "echo x > \"$PWD/one\"", "gzip one", "true");
         *change; change++) {
        for (int round = 0; round < 2; round++) {
            if (run_with(executor, 0, *change).result != RESULT_PASSED ||
                strcmp(output_of(executor), before) != 0)
                fail_msg("at \"%s\", round %d:\n%s", *change, round, output_of(executor));
        }
    }
    shell("(" LIST_FILES ") | cmp - ../before");
}

static void absolute_paths_and_wrappers_are_covered(void **state) {
    (void)state;
    make_files();
    write_script(
        "wrapper",
        "#!/bin/sh\ncd \"$(dirname \"$0\")\" && cat \"$1\" ../neighbour && rm \"$1\" one\n");
    g_autofree char *wrapper = g_canonicalize_filename("wrapper", NULL);
    g_autofree char *file = g_canonicalize_filename("folder/two", NULL);
    struct executor *executor = start(WORDS(wrapper, file));
    for (int round = 0; round < 3; round++)
        assert_string_equal(run_for_output(executor), "two\nnear\n");
    shell("test -e one && test -e folder/two");
}

static void temporary_and_input_folders_start_empty(void **state) {
    (void)state;
    struct executor *executors[] = {start(SHELL("ls -A \"$TMPDIR\"; mktemp > /dev/null")),
                                    start(SHELL("gzip @@")),
                                    start(SHELL("ls; cat @@ > copy; rm @@"))};
    for (size_t i = 0; i < G_N_ELEMENTS(executors); i++) {
        for (int round = 0; round < 3; round++) {
            assert_int_equal(run_with(executors[i], 0, "input").result, RESULT_PASSED);
            assert_string_equal(output_of(executors[i]), "");
        }
    }
}

static void a_link_in_place_of_the_temporary_folder_is_not_followed(void **state) {
    (void)state;
    shell("mkdir -m 755 ../kept && touch ../kept/file");
    g_autofree char *kept = g_canonicalize_filename("../kept", NULL);
    struct executor *executor = start(
        WORDS("sh", "-c", "touch new && rmdir \"$TMPDIR\" && ln -s \"$0\" \"$TMPDIR\"", kept));
    run_for_output(executor);
    shell("test -e ../kept/file && test \"$(stat -c %a ../kept)\" = 755");
    run_for_output(executor);
}

static void a_folder_that_a_run_left_mounted_is_not_emptied(void **state) {
    (void)state;
    shell("mkdir ../kept && touch ../kept/file");
    g_autofree char *kept = g_canonicalize_filename("../kept", NULL);
    // Only under an overlay does the mount end with the executor.
    g_setenv("CONZZ_FILES", "overlay", TRUE);
    struct executor *executor =
        start(WORDS("sh", "-c", "mkdir here && mount --bind \"$0\" here && echo mounted", kept));
    if (!try_run(executor, 0, NULL, &(struct run){0}, NULL) ||
        !g_str_equal(output_of(executor), "mounted\n"))
        skip();
    shell("test -e ../kept/file");
    assert_string_equal(run_for_output(executor), "mounted\n");
}

static void programs_outlast_a_fixture(void **state) {
    (void)state;
    shell("cp /bin/cat program");
    struct target *target = make_target(WORDS("./program", "made"));
    target->set_up = target_list_new();
    g_ptr_array_add(target->set_up, target_new(SHELL("echo data > made")));
    assert_string_equal(run_for_output(start_target(target, (struct run_limits){0})), "data\n");
}

static void the_directory_may_hold_the_temporary_one(void **state) {
    (void)state;
    assert_int_equal(chdir(".."), 0);
    struct executor *executor = start(SHELL("mkdir work/new && mktemp"));
    run_for_output(executor);
    run_for_output(executor);
    shell("test ! -e work/new");
}

static void odd_names_are_fine(void **state) {
    (void)state;
    shell("mkdir 'a,b:c\\ d' && touch 'a,b:c\\ d/file'");
    assert_int_equal(chdir("a,b:c\\ d"), 0);
    struct executor *executor = start(WORDS("rm", "file"));
    run_for_output(executor);
    run_for_output(executor);
    shell("test -e file");
}

// A copy of so much is made as runs come to its parts.
static void make_large(void) { shell("mkdir large && truncate -s 40M large/file"); }

static void a_large_directory_is_not_copied_whole(void **state) {
    (void)state;
    shell("mkdir many && (cd many && seq 1100 | xargs touch) && truncate -s 1T huge");
    struct executor *executor = start(SHELL("test -s huge && rm huge many/7 && test ! -e many/7"));
    run_for_output(executor);
    run_for_output(executor);
    shell("test -e huge && test -e many/7 && test $(find ../tmp | wc -l) -lt 50");
    if (namespaces_are_refused)
        assert_contains(executor_notice(executor), "this system refuses namespaces");
}

// Each change comes first in its run, so it meets parts that are not copied yet.
static void a_large_directory_behaves_as_the_real_one(void **state) {
    (void)state;
    make_files();
    make_large();
    shell("cp /bin/echo folder/inner/program && chmod 444 folder/two && mkfifo fifo");
    const char *list = "; find . -printf '%p %y %m\\n' | sort; cat */*/three */two link 2>&1; true";
    for (char **change =
             WORDS("true", "cd folder/inner && cat ../two && rm three", "folder/inner/program hi",
                   "stat -c '%s %Y %F' folder/inner/three", "echo more >> folder/inner/three",
                   "cp -a folder other && rm -r folder", "rmdir folder/inner 2> /dev/null",
                   "mv folder/inner/three folder/two", "mkdir new && mv -T new folder 2> /dev/null",
                   "rm one && echo new > one", "chmod 500 folder", "truncate -s 3 one",
                   "cat ../neighbour ../work/one", "echo piped > fifo & cat fifo");
         *change; change++) {
        g_autofree char *script = g_strconcat(*change, list, NULL);
        write_text("../script", script);
        shell("mkdir ../real && cp -a ../work ../neighbour ../real && cd ../real/work && "
              "sh ../../script > ../../expected; chmod -R u+w .. && cd ../.. && rm -r real");
        struct executor *executor = start(SHELL(script));
        for (int round = 0; round < 2; round++)
            if (strcmp(run_for_output(executor), read_text("../expected")) != 0)
                fail_msg("at \"%s\", round %d:\n%s", *change, round, output_of(executor));
        executor_rest(executor);
    }
}

static void fixtures_change_a_large_directory(void **state) {
    (void)state;
    make_files();
    make_large();
    struct target *target = make_target(
        SHELL("ls folder/* && cat folder/inner/* && test ! -e one && rm -r folder && : > one"));
    target->set_up = target_list_new();
    g_ptr_array_add(target->set_up,
                    target_new(SHELL("echo made > folder/inner/made && rm one folder/two")));
    struct executor *executor = start_target(target, (struct run_limits){0});
    for (int round = 0; round < 3; round++)
        assert_string_equal(run_for_output(executor), "made\nthree\nmade\nthree\n");
}

static void an_overlay_needs_no_notice(void **state) {
    (void)state;
    g_setenv("CONZZ_FILES", "overlay", TRUE);
    g_autoptr(GError) error = NULL;
    struct executor *executor = start(WORDS("true"));
    if (try_run(executor, 0, NULL, &(struct run){0}, &error)) {
        assert_false(namespaces_are_refused);
        assert_true(!executor_notice(executor) || !strstr(executor_notice(executor), "copy"));
    } else {
        assert_error(error, "cannot use an overlay");
        if (!namespaces_are_refused)
            skip();
    }
}

static void files_can_be_shared_on_request(void **state) {
    (void)state;
    g_setenv("CONZZ_FILES", "shared", TRUE);
    run_for_output(start(WORDS("touch", "made")));
    shell("test -e made");
    g_setenv("CONZZ_FILES", "private", TRUE);
    g_autoptr(GError) error = NULL;
    assert_false(try_run(start(WORDS("true")), 0, NULL, &(struct run){0}, &error));
    assert_error(error, "set it to overlay, copy or shared");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_change_is_undone),
        TEST(absolute_paths_and_wrappers_are_covered),
        TEST(temporary_and_input_folders_start_empty),
        TEST(a_link_in_place_of_the_temporary_folder_is_not_followed),
        TEST(a_folder_that_a_run_left_mounted_is_not_emptied),
        TEST(programs_outlast_a_fixture),
        TEST(the_directory_may_hold_the_temporary_one),
        TEST(odd_names_are_fine),
        TEST(a_large_directory_is_not_copied_whole),
        TEST(a_large_directory_behaves_as_the_real_one),
        TEST(fixtures_change_a_large_directory),
        TEST(an_overlay_needs_no_notice),
        TEST(files_can_be_shared_on_request),
    };
    int failures = run_again_without_root("test_files");
    failures += cmocka_run_group_tests_name("as the system allows", tests, NULL, NULL);
    namespaces_are_refused = refuse_call(SYS_unshare);
    failures += cmocka_run_group_tests_name("without namespaces", tests, NULL, NULL);
    return failures;
}
