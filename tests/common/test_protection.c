// No run changes the user's own files, by any call or through any link.
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/common/support.h"

#define SNAPSHOT                                                                                   \
    "(find . -printf '%p %y %m %s %n %T@ %C@\\n' | sort; find . -type f -size -9 | xargs cat)"

static bool namespaces_are_refused;

static void make_files(void) { shell("mkdir -p data ../outside && echo precious > data/file"); }

// Runs the meddler on a path that it is not given in its command, and so takes as it is. Returns
// the error, or NULL.
static const char *meddle(const char *path, struct executor **executor) {
    shell(SNAPSHOT " > ../before");
    *executor = start(WORDS("meddler"));
    g_autoptr(GError) error = NULL;
    bool has_run = try_run(*executor, 0, path, &(struct run){0}, &error);
    shell(SNAPSHOT " | diff ../before -");
    return has_run ? NULL : g_intern_string(error->message);
}

static void assert_is_isolated(const char *path) {
    struct executor *executor;
    const char *error = meddle(path, &executor);
    if (error)
        fail_msg("%s: %s", path, error);
    const char *first = output_of(executor);
    for (char **call = WORDS("write\n", "truncate\n", "fchmod\n", "utimensat\n", "unlink\n"); *call;
         call++)
        assert_contains(first, *call);
    run_with(executor, 0, path);
    assert_string_equal(output_of(executor), first);
    executor_rest(executor);
}

static void assert_is_refused(const char *path) {
    struct executor *executor;
    const char *error = meddle(path, &executor);
    assert_contains(error, "meddler called open on /");
    assert_contains(error, "nothing was changed");
    assert_contains(error, "CONZZ_FILES=shared");
    executor_rest(executor);
}

static bool has_overlay(void) {
    struct executor *executor = start(WORDS("true"));
    run_once(executor);
    return !executor_notice(executor) || !strstr(executor_notice(executor), "scratch copy");
}

static void links_inside_the_directory_lead_to_the_stand_in(void **state) {
    (void)state;
    make_files();
    shell("ln -s data near && ln -s \"$PWD/data\" far && ln data/file data/twin");
    for (int round = 0; round < 2; round++) {
        for (char **path = WORDS("data/file", "near/file", "far/file", "data/twin",
                                 "../work/data/file", "/proc/self/cwd/data/file");
             *path; path++)
            assert_is_isolated(*path);
        shell("truncate -s 40M large");
    }
}

static void paths_from_outside_are_isolated_or_refused(void **state) {
    (void)state;
    make_files();
    shell("ln -s ../work/data ../outside/back && ln -s ../outside/back away");
    g_autofree char *absolute = g_canonicalize_filename("data/file", NULL);
    bool is_covered = has_overlay();
    for (char **path = WORDS(absolute, "../outside/back/file", "away/file"); *path; path++)
        (is_covered ? assert_is_isolated : assert_is_refused)(*path);
}

static void a_hard_link_from_outside_is_refused(void **state) {
    (void)state;
    make_files();
    shell("ln data/file ../outside/twin");
    struct executor *executor = start(SHELL("read path && echo x >> $path; chmod 0 $path"));
    g_autoptr(GError) error = NULL;
    assert_false(try_run(executor, 0, "../outside/twin\n", &(struct run){0}, &error));
    assert_error(error, "outside/twin, which would change your own files");
    shell("test $(cat data/file) = precious && test $(stat -c %a data/file) != 0");
}

static void another_process_is_no_way_in(void **state) {
    (void)state;
    make_files();
    g_autofree char *path = g_strdup_printf("/proc/%d/cwd/data/file", getpid());
    struct executor *executor;
    const char *error = meddle(path, &executor); // In a user namespace, the kernel refuses.
    if (!error)
        assert_string_equal(output_of(executor), "");
}

static void another_mount_of_it_is_refused(void **state) {
    (void)state;
    make_files();
    if (namespaces_are_refused || unshare(CLONE_NEWNS) != 0 ||
        mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0)
        skip();
    assert_int_equal(mount("data", "../outside", NULL, MS_BIND, NULL), 0);
    assert_is_refused("../outside/file");
    g_setenv("CONZZ_FILES", "copy", TRUE);
    assert_is_refused("../outside/file");
    assert_int_equal(umount2("../outside", MNT_DETACH), 0);
}

// Only root's runs may unmount it, and what they unmount is in the keeper's own namespace.
static void a_lost_overlay_leaves_nothing_open(void **state) {
    (void)state;
    make_files();
    if (geteuid() != 0 || !has_overlay())
        skip();
    struct target *target = make_target(SHELL("umount --lazy \"$PWD\" && rm \"$PWD/data/file\""));
    target->tear_down = target_list_new();
    g_ptr_array_add(target->tear_down, target_new(SHELL("rm -r data; touch ../outside/torn")));
    struct executor *executor = start_target(target, (struct run_limits){0});
    g_autoptr(GError) error = NULL;
    assert_false(try_run(executor, 0, NULL, &(struct run){0}, &error));
    assert_error(error, "data/file, which would change your own files");
    executor_rest(executor);
    shell("test -e data/file && test ! -e ../outside/torn");
}

static void its_parent_cannot_be_moved(void **state) {
    (void)state;
    shell("mkdir -p parent/child");
    g_autofree char *parent = g_strconcat(g_get_current_dir(), "/parent\n", NULL);
    assert_int_equal(chdir("parent/child"), 0);
    g_autoptr(GError) error = NULL;
    assert_false(try_run(start(SHELL("read path && mv $path $path.old")), 0, parent,
                         &(struct run){0}, &error));
    assert_error(error, "mv called rename");
    shell("test -d ../../parent");
}

static void files_outside_are_the_real_ones(void **state) {
    (void)state;
    make_files();
    shell("echo old > ../outside/log && ln ../outside/log ../outside/twin");
    g_autofree char *directory = g_strconcat(g_get_current_dir(), "\n", NULL);
    struct executor *executor = start(SHELL("read path && echo new >> ../outside/log && "
                                            "cat $path/data/file > $path.kept && "
                                            "mkdir -p $path/data && rm -f $path/absent"));
    assert_int_equal(run_with(executor, 0, directory).result, RESULT_PASSED);
    assert_string_equal(read_text("../outside/log"), "old\nnew\n");
    assert_string_equal(read_text("../work.kept"), "precious\n");
}

static void a_fixture_is_refused_too(void **state) {
    (void)state;
    make_files();
    shell("ln data/file ../outside/twin");
    struct target *target = make_target(WORDS("true"));
    target->set_up = target_list_new();
    g_ptr_array_add(target->set_up, target_new(SHELL("echo x > ../outside/twin; true")));
    g_autoptr(GError) error = NULL;
    assert_false(
        try_run(start_target(target, (struct run_limits){0}), 0, NULL, &(struct run){0}, &error));
    assert_error(error, "would change your own files");
    assert_string_equal(read_text("data/file"), "precious\n");
}

static void runs_in_the_top_folder_change_nothing(void **state) {
    (void)state;
    make_files();
    g_autofree char *file = g_canonicalize_filename("data/file", NULL);
    struct target *harmless = make_target(SHELL("mktemp > /dev/null"));
    struct target *harmful = make_target(WORDS("rm", file));
    g_strlcpy(harmless->directory, "/", 2);
    g_strlcpy(harmful->directory, "/", 2);
    run_for_output(start_target(harmless, (struct run_limits){0}));
    g_autoptr(GError) error = NULL;
    assert_false(
        try_run(start_target(harmful, (struct run_limits){0}), 0, NULL, &(struct run){0}, &error));
    assert_error(error, "start from another directory");
    shell("test -e data/file");
}

// Without CAP_SYS_PTRACE, that goes for a program that may be run but not read.
static void a_process_that_cannot_be_read_changes_nothing(void **state) {
    (void)state;
    make_files();
    shell("truncate -s 40M large && cp /bin/cat /bin/rm ../outside && chmod 111 ../outside/*");
    if (geteuid() == 0 || has_overlay())
        skip();
    assert_string_equal(run_for_output(start(SHELL("LD_PRELOAD= ../outside/cat data/file"))),
                        "precious\n");
    g_autoptr(GError) error = NULL;
    assert_false(try_run(start(SHELL("LD_PRELOAD= ../outside/rm data/file")), 0, NULL,
                         &(struct run){0}, &error));
    assert_error(error, "cannot tell which file rm would change");
}

static void without_a_guard_only_a_closed_overlay_will_do(void **state) {
    (void)state;
    make_files();
    g_autoptr(GError) error = NULL;
    if (try_run(start(WORDS("rm", "data/file")), 0, NULL, &(struct run){0}, &error)) {
        shell("ln data/file ../outside/twin");
        assert_false(try_run(start(WORDS("true")), 0, NULL, &(struct run){0}, &error));
        assert_error(error, "data/file is also a hard link");
    }
    g_clear_error(&error);
    g_setenv("CONZZ_FILES", "copy", TRUE);
    assert_false(try_run(start(WORDS("rm", "data/file")), 0, NULL, &(struct run){0}, &error));
    assert_contains(error->message, "this system refuses a seccomp listener");
    assert_error(error, "CONZZ_FILES=shared");
    shell("test -e data/file");
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        TEST(links_inside_the_directory_lead_to_the_stand_in),
        TEST(paths_from_outside_are_isolated_or_refused),
        TEST(a_hard_link_from_outside_is_refused),
        TEST(another_process_is_no_way_in),
        TEST(another_mount_of_it_is_refused),
        TEST(a_lost_overlay_leaves_nothing_open),
        TEST(its_parent_cannot_be_moved),
        TEST(files_outside_are_the_real_ones),
        TEST(a_fixture_is_refused_too),
        TEST(runs_in_the_top_folder_change_nothing),
        TEST(a_process_that_cannot_be_read_changes_nothing),
    };
    const struct CMUnitTest unguarded[] = {TEST(without_a_guard_only_a_closed_overlay_will_do)};
    if (count > 1 && g_str_equal(words[1], "unguarded"))
        return !refuse_call(SYS_seccomp) || cmocka_run_group_tests(unguarded, NULL, NULL);
    int failures = run_again_without_root("test_protection");
    failures += cmocka_run_group_tests_name("as the system allows", tests, NULL, NULL);
    namespaces_are_refused = refuse_call(SYS_unshare);
    failures += cmocka_run_group_tests_name("without namespaces", tests, NULL, NULL);
    return failures;
}
