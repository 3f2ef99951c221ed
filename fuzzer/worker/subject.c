#include "fuzzer/worker/subject.h"

#include "common/base/json_fields.h"
#include "common/base/text.h"
#include "common/format/hash.h"
#include "fuzzer/campaign/folder.h"
#include "fuzzer/campaign/summary.h"
#include "fuzzer/worker/health.h"
#include "fuzzer/worker/interrupts.h"
#include "fuzzer/worker/planner.h"
#include "fuzzer/worker/run_timeout.h"
#include "fuzzer/worker/state.h"
#include "fuzzer/worker/tally.h"
#include "fuzzer/worker/uplink.h"

enum {
    LONELY_RUNS_TO_PASS_OVER = 2,
    LONELY_RUNS_TO_WARN = 100, // A long campaign should not keep this news to its end.
    // In a suite, afl-fuzz is worth its start and its memory only for the tests that get most time.
    AFL_AFTER_S = 2,
    MAX_AFL_SESSIONS = 8,
    BATCH_NS = 4000000,
    BATCH_WITH_INPUTS_NS = 150000, // Here its own mutations matter more.
};

struct subject {
    struct workplace *workplace;
    const struct campaign *campaign;
    const struct target *target;
    unsigned number;
    struct share seeds;
    char *name;

    struct executor *executor; // NULL until it is needed, and once the subject is retired.
    struct planner *planner;   // Likewise, with `state`.
    struct state *state;
    struct run_timeout timeout;
    struct health health;
    bool is_retired, is_unsaved, has_unlisted_runs, has_told_of_files, has_tried_check;
    double seconds;
    uint64_t batch_ns; // Of the runs from AFL++'s last one on.
    json_t *news;      // With `tally`, what is new since the last report; NULL if nothing is.
    struct tally tally;
};

struct subject *subject_new(struct workplace *workplace, unsigned number, struct share seeds) {
    const struct campaign *campaign = workplace->campaign;
    struct subject *subject = g_new(struct subject, 1);
    *subject = (struct subject){
        .workplace = workplace,
        .campaign = campaign,
        .target = campaign->targets->pdata[number],
        .number = number,
        .seeds = seeds,
        .name = test_name(campaign->targets->pdata[number]),
        .timeout = run_timeout_new(campaign->options->timeout_s, campaign_is_suite(campaign)),
        .health = {.has_inputs = campaign->inputs != NULL,
                   .has_checked = campaign->pasts[number].was_searched},
    };
    return subject;
}

static void close_parts(struct subject *subject) {
    if (subject->planner) {
        subject->workplace->afl_sessions -= subject->planner->afl != NULL;
        planner_clear(subject->planner);
    }
    g_clear_pointer(&subject->planner, g_free);
    g_clear_pointer(&subject->state, state_free);
    g_clear_pointer(&subject->executor, executor_free);
}

void subject_free(struct subject *subject) {
    close_parts(subject);
    health_clear(&subject->health);
    json_decref(subject->news);
    g_free(subject->name);
    g_free(subject);
}

static json_t *news(struct subject *subject) {
    if (!subject->news)
        subject->news = json_pack("{ss}", "name", subject->name);
    return subject->news;
}

static void retire(struct subject *subject) {
    news(subject);
    subject_conclude(subject);
    subject_report(subject, true);
    close_parts(subject);
    subject->is_retired = true;
}

bool subject_is_retired(const struct subject *subject) { return subject->is_retired; }

// A test that cannot be started is retired. Once it has been searched, the same failure is the
// machine's, such as a full disk, and ends the campaign.
static bool fail_to_start(struct subject *subject, GError *cause, GError **error) {
    if (subject->health.status >= TEST_UNCHECKED) {
        g_propagate_error(error, cause);
        return false;
    }
    health_give_up(&subject->health, cause->message);
    g_error_free(cause);
    retire(subject);
    return true;
}

static bool open_executor(struct subject *subject, GError **error) {
    const struct options *options = subject->campaign->options;
    struct run_limits limits = {.timeout_s = run_timeout_for_checks(&subject->timeout),
                                .heap_bytes = options->max_memory,
                                .output_bytes = options->max_output};
    if (subject->executor)
        return true;
    subject->executor = executor_new(subject->target, &limits, error);
    if (subject->executor)
        executor_allow_shortcuts(subject->executor, options->shortcuts);
    return subject->executor != NULL;
}

// Differs between shards, workers and invocations, so that none repeats another's plans.
static uint64_t derive_seed(const struct subject *subject) {
    const struct campaign *campaign = subject->campaign;
    uint64_t seed = hash_roll(campaign->options->seed, campaign->options->shard_index);
    seed = hash_roll(seed, subject->workplace->worker);
    return hash_roll(seed, campaign->earlier_runs + campaign->board->runs);
}

static void open_planner(struct subject *subject) {
    const struct campaign *campaign = subject->campaign;
    const struct options *options = campaign->options;
    uint64_t seed = derive_seed(subject);
    struct planner *planner = subject->planner = g_new0(struct planner, 1);
    planner->rng.state = hash_roll(seed, 1);
    planner->max_input_size = campaign->afl_program ? AFL_MAX_INPUT_SIZE : SIZE_MAX;
    planner->search = search_new(&(struct search_options){
        .seed = seed,
        .strategy = options->strategy,
        .max_stall_ns = (uint64_t)(options->max_stall_s * 1e9),
        .kinds = options->kinds,
        .faults = options->faults,
        .worker = campaign->seeds.index * subject->seeds.count + subject->seeds.index,
        .workers = campaign->seeds.count * subject->seeds.count,
    });
    if (campaign->inputs)
        planner->corpus = corpus_new(campaign->inputs, campaign->tokens, hash_roll(seed, 2));
    subject->state = state_new(campaign, subject->target, subject->workplace->worker,
                               planner->search, planner->corpus);
    const char *notice = state_resume(subject->state);
    if (notice)
        uplink_notice(subject->workplace->uplink, "notice: %s", notice);
}

// Takes `cause`.
static void lose_afl(struct subject *subject, GError *cause) {
    subject->workplace->has_lost_afl = true;
    uplink_notice(subject->workplace->uplink,
                  "warning: afl-fuzz ended (%s); nothing is lost, and the built-in engine goes on",
                  cause->message);
    g_error_free(cause);
}

static void start_afl_if_due(struct subject *subject) {
    const struct campaign *campaign = subject->campaign;
    struct workplace *workplace = subject->workplace;
    if (!campaign->afl_program || subject->planner->afl || workplace->has_lost_afl ||
        subject->health.status < TEST_ONE_THREAD || workplace->afl_sessions == MAX_AFL_SESSIONS ||
        (campaign->targets->len > 1 && subject->seconds < AFL_AFTER_S) ||
        search_progress(subject->planner->search).is_probing)
        return;
    g_autofree char *key = state_test_key(subject->name);
    g_autofree char *directory = g_build_filename(campaign->directory, FOLDER_AFL, key, NULL);
    struct afl_settings settings = {
        .program = campaign->afl_program,
        .directory = directory,
        .worker = workplace->worker,
        .is_main = subject->seeds.index == 0,
        .has_peers = subject->seeds.count > 1,
        .seed = derive_seed(subject),
        .tokens = campaign->tokens,
    };
    GError *cause = NULL;
    if (planner_start_afl(subject->planner, settings, &cause))
        workplace->afl_sessions++;
    else
        lose_afl(subject, cause);
}

static const char *engine_name(const struct planner *planner) {
    return planner->is_from_afl ? "afl" : "builtin";
}

json_t *subject_origin(const struct subject *subject) {
    const struct planner *planner = subject->planner;
    return planner ? json_pack("{ss ss}", "strategy", search_origin_name(&planner->plan), "engine",
                               engine_name(planner))
                   : NULL;
}

static bool check(struct subject *subject, const struct run_request *request, const struct run *run,
                  GError **error) {
    executor_set_timeout(subject->executor, run_timeout_for_checks(&subject->timeout));
    return checker_observe(subject->workplace->checker, subject->executor, request, run, error);
}

static bool observe(struct subject *subject, const struct run_request *request,
                    const struct run *run, bool *has_gained, GError **error) {
    struct planner *planner = subject->planner;
    *has_gained = search_observe(planner->search, request, run);
    subject->is_unsaved = subject->has_unlisted_runs = true;
    bool has_new_code =
        planner->corpus && corpus_observe(planner->corpus, planner->input, run->bitmap);
    *has_gained |= has_new_code;
    return check(subject, request, run, error) &&
           (!has_new_code || state_save_input(subject->state, planner->input, error));
}

static bool should_retire(const struct subject *subject) {
    const struct campaign *campaign = subject->campaign;
    // Another input may yet start a thread; so may a lone program, which has no rival for the time.
    return subject->health.is_hopeless || run_timeout_is_hopeless(&subject->timeout) ||
           (subject->health.status == TEST_ONE_THREAD && campaign_is_suite(campaign) &&
            !campaign->inputs && subject->health.lonely_runs >= LONELY_RUNS_TO_PASS_OVER);
}

static void tell_of_run(struct subject *subject, const struct run *run) {
    int uplink = subject->workplace->uplink;
    const struct health *health = &subject->health;
    if (!subject->has_told_of_files && executor_notice(subject->executor)) {
        subject->has_told_of_files = true;
        uplink_notice(uplink, "notice: %s", executor_notice(subject->executor));
    }
    if (run->refusal && health->status >= TEST_UNCHECKED)
        uplink_notice(uplink, "warning: a run was cut short: %s", run->refusal);
    if (health->status == TEST_ONE_THREAD && !health->is_hopeless &&
        health->lonely_runs == LONELY_RUNS_TO_WARN)
        uplink_notice(uplink, "warning: %s has had only one thread so far", subject->name);
}

// A round trip to afl-fuzz can cost more than a run, so the search follows each of AFL++'s runs
// with a batch of its own.
static void keep_batching(struct subject *subject, const struct run *run) {
    struct planner *planner = subject->planner;
    subject->batch_ns = (planner->is_from_afl ? 0 : subject->batch_ns) + run->wall_ns;
    if (subject->batch_ns < (planner->corpus ? BATCH_WITH_INPUTS_NS : BATCH_NS))
        planner->is_from_search = false;
}

// A search that goes on from a saved one, or has only now met threads, may not soon check a run of
// its own accord. After one such run has been cut short, it is left to choose.
static void ensure_check(struct subject *subject) {
    const struct health *health = &subject->health;
    if (!health->has_checked && !subject->has_tried_check &&
        (health->status == TEST_NOT_RUN || health->status == TEST_UNCHECKED))
        subject->planner->plan.flags |= PLAN_CHECK;
}

static void judge_run(struct subject *subject, const struct plan *plan, const struct run *run,
                      double limit_s) {
    const struct campaign *campaign = subject->campaign;
    subject->has_tried_check |=
        plan->flags & PLAN_CHECK && (run->threads > 1 || !run_has_finished(run));
    // The time of a suite runs out during one test or another, which keeps the verdict that it had.
    if (run->outcome != RUN_INTERRUPTED || !campaign_is_suite(campaign) ||
        !campaign->pasts[subject->number].was_searched)
        health_observe(&subject->health, subject->executor, plan, run, limit_s);
    tell_of_run(subject, run);
}

static bool run_once(struct subject *subject, bool *has_gained, GError **error) {
    struct planner *planner = subject->planner;
    GError *cause = NULL;
    if (!planner_next(planner, &cause)) {
        subject->workplace->afl_sessions--;
        lose_afl(subject, g_steal_pointer(&cause));
    }
    ensure_check(subject);
    struct run_request request = {.plan = &planner->plan, .input = planner->input};
    struct run run;
    double limit_s = run_timeout_for(&subject->timeout, request.plan);
    executor_set_timeout(subject->executor, limit_s);
    if (!interrupts_run(subject->executor, &request, &run, &cause))
        return fail_to_start(subject, cause, error);
    planner_answer(planner, &run);
    keep_batching(subject, &run);

    tally_run(&subject->tally, news(subject), request.plan, &run, engine_name(planner),
              search_origin_name(request.plan));
    run_timeout_observe(&subject->timeout, request.plan, &run);
    judge_run(subject, request.plan, &run, limit_s);
    if (!run.processes)
        return true;
    // Half a run would only mislead a search that has whole ones to learn from.
    if (run.outcome == RUN_INTERRUPTED && subject->timeout.has_finished)
        return check(subject, &request, &run, error);
    return observe(subject, &request, &run, has_gained, error);
}

struct meter {
    int64_t start_us;
    uint64_t first_run;
};

static struct meter start_meter(void) {
    return (struct meter){g_get_monotonic_time(), executor_total_runs()};
}

static void charge(struct subject *subject, struct meter meter) {
    double seconds = (double)(g_get_monotonic_time() - meter.start_us) / G_USEC_PER_SEC;
    subject->seconds += seconds;
    subject->tally.seconds += seconds;
    subject->tally.runs += executor_total_runs() - meter.first_run;
    limits_collect(subject->tally.limits);
    news(subject);
}

bool subject_step(struct subject *subject, bool *has_gained, GError **error) {
    GError *cause = NULL;
    if (!open_executor(subject, &cause))
        return fail_to_start(subject, cause, error);
    struct meter meter = start_meter();
    if (!subject->planner)
        open_planner(subject);
    start_afl_if_due(subject);
    bool is_fine = run_once(subject, has_gained, error);
    charge(subject, meter);
    if (!subject->is_retired && should_retire(subject))
        retire(subject);
    return is_fine;
}

bool subject_retry(struct subject *subject, GError **error) {
    GError *cause = NULL;
    if (!open_executor(subject, &cause))
        return fail_to_start(subject, cause, error);
    struct meter meter = start_meter();
    struct checker *checker = subject->workplace->checker;
    bool is_fine = checker_retry(checker, subject->executor, error) &&
                   checker_resume(checker, subject->executor, error);
    limit_count(LIMIT_RETRY_TIME, interrupts_have_abandoned());
    charge(subject, meter);
    if (executor_total_runs() == meter.first_run) // Most tests of a large suite have no findings.
        g_clear_pointer(&subject->executor, executor_free);
    return is_fine;
}

void subject_conclude(struct subject *subject) {
    if (!subject->planner)
        return;
    search_conclude(subject->planner->search);
    limits_collect(subject->tally.limits);
    news(subject);
}

void subject_rest(struct subject *subject) {
    if (subject->executor)
        executor_rest(subject->executor);
}

static void add_progress(struct subject *subject, json_t *entry, bool in_full) {
    struct search_progress progress = search_progress(subject->planner->search);
    _Atomic uint64_t *most_pairs = &subject->campaign->board->pairs[subject->number];
    if (progress.pairs > *most_pairs)
        *most_pairs = progress.pairs;
    state_describe(subject->planner->search, in_full, entry);
    field_set_key(entry, "key", state_key(subject->state));
    subject->has_unlisted_runs &= !in_full;
    json_object_set_new(entry, "pairs", json_integer((json_int_t)*most_pairs));
    // One worker of several exhausts only its own share.
    bool is_alone = subject->seeds.count == 1 && subject->campaign->seeds.count == 1;
    json_add_count(entry, "exhausted_periods", is_alone ? progress.exhausted_periods : 0);
}

static void add_obstacles(const struct executor *executor, json_t *entry) {
    const char *warm = executor_obstacle(executor, PATH_WARM);
    const char *fast = executor_obstacle(executor, PATH_IN_PLACE);
    if (*warm)
        json_object_set_new(entry, "warm_path_obstacle", json_string(warm));
    if (*fast)
        json_object_set_new(entry, "fast_path_obstacle", json_string(fast));
}

void subject_report(struct subject *subject, bool in_full) {
    if (!subject->news && !(in_full && subject->planner && subject->has_unlisted_runs))
        return;
    json_t *entry = news(subject);
    subject->news = NULL;
    tally_flush(&subject->tally, entry);
    if (subject->executor)
        add_obstacles(subject->executor, entry);
    if (subject->health.status != TEST_NOT_RUN) {
        json_object_set_new(entry, "status", json_string(test_status_name(subject->health.status)));
        json_object_set_new(entry, "cause", json_from_text(subject->health.cause));
        json_object_set_new(entry, "note", json_from_text(subject->health.note));
        json_add_count(entry, "threads", subject->health.threads);
    }
    if (subject->planner)
        add_progress(subject, entry, in_full);
    uplink_send(subject->workplace->uplink, json_pack("{so}", "test", entry));
}

bool subject_save(struct subject *subject, GError **error) {
    if (!subject->state || !subject->is_unsaved)
        return true;
    subject->is_unsaved = false;
    // Saving first means that the last of several workers to end reads all the others' work.
    if (!state_save_search(subject->state, error))
        return false;
    if (subject->campaign->options->jobs > 1 || subject->campaign->options->peers)
        state_exchange(subject->state);
    limits_collect(subject->tally.limits);
    news(subject);
    return true;
}
