#include "fuzzer/worker/worker.h"

#include "common/base/json_fields.h"
#include "common/base/text.h"
#include "fuzzer/campaign/history.h"
#include "fuzzer/campaign/summary.h"
#include "fuzzer/worker/interrupts.h"
#include "fuzzer/worker/rota.h"
#include "fuzzer/worker/subject.h"
#include "fuzzer/worker/uplink.h"

enum {
    REPORT_EVERY_US = 100000,
    FIRST_SAVE_US = 1000000,
    SHORTEST_TURN_RUNS = 4,
    LONGEST_TURN_RUNS = 256,
};

#define SHORTEST_TURN_S 0.02
#define LONGEST_TURN_S 0.5

struct worker {
    struct workplace workplace;
    const struct campaign *campaign;
    GPtrArray *subjects;     // All that it has taken on.
    GArray *places;          // Of struct rota_place: the subjects that are not retired.
    struct subject *current; // The one whose processes are running.
    uint64_t posted_runs;    // How many of its runs the board holds.
    bool has_searched;
    int64_t deadline_us, next_report_us, next_save_us;
};

static void post_runs(struct worker *worker) {
    uint64_t runs = executor_total_runs();
    worker->campaign->board->runs += runs - worker->posted_runs;
    worker->posted_runs = runs;
}

static bool has_runs_left(struct worker *worker) {
    uint64_t limit = worker->campaign->options->runs;
    post_runs(worker);
    return !limit || worker->campaign->board->runs < limit;
}

static bool may_search(struct worker *worker) {
    // Old findings may have used up the runs, but a campaign always searches.
    return !worker->campaign->board->must_stop && g_get_monotonic_time() < worker->deadline_us &&
           (has_runs_left(worker) || !worker->has_searched);
}

static bool checker_has_time(void *context) {
    struct worker *worker = context;
    return !worker->campaign->board->must_hurry && has_runs_left(worker) &&
           g_get_monotonic_time() < worker->campaign->deadlines.extra_us;
}

static bool checker_must_stop(void *context) {
    (void)context;
    return interrupts_have_abandoned();
}

static uint64_t runs_of_others(void *context) {
    struct worker *worker = context;
    return worker->campaign->earlier_runs + worker->campaign->board->runs - worker->posted_runs;
}

static void announce(void *context, const json_t *finding, const char *report) {
    struct worker *worker = context;
    post_runs(worker);
    if (worker->campaign->options->first)
        worker->campaign->board->must_stop = true;
    uplink_send(worker->workplace.uplink,
                json_pack("{ss so* so}", "finding", field_text(finding, "id"), "origin",
                          subject_origin(worker->current), "report", json_from_text(report)));
}

static void warn(void *context, const char *text) {
    uplink_notice(((struct worker *)context)->workplace.uplink, "warning: %s", text);
}

static void take_on(struct worker *worker, unsigned test, struct share seeds) {
    struct subject *subject = subject_new(&worker->workplace, test, seeds);
    g_ptr_array_add(worker->subjects, subject);
    g_array_append_val(worker->places, (struct rota_place){.test = subject});
}

static void switch_to(struct worker *worker, struct subject *subject) {
    if (worker->current && worker->current != subject) {
        subject_report(worker->current, false);
        subject_rest(worker->current);
    }
    worker->current = subject;
}

static struct share own_share(const struct worker *worker) {
    return (struct share){worker->workplace.worker, (unsigned)worker->campaign->options->jobs};
}

static bool take_own_tests(struct worker *worker, GError **error) {
    unsigned tests = worker->campaign->targets->len;
    int64_t retry_us = worker->campaign->deadlines.retry_us;
    interrupts_set_deadlines(retry_us, retry_us);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(unsigned));
    for (unsigned test = 0; test < tests; test++)
        g_array_append_val(order, test);
    history_sort(worker->campaign, order);
    for (unsigned i = 0; i < tests; i++) {
        unsigned test = g_array_index(order, unsigned, i);
        struct share seeds;
        if (!share_of_test(own_share(worker), test, tests, &seeds))
            continue;
        take_on(worker, test, seeds);
        if (seeds.index != 0 || !worker->campaign->has_history ||
            worker->campaign->board->must_hurry)
            continue;
        switch_to(worker, worker->subjects->pdata[worker->subjects->len - 1]);
        if (!subject_retry(worker->current, error))
            return false;
    }
    return true;
}

// For a worker whose own tests were all passed over.
static void take_other_tests(struct worker *worker) {
    unsigned tests = worker->campaign->targets->len;
    struct share seeds;
    for (unsigned test = tests; test-- > 0;)
        if (!share_of_test(own_share(worker), test, tests, &seeds))
            take_on(worker, test, own_share(worker));
}

static bool save_all(struct worker *worker, GError **error) {
    int64_t start_us = g_get_monotonic_time();
    bool is_saved = true;
    for (unsigned i = 0; i < worker->subjects->len; i++) {
        is_saved = is_saved && subject_save(worker->subjects->pdata[i], error);
        subject_report(worker->subjects->pdata[i], true);
    }
    worker->next_save_us = campaign_next_save_us(worker->campaign, start_us);
    return is_saved;
}

static bool keep_house(struct worker *worker, GError **error) {
    int64_t now_us = g_get_monotonic_time();
    worker->has_searched = true;
    if (now_us >= worker->next_report_us) {
        worker->next_report_us = now_us + REPORT_EVERY_US;
        subject_report(worker->current, false);
    }
    return now_us < worker->next_save_us || save_all(worker, error);
}

// In runs when the budget is, so that a seed repeats the campaign; otherwise in seconds.
static double spent(const struct worker *worker) {
    return worker->campaign->options->runs ? (double)executor_total_runs()
                                           : (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static double turn_length(const struct worker *worker) {
    const struct options *options = worker->campaign->options;
    unsigned tests = worker->places->len;
    return options->runs ? rota_turn((double)options->runs / (double)options->jobs, tests,
                                     SHORTEST_TURN_RUNS, LONGEST_TURN_RUNS)
                         : rota_turn(options->time_s, tests, SHORTEST_TURN_S, LONGEST_TURN_S);
}

static bool give_turn(struct worker *worker, struct rota_place *place, GError **error) {
    switch_to(worker, place->test);
    double end = spent(worker) + turn_length(worker);
    for (double before = spent(worker);
         before < end && !subject_is_retired(place->test) && may_search(worker);) {
        bool has_gained = false;
        if (!subject_step(place->test, &has_gained, error))
            return false;
        rota_charge(place, spent(worker) - before, has_gained);
        if (!keep_house(worker, error))
            return false;
        before = spent(worker);
    }
    return true;
}

static bool search_tests(struct worker *worker, GError **error) {
    while (worker->places->len && may_search(worker)) {
        unsigned index = rota_choose(worker->places);
        struct rota_place *place = &g_array_index(worker->places, struct rota_place, index);
        if (!give_turn(worker, place, error))
            return false;
        if (subject_is_retired(place->test))
            g_array_remove_index(worker->places, index);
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
    worker->workplace.checker = checker_open(&options, error);
    if (!worker->workplace.checker || !take_own_tests(worker, error))
        return false;
    start_search_clock(worker);
    if (!search_tests(worker, error))
        return false;
    if (worker->places->len == 0)
        take_other_tests(worker);
    return search_tests(worker, error);
}

static bool conclude(struct worker *worker, GError **error) {
    for (unsigned i = 0; i < worker->subjects->len; i++)
        subject_conclude(worker->subjects->pdata[i]);
    return save_all(worker, error);
}

static void free_subject(void *subject) { subject_free(subject); }

void worker_run(const struct campaign *campaign, unsigned index, int uplink) {
    interrupts_begin();
    struct worker worker = {
        .workplace = {.campaign = campaign, .worker = index, .uplink = uplink},
        .campaign = campaign,
        .deadline_us = campaign->deadlines.search_us,
        .subjects = g_ptr_array_new_with_free_func(free_subject),
        .places = g_array_new(false, false, sizeof(struct rota_place)),
    };
    g_autoptr(GError) error = NULL;
    // After an error the search may know of a bug that is not on disk, so it is not saved.
    if (!work(&worker, &error) || !conclude(&worker, &error)) {
        if (worker.current)
            subject_report(worker.current, false);
        uplink_send(uplink, json_pack("{so}", "error", json_from_text(error->message)));
    }
    post_runs(&worker);
    g_ptr_array_unref(worker.subjects);
    g_array_unref(worker.places);
    g_clear_pointer(&worker.workplace.checker, checker_close);
}
