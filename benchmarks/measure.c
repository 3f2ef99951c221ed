// benchmarks/measure.c: runs a command once, and prints its CPU time, peak memory and scheduling
// points on one line: `conzz-measure plain|explore|check SEED PROGRAM [ARGS...]`.
#include "common/execution/executor.h"
#include "common/format/plan_codec.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

static const struct run_limits limits = {
    .timeout_s = 600, .heap_bytes = 8ULL << 30, .output_bytes = 1ULL << 30};

static uint64_t nanoseconds(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static bool run_plain(char **argv, struct run *run, GError **error) {
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    GPid child;
    if (!g_spawn_async(NULL, argv, NULL, flags, NULL, NULL, &child, error))
        return false;
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0)
        return error_set(error, "cannot wait for %s: %s", argv[0], g_strerror(errno));
    run->cpu_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    run->peak_memory_bytes = (uint64_t)usage.ru_maxrss * 1024;
    return g_spawn_check_wait_status(status, error);
}

// A run that was cut short, or that conzz did not control, would give a flattering figure.
static bool run_controlled(char **argv, const struct plan *plan, struct run *run, GError **error) {
    struct target *target = target_new(argv);
    struct executor *executor = executor_new(target, &limits, error);
    target_free(target);
    if (executor == NULL)
        return false;
    bool is_good = executor_run(executor, &(struct run_request){.plan = plan}, run, error);
    if (is_good && run->processes == 0)
        is_good = error_set(error, "%s is not instrumented\n  build it with conzz-cc", argv[0]);
    else if (is_good && (run->result != RESULT_PASSED || run->is_loose))
        is_good = error_set(error, "the run of %s %s\n  conzz-fuzz on this command will say why",
                            argv[0], run->is_loose ? "was loose" : "did not end well");
    executor_free(executor);
    return is_good;
}

int main(int argc, char **argv) {
    if (argc < 4 ||
        !g_strv_contains((const char *[]){"plain", "explore", "check", NULL}, argv[1])) {
        fputs("usage: conzz-measure plain|explore|check SEED PROGRAM [ARGS...]\n", stderr);
        return EXIT_TROUBLE;
    }
    struct plan plan;
    plan_init(&plan, g_ascii_strtoull(argv[2], NULL, 10));
    plan.flags = strcmp(argv[1], "check") == 0 ? PLAN_CHECK : 0;

    struct run run = {0};
    g_autoptr(GError) error = NULL;
    if (strcmp(argv[1], "plain") == 0 ? !run_plain(argv + 3, &run, &error)
                                      : !run_controlled(argv + 3, &plan, &run, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_TROUBLE;
    }
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", run.cpu_ns, run.peak_memory_bytes, run.steps);
    return 0;
}
