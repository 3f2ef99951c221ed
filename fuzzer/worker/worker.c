#include "fuzzer/worker/worker.h"

#include "common/base/json_fields.h"
#include "common/base/text.h"
#include "fuzzer/campaign/history.h"
#include "fuzzer/output/summary.h"
#include "fuzzer/worker/interrupts.h"
#include "fuzzer/worker/messages.h"
#include "fuzzer/worker/test_queue.h"
#include "fuzzer/worker/worker_test.h"

enum {
    REPORT_EVERY_US = 100000, // The supervisor's tick.
    FIRST_SAVE_US = 1000000,  // Early, so that other workers soon have something to read.
    // Each change of test starts the target's processes again, which costs a few runs. The longest
    // slice spreads that thin, and lets the fast path start.
    SHORTEST_SLICE_RUNS = 4,
    LONGEST_SLICE_RUNS = 256,
};

// The same bounds in seconds, for a small test.
#define SHORTEST_SLICE_S 0.02
#define LONGEST_SLICE_S 0.5

struct worker {
    struct worker_context context;
    const struct campaign *campaign;
    GPtrArray *tests;            // All that it has taken on.
    GArray *queue;               // Of struct queued_test: the tests that are not retired.
    struct worker_test *current; // The one whose processes are running.
    uint64_t posted_runs;        // How many of its runs the shared count holds.
    bool has_searched;
    int64_t deadline_us, next_report_us, next_save_us;
};

static void post_runs(struct worker *worker) {
    uint64_t runs = executor_total_runs();
    worker->campaign->shared->runs += runs - worker->posted_runs;
    worker->posted_runs = runs;
}

static bool has_runs_left(struct worker *worker) {
    uint64_t limit = worker->campaign->options->runs;
    post_runs(worker);
    return !limit || worker->campaign->shared->runs < limit;
}

static bool may_search(struct worker *worker) {
    // Old findings may have used up the runs, but a campaign always searches.
    return !worker->campaign->shared->must_stop && g_get_monotonic_time() < worker->deadline_us &&
           (has_runs_left(worker) || !worker->has_searched);
}

static bool checker_has_time(void *context) {
    struct worker *worker = context;
    return !worker->campaign->shared->must_hurry && has_runs_left(worker) &&
           g_get_monotonic_time() < worker->campaign->deadlines.extra_us;
}

static bool checker_must_stop(void *context) {
    (void)context;
    return interrupts_have_abandoned();
}

static uint64_t runs_of_others(void *context) {
    struct worker *worker = context;
    return worker->campaign->earlier_runs + worker->campaign->shared->runs - worker->posted_runs;
}

static void announce(void *context, const struct finding *finding, const char *report) {
    struct worker *worker = context;
    post_runs(worker);
    if (worker->campaign->options->first)
        worker->campaign->shared->must_stop = true;
    message_send(worker->context.to_supervisor,
                 json_pack("{so so* so}", "finding", json_from_key(finding->id), "origin",
                           worker_test_origin(worker->current), "report", json_from_text(report)));
}

static void warn(void *context, const char *text) {
    message_notice(((struct worker *)context)->context.to_supervisor, "warning: %s", text);
}

static void take_on(struct worker *worker, unsigned number, struct share seeds) {
    struct worker_test *test = worker_test_new(&worker->context, number, seeds);
    g_ptr_array_add(worker->tests, test);
    g_array_append_val(worker->queue, (struct queued_test){.test = test});
}

static void switch_to(struct worker *worker, struct worker_test *test) {
    if (worker->current && worker->current != test) {
        worker_test_report(worker->current, false);
        worker_test_rest(worker->current);
    }
    worker->current = test;
}

static struct share own_share(const struct worker *worker) {
    return (struct share){worker->context.index, (unsigned)worker->campaign->options->jobs};
}

static bool take_own_tests(struct worker *worker, GError **error) {
    unsigned tests = worker->campaign->targets->len;
    int64_t retry_us = worker->campaign->deadlines.retry_us;
    interrupts_set_deadlines(retry_us, retry_us);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(unsigned));
    for (unsigned number = 0; number < tests; number++)
        g_array_append_val(order, number);
    history_sort(worker->campaign, order);
    for (unsigned i = 0; i < tests; i++) {
        unsigned number = g_array_index(order, unsigned, i);
        struct share seeds;
        if (!share_of_test(own_share(worker), number, tests, &seeds))
            continue;
        take_on(worker, number, seeds);
        if (seeds.index != 0 || !worker->campaign->has_history ||
            worker->campaign->shared->must_hurry)
            continue;
        switch_to(worker, worker->tests->pdata[worker->tests->len - 1]);
        if (!worker_test_retry(worker->current, error))
            return false;
    }
    return true;
}

// For a worker whose own tests were all passed over.
static void take_other_tests(struct worker *worker) {
    unsigned tests = worker->campaign->targets->len;
    struct share seeds;
    for (unsigned number = tests; number-- > 0;)
        if (!share_of_test(own_share(worker), number, tests, &seeds))
            take_on(worker, number, own_share(worker));
}

static bool save_all(struct worker *worker, GError **error) {
    int64_t start_us = g_get_monotonic_time();
    bool is_saved = true;
    for (unsigned i = 0; i < worker->tests->len; i++) {
        is_saved = is_saved && worker_test_save(worker->tests->pdata[i], error);
        worker_test_report(worker->tests->pdata[i], true);
    }
    worker->next_save_us = campaign_next_save_us(worker->campaign, start_us);
    return is_saved;
}

static bool report_and_save(struct worker *worker, GError **error) {
    int64_t now_us = g_get_monotonic_time();
    worker->has_searched = true;
    if (now_us >= worker->next_report_us) {
        worker->next_report_us = now_us + REPORT_EVERY_US;
        worker_test_report(worker->current, false);
    }
    return now_us < worker->next_save_us || save_all(worker, error);
}

// In runs when the budget is, so that a seed repeats the campaign; otherwise in seconds.
static double spent(const struct worker *worker) {
    return worker->campaign->options->runs ? (double)executor_total_runs()
                                           : (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static double slice_length(const struct worker *worker) {
    const struct options *options = worker->campaign->options;
    unsigned tests = worker->queue->len;
    return options->runs
               ? test_queue_slice((double)options->runs / (double)options->jobs, tests,
                                  SHORTEST_SLICE_RUNS, LONGEST_SLICE_RUNS)
               : test_queue_slice(options->time_s, tests, SHORTEST_SLICE_S, LONGEST_SLICE_S);
}

static bool run_slice(struct worker *worker, struct queued_test *queued, GError **error) {
    switch_to(worker, queued->test);
    double end = spent(worker) + slice_length(worker);
    for (double before = spent(worker);
         before < end && !worker_test_is_retired(queued->test) && may_search(worker);) {
        bool has_gained = false;
        if (!worker_test_step(queued->test, &has_gained, error))
            return false;
        test_queue_charge(queued, spent(worker) - before, has_gained);
        if (!report_and_save(worker, error))
            return false;
        before = spent(worker);
    }
    return true;
}

static bool search_tests(struct worker *worker, GError **error) {
    while (worker->queue->len && may_search(worker)) {
        unsigned index = test_queue_choose(worker->queue);
        struct queued_test *queued = &g_array_index(worker->queue, struct queued_test, index);
        if (!run_slice(worker, queued, error))
            return false;
        if (worker_test_is_retired(queued->test))
            g_array_remove_index(worker->queue, index);
    }
    return true;
}

static void start_search_clock(struct worker *worker) {
    const struct campaign *campaign = worker->campaign;
    int64_t now_us = g_get_monotonic_time();
    worker->next_save_us = now_us + FIRST_SAVE_US;
    if (executor_total_runs())
        worker->deadline_us =
            deadlines_late_search_us(&campaign->deadlines, now_us, campaign->options->time_s);
    interrupts_set_deadlines(worker->deadline_us, campaign->deadlines.proof_us);
}

static bool work(struct worker *worker, GError **error) {
    struct checker_options options =
        checker_options_for(worker->campaign->options, worker->campaign->directory);
    options.announce = announce;
    options.warn = warn;
    options.has_time = checker_has_time;
    options.must_stop = checker_must_stop;
    options.earlier_runs = runs_of_others;
    options.context = worker;
    worker->context.checker = checker_open(&options, error);
    if (!worker->context.checker || !take_own_tests(worker, error))
        return false;
    start_search_clock(worker);
    if (!search_tests(worker, error))
        return false;
    if (worker->queue->len == 0)
        take_other_tests(worker);
    return search_tests(worker, error);
}

static bool conclude(struct worker *worker, GError **error) {
    for (unsigned i = 0; i < worker->tests->len; i++)
        worker_test_conclude(worker->tests->pdata[i]);
    return save_all(worker, error);
}

static void free_test(void *test) { worker_test_free(test); }

void worker_run(const struct campaign *campaign, unsigned index, int to_supervisor) {
    interrupts_begin();
    struct worker worker = {
        .context = {.campaign = campaign, .index = index, .to_supervisor = to_supervisor},
        .campaign = campaign,
        .deadline_us = campaign->deadlines.search_us,
        .tests = g_ptr_array_new_with_free_func(free_test),
        .queue = g_array_new(false, false, sizeof(struct queued_test)),
    };
    g_autoptr(GError) error = NULL;
    // After an error the search may know of a bug that is not on disk, so it is not saved.
    if (!work(&worker, &error) || !conclude(&worker, &error)) {
        if (worker.current)
            worker_test_report(worker.current, false);
        message_send(to_supervisor, json_pack("{so}", "error", json_from_text(error->message)));
    }
    post_runs(&worker);
    g_ptr_array_unref(worker.tests);
    g_array_unref(worker.queue);
    g_clear_pointer(&worker.context.checker, checker_close);
}
