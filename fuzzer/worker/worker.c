#include "fuzzer/worker/worker.h"

#include "common/base/json_fields.h"
#include "common/base/text.h"
#include "common/execution/wrappers.h"
#include "fuzzer/campaign/history.h"
#include "fuzzer/campaign/serial.h"
#include "fuzzer/campaign/tests.h"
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
    struct test_queue *queue;    // Those that are not retired.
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
    worker_test_note_finding(worker->current);
    const struct options *options = worker->campaign->options;
    if (options->first || (options->exhaustive && !worker->campaign->is_suite))
        worker->campaign->shared->must_stop = true;
    message_send(worker->context.to_supervisor,
                 json_pack("{so so* so}", "finding", json_from_key(finding->id), "origin",
                           worker_test_origin(worker->current), "report", json_from_text(report)));
}

static void warn(void *context, const char *text) {
    message_notice(((struct worker *)context)->context.to_supervisor, "warning: %s", text);
}

// With --runs every run costs the same, so that a seed repeats the campaign.
static struct test_need need_of(const struct worker *worker, const struct worker_test *test) {
    struct test_need need = worker_test_need(test);
    if (worker->campaign->options->runs)
        need.run_cost = 1;
    return need;
}

static struct worker_test *add_test(struct worker *worker, unsigned number, struct share seeds) {
    struct worker_test *test = worker_test_new(&worker->context, number, seeds);
    g_ptr_array_add(worker->tests, test);
    return test;
}

static struct worker_test *take_on(struct worker *worker, unsigned number, struct share seeds) {
    struct worker_test *test = add_test(worker, number, seeds);
    const struct target *target = worker->campaign->targets->pdata[number];
    g_autoptr(target_t) unwrapped = target_unwrap(target);
    g_autofree char *group = tests_group_of(target);
    test_queue_add(worker->queue, test, need_of(worker, test), unwrapped->argv[0], group);
    return test;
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

static bool retry(struct worker *worker, struct worker_test *test, GError **error) {
    const struct campaign *campaign = worker->campaign;
    const struct target *target = campaign->targets->pdata[worker_test_number(test)];
    // Some of the work is for the whole folder, so the first test is retried in any case.
    if (!campaign->has_history || campaign->shared->must_hurry ||
        (worker->current && !checker_has_stored(worker->context.checker, target)))
        return true;
    serial_enter(campaign->serial_gate, target);
    switch_to(worker, test);
    bool is_fine = worker_test_retry(test, error);
    serial_leave(campaign->serial_gate);
    return is_fine;
}

static bool take_own_tests(struct worker *worker, GError **error) {
    const struct campaign *campaign = worker->campaign;
    unsigned tests = campaign->test_count;
    interrupts_set_deadlines(campaign->deadlines.retry_us, campaign->deadlines.retry_us);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(unsigned));
    for (unsigned number = 0; number < tests; number++)
        g_array_append_val(order, number);
    history_sort(campaign, order);
    struct share seeds;
    for (unsigned i = 0; i < tests; i++) {
        unsigned number = g_array_index(order, unsigned, i);
        if (!share_of_test(own_share(worker), number, tests, &seeds))
            continue;
        struct worker_test *test = take_on(worker, number, seeds);
        if (seeds.index == 0 && !retry(worker, test, error))
            return false;
    }
    // The folder may have findings from a campaign that kept a program whole.
    for (unsigned number = tests; number < campaign->targets->len; number++)
        if (number % campaign->options->jobs == worker->context.index &&
            !retry(worker, add_test(worker, number, (struct share){0, 1}), error))
            return false;
    return true;
}

// For a worker whose own tests were all passed over.
static void take_other_tests(struct worker *worker) {
    unsigned tests = worker->campaign->test_count;
    struct share seeds;
    for (unsigned number = tests; number-- > 0;)
        if (!share_of_test(own_share(worker), number, tests, &seeds))
            take_on(worker, number, own_share(worker));
}

static void call_whole_program(struct worker *worker, const struct worker_test *test) {
    unsigned whole = worker->campaign->wholes[worker_test_number(test)];
    if (atomic_exchange(&worker->campaign->shared->tests[whole].is_called, true))
        return;
    take_on(worker, whole, (struct share){0, 1});
    g_autofree char *name = test_name(worker->campaign->targets->pdata[whole]);
    message_send(worker->context.to_supervisor,
                 json_pack("{so}", "test", history_blank_entry(name)));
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
    return options->runs
               ? test_queue_slice(worker->queue, (double)options->runs / (double)options->jobs,
                                  SHORTEST_SLICE_RUNS, LONGEST_SLICE_RUNS)
               : test_queue_slice(worker->queue, options->time_s, SHORTEST_SLICE_S,
                                  LONGEST_SLICE_S);
}

static bool run_slice(struct worker *worker, struct queued_test *queued, GError **error) {
    switch_to(worker, queued->test);
    double end = spent(worker) + slice_length(worker);
    for (double before = spent(worker);
         before < end && !worker_test_is_retired(queued->test) && may_search(worker);) {
        bool has_gained = false, is_trial = queued->need.stage < STAGE_FLOOR;
        if (!worker_test_step(queued->test, &has_gained, error))
            return false;
        test_queue_charge(worker->queue, queued, spent(worker) - before, has_gained,
                          need_of(worker, queued->test));
        // A trial that finds threads has searched nothing yet.
        worker->has_searched |= !is_trial || queued->need.stage < STAGE_FLOOR;
        if (!report_and_save(worker, error))
            return false;
        before = spent(worker);
        if (queued->need.stage == STAGE_PUT_OFF)
            break;
    }
    return true;
}

// Another worker's trial counts for this one too.
static bool is_passed_over(const struct worker *worker, const struct queued_test *queued) {
    return worker_test_is_retired(queued->test) ||
           (queued->need.stage < STAGE_FLOOR &&
            worker->campaign->shared->tests[worker_test_number(queued->test)].is_retired);
}

static bool search_tests(struct worker *worker, GError **error) {
    const struct campaign *campaign = worker->campaign;
    while (test_queue_length(worker->queue) > 0 && may_search(worker)) {
        struct queued_test *queued = test_queue_choose(worker->queue);
        const struct worker_test *test = queued->test;
        serial_enter(campaign->serial_gate, campaign->targets->pdata[worker_test_number(test)]);
        bool is_fine = is_passed_over(worker, queued) || run_slice(worker, queued, error);
        serial_leave(campaign->serial_gate);
        if (!is_fine)
            return false;
        if (is_passed_over(worker, queued))
            test_queue_remove(worker->queue, queued);
        if (worker_test_needs_company(test))
            call_whole_program(worker, test);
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
    if (test_queue_length(worker->queue) == 0 && !worker->campaign->options->exhaustive)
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
        .queue = test_queue_new(campaign->options->runs ? 1 : SHORTEST_SLICE_S),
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
    test_queue_free(worker.queue);
    g_clear_pointer(&worker.context.checker, checker_close);
}
