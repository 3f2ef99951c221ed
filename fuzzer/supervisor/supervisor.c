#include "fuzzer/supervisor/supervisor.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/base/duration.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "fuzzer/campaign/history.h"
#include "fuzzer/campaign/tests.h"
#include "fuzzer/output/closing_lines.h"
#include "fuzzer/output/console.h"
#include "fuzzer/output/exhaustion.h"
#include "fuzzer/output/folder.h"
#include "fuzzer/output/outcome.h"
#include "fuzzer/output/summary.h"
#include "fuzzer/output/unstarted.h"
#include "fuzzer/output/verdict.h"
#include "fuzzer/supervisor/worker_pool.h"
#include "fuzzer/worker/interrupts.h"

enum {
    TICK_MS = 100, // The progress line looks live, and a stop is passed on at once.
    // After an interrupt: how long a finding may take to be proven, and a worker to end.
    ABANDON_AFTER_S = 10,
    KILL_AFTER_S = 20,
};

struct supervisor {
    struct campaign *campaign;
    struct checker *checker;
    struct summary summary;
    json_t *tests;       // The entries of this invocation alone, by name.
    GHashTable *notices; // Those already printed, since workers may all send the same one.
    size_t findings;
    bool has_announced;
    double earlier_s;
    int64_t next_tick_us, next_save_us, next_reports_us, interrupted_us;
    GError *error; // The first one.
};

static volatile sig_atomic_t interrupts;

static void count_interrupt(int number) {
    // A second Ctrl-C means "now"; a repeated SIGTERM, as from timeout(1), does not.
    if (number == SIGINT || !interrupts)
        interrupts++;
}

static void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = count_interrupt, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) // Not under nohup.
        sigaction(SIGHUP, &action, NULL);
}

static double seconds_since(int64_t start_us) {
    return (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
}

static void fail(struct supervisor *supervisor, const char *message) {
    if (!supervisor->error)
        error_set(&supervisor->error, "%s", message);
    supervisor->campaign->shared->must_stop = true;
}

static void update_totals(struct supervisor *supervisor) {
    const struct campaign *campaign = supervisor->campaign;
    supervisor->summary.runs = campaign->earlier_runs + campaign->shared->runs;
    supervisor->summary.seconds =
        supervisor->earlier_s + seconds_since(supervisor->campaign->start_us);
}

static void save(struct supervisor *supervisor, bool is_final) {
    g_autoptr(GError) error = NULL;
    int64_t start_us = g_get_monotonic_time();
    bool with_reports = is_final || start_us >= supervisor->next_reports_us;
    update_totals(supervisor);
    if (!summary_save(&supervisor->summary, supervisor->checker, supervisor->campaign->directory,
                      with_reports, &error))
        fail(supervisor, error->message);
    supervisor->findings = checker_finding_count(supervisor->checker);
    supervisor->next_save_us = campaign_next_save_us(supervisor->campaign, start_us);
    if (with_reports)
        supervisor->next_reports_us = campaign_affordable_us(start_us);
}

// A whole program joins the campaign's tests when a worker first has something to say of it.
static void admit_test(struct supervisor *supervisor, const char *name) {
    json_auto_t *blank = history_blank_entry(name);
    summary_add_test(supervisor->tests, blank);
    if (!json_object_get(supervisor->summary.tests, name))
        summary_add_test(supervisor->summary.tests, blank);
    verdict_give(json_object_get(supervisor->summary.tests, name));
}

static void take_test(struct supervisor *supervisor, json_t *news) {
    bool is_listed = json_object_get(supervisor->tests, field_text(news, "name"));
    if (!is_listed && !json_object_get(news, "status")) // Only its old findings were tried.
        return;
    if (!is_listed)
        admit_test(supervisor, field_text(news, "name"));
    const json_t *test = json_object_get(supervisor->tests, field_text(news, "name"));
    if (json_object_get(news, "status") && field_is(test, "status", "not-run"))
        json_add_count(news, "campaigns", 1);
    summary_join_test(supervisor->tests, news);
    summary_add_news(supervisor->summary.tests, news);
}

static void take_message(void *context, const json_t *message) {
    struct supervisor *supervisor = context;
    if (json_object_get(message, "test"))
        take_test(supervisor, json_object_get(message, "test"));
    if (json_object_get(message, "finding")) {
        json_object_set(supervisor->summary.origins, field_text(message, "finding"),
                        json_object_get(message, "origin"));
        supervisor->has_announced = true;
        save(supervisor, false);
        console_report(field_text(message, "report"));
    }
    const char *notice = field_text(message, "notice");
    if (*notice && g_hash_table_add(supervisor->notices, g_strdup(notice)))
        console_say("%s", notice);
    if (json_object_get(message, "error"))
        fail(supervisor, field_text(message, "error"));
}

static void show_progress(const struct supervisor *supervisor) {
    const struct campaign *campaign = supervisor->campaign;
    console_progress(&(struct progress){
        .seconds = seconds_since(supervisor->campaign->start_us),
        .time_left_s = campaign->options->time_s > 0
                           ? MAX(0, -seconds_since(campaign->deadlines.search_us))
                           : -1,
        .runs = campaign->shared->runs,
        .run_limit = campaign->options->runs,
        .runs_left =
            campaign->options->exhaustive ? exhaustion_runs_left(supervisor->summary.tests) : 0,
        .pairs = summary_total(supervisor->tests, "pairs"),
        .findings = supervisor->findings,
    });
}

// Repeats its signal on every tick, in case one came just before a run began.
static void stop_if_due(struct supervisor *supervisor, struct worker_pool *pool) {
    struct shared_memory *shared = supervisor->campaign->shared;
    if (interrupts && !supervisor->interrupted_us) {
        supervisor->interrupted_us = g_get_monotonic_time();
        console_say("interrupted; finishing the output folder");
    }
    if (interrupts || supervisor->error)
        shared->must_hurry = shared->must_stop = true;

    double waited_s = interrupts ? seconds_since(supervisor->interrupted_us) : 0;
    const struct deadlines *deadlines = &supervisor->campaign->deadlines;
    int64_t now_us = g_get_monotonic_time();
    if (shared->must_stop || now_us >= deadlines->search_us)
        worker_pool_wake(pool);
    if (waited_s > KILL_AFTER_S || now_us >= deadlines->worker_us)
        worker_pool_kill(pool);
    else if (interrupts > 1 || waited_s > ABANDON_AFTER_S)
        worker_pool_signal(pool, WORKER_ABANDON_SIGNAL);
    else if (shared->must_stop)
        worker_pool_signal(pool, WORKER_STOP_SIGNAL);
}

static void watch_workers(struct supervisor *supervisor) {
    struct worker_pool *pool = worker_pool_start(supervisor->campaign, take_message, supervisor);
    while (worker_pool_wait(pool, TICK_MS)) {
        stop_if_due(supervisor, pool);
        int64_t now_us = g_get_monotonic_time();
        if (now_us < supervisor->next_tick_us)
            continue;
        supervisor->next_tick_us = now_us + (int64_t)TICK_MS * 1000;
        update_totals(supervisor);
        summary_sample(&supervisor->summary);
        show_progress(supervisor);
        if (now_us >= supervisor->next_save_us && !supervisor->error)
            save(supervisor, false);
    }
    worker_pool_free(pool);
}

static void list_tests(struct supervisor *supervisor) {
    const GPtrArray *targets = supervisor->campaign->targets;
    for (unsigned i = 0; i < supervisor->campaign->test_count; i++) {
        g_autofree char *name = test_name(targets->pdata[i]);
        json_auto_t *entry = history_blank_entry(name);
        summary_add_test(supervisor->tests, entry);
    }
    history_resume(supervisor->campaign, supervisor->summary.tests);
}

static void introduce(const struct campaign *campaign) {
    const struct options *options = campaign->options;
    unsigned tests = campaign->test_count;
    g_autofree char *what = campaign->is_suite
                                ? g_strdup_printf("%u test%s", tests, plural(tests, "s"))
                                : test_name(campaign->targets->pdata[0]);
    g_autoptr(GString) budget = g_string_new(NULL);
    if (options->time_s > 0) {
        g_autofree char *time = duration_format(options->time_s);
        g_string_append_printf(budget, "%s%s", time, options->runs ? " or " : "");
    }
    if (options->runs)
        g_string_append_printf(budget, "%" PRIu64 " run%s", options->runs,
                               plural(options->runs, "s"));
    console_say("searching %s for %s (engine %s, seed %" PRIu64 ")", what, budget->str,
                campaign->afl_program ? "afl" : "builtin", options->seed);
    if (campaign->earlier_runs)
        console_say("resuming %s after %" PRIu64 " run%s", options->output, campaign->earlier_runs,
                    plural(campaign->earlier_runs, "s"));
}

static bool open_folder(struct supervisor *supervisor, GError **error) {
    struct campaign *campaign = supervisor->campaign;
    if (!summary_load(&supervisor->summary, campaign->directory, error))
        return false;
    g_autoptr(GPtrArray) contents = directory_paths(campaign->directory);
    campaign->has_history = contents->len > 1; // The lock file is always there.
    campaign->earlier_runs = supervisor->summary.runs;
    supervisor->earlier_s = supervisor->summary.seconds;
    // As text, because JSON readers round numbers of this size.
    supervisor->summary.seed = json_sprintf("%" PRIu64, campaign->options->seed);
    json_decref(supervisor->summary.outcome);
    supervisor->summary.outcome = outcome_begin(campaign->options);

    struct checker_options options = checker_options_for(campaign->options, campaign->directory);
    supervisor->checker = checker_open(&options, error);
    g_autofree char *queues = g_build_filename(campaign->directory, FOLDER_AFL, NULL);
    return supervisor->checker && tree_remove(queues, error) && tests_save(campaign, error);
}

// The folder's findings stand when the runs were cut short, or ended by a bug. They say nothing of
// a command that now does not start, or fails at once.
static bool has_standing_findings(const struct supervisor *supervisor) {
    bool has_run = supervisor->has_announced;
    const char *name;
    json_t *test;
    json_object_foreach(supervisor->tests, name, test) {
        has_run |= field_is(test, "status", "not-run") || field_is(test, "cause", "cut-short") ||
                   field_is(test, "cause", "unchecked") ||
                   (field_is(test, "cause", "fails-early") && !field_number(test, "failed_runs"));
    }
    return supervisor->findings && has_run;
}

// What this invocation saw comes first: an earlier search excuses no command that fails today.
static bool check_searched(const struct supervisor *supervisor, GError **error) {
    bool is_suite = supervisor->campaign->is_suite;
    json_auto_t *so_far = json_object();
    const char *name;
    json_t *test;
    json_object_foreach(supervisor->tests, name, test) {
        json_object_set(so_far, name, json_object_get(supervisor->summary.tests, name));
    }
    return outcome_check_searched(supervisor->tests, is_suite, error) &&
           (supervisor->findings || outcome_check_searched(so_far, is_suite, error));
}

static void judge(struct supervisor *supervisor) {
    struct summary *summary = &supervisor->summary;
    supervisor->findings = checker_finding_count(supervisor->checker);
    verdicts_refresh(summary->tests);
    if (!supervisor->error && supervisor->findings)
        outcome_check_decided(supervisor->checker, &supervisor->error);
    if (!supervisor->error && !has_standing_findings(supervisor))
        check_searched(supervisor, &supervisor->error);
    if (!supervisor->error && !supervisor->findings)
        outcome_check_strict(summary->outcome, summary->tests, supervisor->checker,
                             &supervisor->error);
    outcome_end(summary->outcome, interrupts, supervisor->error);
}

static void run_campaign(struct supervisor *supervisor) {
    const struct campaign *campaign = supervisor->campaign;
    list_tests(supervisor);
    introduce(campaign);
    save(supervisor, false);
    watch_workers(supervisor);
    judge(supervisor);
    save(supervisor, true);
    outcome_end(supervisor->summary.outcome, interrupts, supervisor->error); // Saving may fail.
    closing_lines_print(&supervisor->summary, supervisor->checker, supervisor->tests,
                        campaign->shared->runs, seconds_since(campaign->start_us),
                        campaign->options->output);
}

bool supervise(struct campaign *campaign, size_t *findings, GError **error) {
    int lock = folder_claim(campaign->options->output, error);
    if (lock < 0)
        return false;
    catch_interrupts();
    struct supervisor supervisor = {
        .campaign = campaign,
        .tests = json_object(),
        .notices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .next_tick_us = campaign->start_us + (int64_t)TICK_MS * 1000,
    };
    summary_init(&supervisor.summary);
    bool is_open = open_folder(&supervisor, &supervisor.error);
    if (is_open)
        run_campaign(&supervisor);

    *findings = supervisor.findings;
    g_clear_pointer(&supervisor.checker, checker_close);
    summary_clear(&supervisor.summary);
    json_decref(supervisor.tests);
    g_hash_table_unref(supervisor.notices);
    close(lock);
    if (!is_open)
        unstarted_record(campaign->options, supervisor.error);
    if (supervisor.error)
        g_propagate_error(error, supervisor.error);
    return !supervisor.error;
}
