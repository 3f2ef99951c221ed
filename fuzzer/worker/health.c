#include "fuzzer/worker/health.h"

#include <string.h>

#include "common/duration.h"
#include "common/text.h"

enum { MAX_TROUBLES = 8, QUOTED_OUTPUT_SIZE = 300 };

#define REBUILD "rebuild it with CC=conzz-cc CXX=conzz-c++"

const char *test_status_name(enum test_status status) {
    static const char *const names[] = {[TEST_NOT_RUN] = "not-run",
                                        [TEST_UNUSABLE] = "unusable",
                                        [TEST_SKIPPED] = "skipped",
                                        [TEST_ONE_THREAD] = "one-thread",
                                        [TEST_SEARCHED] = "searched"};
    return names[status];
}

// Takes `note`.
static void set_status(struct health *health, enum test_status status, char *note) {
    health->status = status;
    g_free(health->note);
    health->note = note;
}

void health_give_up(struct health *health, const char *note) {
    set_status(health, TEST_UNUSABLE, g_strdup(note));
    health->is_hopeless = true;
}

void health_clear(struct health *health) { g_free(health->note); }

static char *last_output_line(struct executor *executor) {
    g_autoptr(GBytes) output = executor_output(executor);
    size_t size = 0;
    const char *bytes = g_bytes_get_data(output, &size);
    while (size > 0 && g_ascii_isspace(bytes[size - 1]))
        size--;
    size_t start = size;
    while (start > 0 && bytes[start - 1] != '\n' && size - start < QUOTED_OUTPUT_SIZE)
        start--;
    return size ? text_for_terminal_line(bytes + start, (gssize)(size - start)) : g_strdup("none");
}

static char *explain_no_instrumentation(struct executor *executor, const struct run *run,
                                        const char *program) {
    if (run->verdict != VERDICT_FAILED)
        return g_strdup_printf("%s ran no instrumented code, so there is nothing to search\n"
                               "  " REBUILD,
                               program);
    g_autofree char *output = last_output_line(executor);
    return g_strdup_printf(
        "%s ended with %s %d before any instrumented code ran (last output: %s)\n"
        "  check that it starts without conzz-fuzz, and " REBUILD,
        program, run->outcome == RUN_SIGNALLED ? "signal" : "status", run->status, output);
}

// Why the run is of no use, or NULL.
static char *explain_trouble(struct executor *executor, const struct run *run, double limit_s) {
    const struct target *target = executor_target(executor);
    const char *program = target->argv[0];
    if (run->refusal)
        return g_strdup_printf("cannot search %s: %s", program, run->refusal);
    // A run that was cut short may not have reached its instrumented code yet.
    const char *doubt = run->processes ? "" : "; if need be, " REBUILD;
    if (run->outcome == RUN_INTERRUPTED)
        return g_strdup_printf("no run of %s had finished when the campaign ended\n"
                               "  give it more --time; if it waits for a client, give --client%s",
                               program, doubt);
    if (run->outcome == RUN_TIMED_OUT) {
        g_autofree char *limit = duration_format(limit_s);
        const char *advice = target->client ? "check that the client ends"
                                            : "give it less work; if it is a server, give --client";
        return g_strdup_printf("%s timed out in every run (after %s)\n  raise --timeout, or %s%s",
                               program, limit, advice, doubt);
    }
    if (!run->processes)
        return explain_no_instrumentation(executor, run, program);
    if (run->outcome == RUN_OVER_LIMIT)
        return g_strdup_printf("%s passed the limit on %s in every run\n"
                               "  give it less work, or see --max-memory and --max-output",
                               program, run->limit);
    return NULL;
}

static void observe_trouble(struct health *health, const struct run *run, char *note) {
    // The end of the campaign says less than what went wrong before it.
    if (run->outcome == RUN_INTERRUPTED && health->status == TEST_UNUSABLE) {
        g_free(note);
        return;
    }
    set_status(health, TEST_UNUSABLE, note);
    health->is_hopeless =
        (!run->processes && run->outcome != RUN_TIMED_OUT) || ++health->troubles >= MAX_TROUBLES;
}

void health_observe(struct health *health, struct executor *executor, const struct run *run,
                    double limit_s) {
    health->threads = MAX(health->threads, run->threads);
    if (health->status == TEST_SEARCHED)
        return;
    if (health->status != TEST_ONE_THREAD && run->verdict == VERDICT_SKIPPED) {
        set_status(health, TEST_SKIPPED, g_strdup("it reports that it is skipped"));
        health->is_hopeless = true;
        return;
    }
    char *trouble = explain_trouble(executor, run, limit_s);
    if (trouble && health->status != TEST_ONE_THREAD) {
        observe_trouble(health, run, trouble);
    } else if (trouble) {
        g_free(trouble);
    } else if (health->threads > 1) {
        set_status(health, TEST_SEARCHED, NULL);
    } else if (health->lonely_runs++ == 0) {
        set_status(health, TEST_ONE_THREAD,
                   g_strdup_printf("%s never had two threads, so no schedule was searched",
                                   executor_target(executor)->argv[0]));
    }
}
