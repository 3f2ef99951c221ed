#include "tests/common/support.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/format/plan_codec.h"

static struct {
    char *root;
    char **environment;
    GPtrArray *texts, *targets, *executors;
} sandpit;

static void free_executor(void *executor) { executor_free(executor); }

int enter_sandpit(void **state) {
    (void)state;
    sandpit.environment = g_get_environ();
    sandpit.texts = g_ptr_array_new_with_free_func(g_free);
    sandpit.targets = target_list_new();
    sandpit.executors = g_ptr_array_new_with_free_func(free_executor);
    sandpit.root = g_dir_make_tmp("conzz-test-XXXXXX", NULL);

    g_autofree char *puppet = path_of_command("puppet", NULL);
    g_autofree char *commands = g_path_get_dirname(puppet);
    g_autofree char *path = g_strconcat(commands, ":", g_getenv("PATH"), NULL);
    g_autofree char *temporary = g_build_filename(sandpit.root, "tmp", NULL);
    g_setenv("PATH", path, TRUE);
    g_setenv("TMPDIR", temporary, TRUE);
    g_unsetenv("CONZZ_FILES");
    return chdir(sandpit.root) || mkdir("tmp", 0755) || mkdir("work", 0755) || chdir("work");
}

int leave_sandpit(void **state) {
    (void)state;
    g_ptr_array_unref(sandpit.executors);
    g_ptr_array_unref(sandpit.targets);
    g_ptr_array_unref(sandpit.texts);
    clearenv();
    for (char **entry = sandpit.environment; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        g_setenv(parts[0], parts[1], TRUE);
    }
    g_strfreev(sandpit.environment);

    // Every test is also one that its executors leave no scratch folder behind.
    bool is_clean = chdir(sandpit.root) == 0 && rmdir("tmp") == 0;
    bool is_removed = chdir("/") == 0 && tree_remove(sandpit.root, NULL);
    g_free(sandpit.root);
    return is_clean && is_removed ? 0 : -1;
}

void assert_contains_at(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

void write_text(const char *path, const char *text) {
    assert_true(file_write(path, text, strlen(text), NULL));
}

void write_script(const char *path, const char *text) {
    write_text(path, text);
    assert_int_equal(chmod(path, 0755), 0);
}

void shell(const char *command) { assert_int_equal(system(command), 0); }

static const char *keep_text(GBytes *bytes) {
    gsize size;
    g_autofree char *data = g_bytes_unref_to_data(bytes, &size);
    char *text = g_strndup(size ? data : "", size);
    g_ptr_array_add(sandpit.texts, text);
    return text;
}

const char *read_text(const char *path) {
    GBytes *bytes = file_read(path, 1 << 20, NULL);
    return bytes ? keep_text(bytes) : "(missing)";
}

const char *output_of(struct executor *executor) { return keep_text(executor_output(executor)); }

struct target *make_target(char *const *argv) {
    struct target *target = target_new(argv);
    g_ptr_array_add(sandpit.targets, target);
    return target;
}

struct executor *start_target(const struct target *target, struct run_limits limits) {
    g_autoptr(GError) error = NULL;
    if (limits.timeout_s == 0)
        limits.timeout_s = 30;
    struct executor *executor = executor_new(target, &limits, &error);
    if (!executor)
        fail_msg("%s", error->message);
    g_ptr_array_add(sandpit.executors, executor);
    return executor;
}

struct executor *start(char *const *argv) {
    return start_target(make_target(argv), (struct run_limits){0});
}

bool try_run(struct executor *executor, uint64_t seed, const char *input, struct run *run,
             GError **error) {
    struct plan plan;
    plan_init(&plan, seed);
    g_autoptr(GBytes) bytes = input ? g_bytes_new(input, strlen(input)) : NULL;
    return executor_run(executor, &(struct run_request){.plan = &plan, .input = bytes}, run, error);
}

struct run run_with(struct executor *executor, uint64_t seed, const char *input) {
    struct run run;
    g_autoptr(GError) error = NULL;
    if (!try_run(executor, seed, input, &run, &error))
        fail_msg("%s", error->message);
    return run;
}

struct run run_once(struct executor *executor) {
    return run_with(executor, 0, NULL);
}

const char *run_for_output(struct executor *executor) {
    struct run run = run_once(executor);
    if (run.result != RESULT_PASSED)
        fail_msg("outcome %d, status %d: %s", run.outcome, run.status, output_of(executor));
    return output_of(executor);
}

bool are_all_gone(const char *pids) {
    assert_true(g_ascii_isdigit(pids[0]));
    for (char *end; g_ascii_isdigit(*pids); pids = end + (*end == '\n'))
        if (kill((pid_t)strtol(pids, &end, 10), 0) == 0 || errno != ESRCH)
            return false;
    return true;
}

bool refuse_call(unsigned number) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){G_N_ELEMENTS(rules), rules}) == 0;
}

// From a copy of the tree, since the build folder may be closed to others.
int run_again_without_root(const char *name) {
    g_autofree char *program = path_of_command(name, NULL);
    g_setenv("PROGRAM", program, TRUE);
    return geteuid() == 0 &&
           system("tree=$(mktemp -d -p /tmp) && trap 'rm -r \"$tree\"' EXIT && "
                  "cp -r \"${PROGRAM%/bin/*}\"/* \"$tree\" && chmod -R a+rX \"$tree\" && "
                  "TMPDIR=/tmp PATH=/usr/bin:/bin setpriv --reuid 65534 --regid 65534 "
                  "--clear-groups \"$tree/bin/${PROGRAM##*/}\"") != 0;
}
