#include "fuzzer/worker/worker_test.h"

#include "common/base/json_fields.h"
#include "common/base/text.h"
#include "common/format/hash.h"
#include "common/format/scenario_text.h"
#include "fuzzer/campaign/state.h"
#include "fuzzer/output/folder.h"
#include "fuzzer/output/summary.h"
#include "fuzzer/search/scenarios/scenarios.h"
#include "fuzzer/worker/company.h"
#include "fuzzer/worker/health.h"
#include "fuzzer/worker/interrupts.h"
#include "fuzzer/worker/messages.h"
#include "fuzzer/worker/planner.h"
#include "fuzzer/worker/run_timeout.h"
#include "fuzzer/worker/stage.h"
#include "fuzzer/worker/tally.h"

#define TRIAL "trial" // In place of a strategy's name.

enum {
    // With one thread every schedule is the same. A failure gets a second run, to confirm it.
    FAILED_RUNS_TO_PASS_OVER = 2,
    ONE_THREAD_RUNS_TO_WARN = 100, // A long campaign should not keep this news to its end.
    // In a suite, afl-fuzz is worth its start and its memory only for the tests that get most time.
    AFL_AFTER_S = 2,
    MAX_AFL_INSTANCES = 8,
};

struct worker_test {
    struct worker_context *worker;
    const struct campaign *campaign;
    const struct target *target;
    unsigned number;
    struct share seeds;
    char *name;

    struct executor *executor; // NULL until it is needed, and once the test is retired.
    struct planner *planner;   // Likewise, with `state`.
    struct state *state;
    struct run_timeout timeout;
    struct health health;
    struct stage stage;
    bool stands_alone, needs_company; // Both false while that is not known.
    bool is_retired, is_unsaved, has_unlisted_runs, has_told_of_files, has_tried_check;
    bool has_scenarios;
    double seconds;
    json_t *news; // With `tally`, what is new since the last report; NULL if nothing is.
    struct tally tally;
};

struct worker_test *worker_test_new(struct worker_context *worker, unsigned number,
                                    struct share seeds) {
    const struct campaign *campaign = worker->campaign;
    struct worker_test *test = g_new(struct worker_test, 1);
    *test = (struct worker_test){
        .worker = worker,
        .campaign = campaign,
        .target = campaign->targets->pdata[number],
        .number = number,
        .seeds = seeds,
        .name = test_name(campaign->targets->pdata[number]),
        .timeout = run_timeout_new(campaign->options->timeout_s, campaign->is_suite),
        .health = {.has_inputs = campaign->inputs != NULL,
                   .has_checked = campaign->histories[number].was_searched},
        .stage = stage_new(campaign, number),
    };
    return test;
}

static void close_parts(struct worker_test *test) {
    if (test->planner) {
        test->worker->afl_instances -= test->planner->afl != NULL;
        planner_clear(test->planner);
    }
    g_clear_pointer(&test->planner, g_free);
    g_clear_pointer(&test->state, state_free);
    g_clear_pointer(&test->executor, executor_free);
}

void worker_test_free(struct worker_test *test) {
    close_parts(test);
    health_clear(&test->health);
    json_decref(test->news);
    g_free(test->name);
    g_free(test);
}

static json_t *news(struct worker_test *test) {
    if (!test->news)
        test->news = json_pack("{ss}", "name", test->name);
    return test->news;
}

static void stop_searching(struct worker_test *test) {
    news(test);
    worker_test_conclude(test);
    worker_test_report(test, true);
    close_parts(test);
    test->is_retired = true;
}

static void retire(struct worker_test *test) {
    stop_searching(test);
    test->campaign->shared->tests[test->number].is_retired = true;
}

struct test_need worker_test_need(const struct worker_test *test) {
    return stage_need(&test->stage, &test->health);
}

unsigned worker_test_number(const struct worker_test *test) { return test->number; }

bool worker_test_needs_company(const struct worker_test *test) { return test->needs_company; }

bool worker_test_is_retired(const struct worker_test *test) { return test->is_retired; }

// A test that cannot be started is retired. Once it has been searched, the same failure is the
// machine's, such as a full disk, and ends the campaign.
static bool fail_to_start(struct worker_test *test, GError *cause, GError **error) {
    if (test->health.status >= TEST_UNCHECKED) {
        g_propagate_error(error, cause);
        return false;
    }
    health_give_up(&test->health, cause->message);
    g_error_free(cause);
    retire(test);
    return true;
}

static struct run_limits limits_of(const struct worker_test *test) {
    return (struct run_limits){.timeout_s = run_timeout_for_checks(&test->timeout),
                               .heap_bytes = test->campaign->options->max_memory,
                               .output_bytes = test->campaign->options->max_output};
}

static bool open_executor(struct worker_test *test, GError **error) {
    const struct options *options = test->campaign->options;
    struct run_limits limits = limits_of(test);
    if (test->executor)
        return true;
    test->executor = executor_new(test->target, &limits, error);
    if (test->executor)
        executor_allow_shortcuts(test->executor, options->shortcuts);
    if (test->executor && options->jobs > 1)
        executor_allow_own_network(test->executor);
    return test->executor != NULL;
}

// Differs between shards, workers and invocations, so that none repeats another's plans.
static uint64_t derive_seed(const struct worker_test *test) {
    const struct campaign *campaign = test->campaign;
    uint64_t seed = hash_roll(campaign->options->seed, campaign->options->shard_index);
    seed = hash_roll(seed, test->worker->index);
    return hash_roll(seed, campaign->earlier_runs + campaign->shared->runs);
}

// Among all the workers and shards that search this test.
static struct share whole_share(const struct worker_test *test) {
    struct share shard = test->campaign->seeds;
    return (struct share){shard.index * test->seeds.count + test->seeds.index,
                          shard.count * test->seeds.count};
}

static void open_exhaustive(struct worker_test *test) {
    const struct options *options = test->campaign->options;
    struct share share = whole_share(test);
    test->planner->exhaustive = exhaustive_new(
        &(struct exhaustive_options){.model = options->model,
                                     .max_stall_ns = (uint64_t)(options->max_stall_s * 1e9),
                                     .part = share.index,
                                     .parts = share.count,
                                     .is_asked_for = options->exhaustive});
    g_autoptr(GBytes) walk = state_read_walk(test->state, share);
    if (walk)
        exhaustive_import(test->planner->exhaustive, walk);
}

static void open_planner(struct worker_test *test) {
    const struct campaign *campaign = test->campaign;
    const struct options *options = campaign->options;
    uint64_t seed = derive_seed(test);
    struct planner *planner = test->planner = g_new0(struct planner, 1);
    planner->batch_ns = UINT32_MAX; // AFL++ is due as soon as it has started.
    planner->max_input_size = campaign->afl_program ? AFL_MAX_INPUT_SIZE : SIZE_MAX;
    planner->search = search_new(&(struct search_options){
        .seed = seed,
        .strategy = options->strategy,
        .max_stall_ns = (uint64_t)(options->max_stall_s * 1e9),
        .kinds = options->kinds,
        .faults = options->faults,
        .counts_runs = options->runs != 0,
        .model = options->model,
        .race_rules = options->race_rules,
        .worker = whole_share(test).index,
        .workers = whole_share(test).count,
    });
    if (campaign->inputs)
        planner_take_inputs(planner, campaign->inputs, campaign->tokens, hash_roll(seed, 2));
    test->state =
        state_new(campaign, test->target, test->worker->index, planner->search, planner->corpus);
    const char *notice = state_resume(test->state);
    if (notice)
        message_notice(test->worker->to_supervisor, "notice: %s", notice);
    if (options_allow_exhaustion(options))
        open_exhaustive(test);
}

// Takes `cause`.
static void lose_afl(struct worker_test *test, GError *cause) {
    test->worker->has_lost_afl = true;
    message_notice(test->worker->to_supervisor,
                   "warning: afl-fuzz ended (%s); nothing is lost, and the built-in engine goes on",
                   cause->message);
    g_error_free(cause);
}

static void start_afl_if_due(struct worker_test *test) {
    const struct campaign *campaign = test->campaign;
    struct worker_context *worker = test->worker;
    if (!campaign->afl_program || test->planner->afl || worker->has_lost_afl ||
        test->health.status < TEST_ONE_THREAD || worker->afl_instances == MAX_AFL_INSTANCES ||
        (campaign->test_count > 1 && test->seconds < AFL_AFTER_S) ||
        search_progress(test->planner->search).is_probing)
        return;
    g_autofree char *key = state_test_key(test->name);
    g_autofree char *directory = g_build_filename(campaign->directory, FOLDER_AFL, key, NULL);
    struct afl_settings settings = {
        .program = campaign->afl_program,
        .directory = directory,
        .worker = worker->index,
        .is_main = test->seeds.index == 0,
        .has_peers = test->seeds.count > 1,
        .seed = derive_seed(test),
        .tokens = campaign->tokens,
    };
    GError *cause = NULL;
    if (planner_start_afl(test->planner, settings, &cause))
        worker->afl_instances++;
    else
        lose_afl(test, cause);
}

static const char *engine_name(const struct planner *planner) {
    return planner->source == SOURCE_AFL ? "afl" : "builtin";
}

json_t *worker_test_origin(const struct worker_test *test) {
    const struct planner *planner = test->planner;
    if (planner)
        return json_pack("{ss ss}", "strategy", search_origin_name(&planner->plan), "engine",
                         engine_name(planner));
    return test->health.status == TEST_NOT_RUN
               ? NULL
               : json_pack("{ss ss}", "strategy", TRIAL, "engine", "builtin");
}

// With one thread and its own input, a program ends as it did under the command of --tests-of. That
// may run it in order to see it crash.
static bool is_judged_by_its_runner(const struct worker_test *test, const struct run *run) {
    const struct campaign *campaign = test->campaign;
    return campaign->options->tests_of && !campaign->inputs && !campaign->options->faults &&
           run->threads < 2 && run->processes == 1 && run->bugs;
}

static bool check(struct worker_test *test, const struct run_request *request,
                  const struct run *run, GError **error) {
    if (is_judged_by_its_runner(test, run))
        return true;
    executor_set_timeout(test->executor, run_timeout_for_checks(&test->timeout));
    return checker_observe(test->worker->checker, test->executor, request, run, error);
}

// The first run of a harness has shown what it is. Its scenarios are inputs from then on.
static bool take_scenarios(struct worker_test *test, const struct run *run, GError **error) {
    const struct campaign *campaign = test->campaign;
    struct planner *planner = test->planner;
    test->has_scenarios = true;
    g_clear_pointer(&planner->exhaustive, exhaustive_free);
    struct scenario scenario;
    for (unsigned i = 0; campaign->inputs && i < campaign->inputs->len; i++) {
        if (!scenario_from_input(campaign->inputs->pdata[i], &run->history->operations, &scenario,
                                 error)) {
            g_prefix_error(error, "a file in %s, ", campaign->options->inputs);
            return false;
        }
    }
    if (planner->corpus)
        return true;
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(seeds, scenarios_draw(search_scenarios(planner->search)));
    planner_take_inputs(planner, seeds, campaign->tokens, derive_seed(test));
    state_take_corpus(test->state, planner->corpus);
    return true;
}

static bool observe(struct worker_test *test, const struct run_request *request,
                    const struct run *run, bool *has_gained, GError **error) {
    struct planner *planner = test->planner;
    *has_gained = search_observe(planner->search, request, run);
    test->is_unsaved = test->has_unlisted_runs = true;
    if (!test->has_scenarios && search_scenarios(planner->search) &&
        !take_scenarios(test, run, error))
        return false;
    bool has_new_code = planner_observe_input(planner, run);
    *has_gained |= has_new_code;
    if (*has_gained)
        stage_note_gain(&test->stage);
    return check(test, request, run, error) &&
           (!has_new_code || state_save_input(test->state, planner->input, error));
}

static bool should_retire(const struct worker_test *test) {
    const struct campaign *campaign = test->campaign;
    // Another input may yet start a thread; so may a lone program, which has no rival for the time.
    return test->health.is_hopeless || run_timeout_is_hopeless(&test->timeout) ||
           (test->health.status == TEST_ONE_THREAD && campaign->is_suite && !campaign->inputs &&
            (test->health.has_passed_alone ||
             test->health.one_thread_runs >= FAILED_RUNS_TO_PASS_OVER));
}

static void tell_of_run(struct worker_test *test, const struct run *run) {
    int to_supervisor = test->worker->to_supervisor;
    const struct health *health = &test->health;
    if (!test->has_told_of_files && executor_notice(test->executor)) {
        test->has_told_of_files = true;
        message_notice(to_supervisor, "notice: %s", executor_notice(test->executor));
    }
    if (run->refusal && health->status >= TEST_UNCHECKED)
        message_notice(to_supervisor, "warning: a run was cut short: %s", run->refusal);
    if (health->status == TEST_ONE_THREAD && !health->is_hopeless &&
        health->one_thread_runs == ONE_THREAD_RUNS_TO_WARN)
        message_notice(to_supervisor, "warning: %s has had only one thread so far", test->name);
}

// A search that goes on from a saved one, or has only now met threads, may not soon check a run of
// its own accord. After one such run has been cut short, it is left to choose.
static void ensure_check(struct worker_test *test) {
    const struct health *health = &test->health;
    bool is_later_glimpse = test->stage.glimpses_left && test->stage.glimpses;
    if (!health->has_checked && !test->has_tried_check && !is_later_glimpse &&
        (health->status == TEST_NOT_RUN || health->status == TEST_UNCHECKED || health->threads > 1))
        test->planner->plan.flags |= PLAN_CHECK;
}

// Asked of a case whose first run to end does not pass, before the checker hears of that run. After
// a long stall, that may be our doing.
static bool finds_need_of_company(struct worker_test *test, const struct run *run) {
    if (!test->target->whole || test->stands_alone || run->anchor.is_reached ||
        !run_has_finished(run))
        return false;
    if (run->result != RESULT_PASSED && run->result != RESULT_SKIPPED) {
        if ((double)run->stall_ns / 1e9 > test->campaign->options->max_stall_s)
            return false;
        struct run_limits limits = limits_of(test);
        executor_rest(test->executor); // Its fixtures would be in the way.
        test->needs_company = company_is_needed(test->campaign, test->number, &limits);
    }
    test->stands_alone = !test->needs_company;
    if (test->needs_company) {
        g_autofree char *whole = test_name(test->target->whole);
        health_pass_on(&test->health, whole);
    }
    return test->needs_company;
}

static void judge_run(struct worker_test *test, const struct plan *plan, const struct run *run,
                      const char *engine, const char *strategy) {
    const struct campaign *campaign = test->campaign;
    double limit_s = run_timeout_for(&test->timeout, plan);
    tally_run(&test->tally, news(test), plan, run, engine, strategy);
    if (plan_is_branch(plan)) // It says little of what a whole run takes, or how one ends.
        return;
    run_timeout_observe(&test->timeout, plan, run);
    test->has_tried_check |=
        plan->flags & PLAN_CHECK && (run->threads > 1 || !run_has_finished(run));
    // The time of a suite runs out during one test or another, which keeps the verdict that it had.
    if (run->outcome != RUN_INTERRUPTED || !campaign->is_suite ||
        !campaign->histories[test->number].was_searched)
        health_observe(&test->health, test->executor, plan, run, limit_s);
    stage_observe(&test->stage, &test->health, run, run_timeout_for(&test->timeout, plan));
    tell_of_run(test, run);
}

// A run that the stage has no patience for is ended, and `*is_put_off`. That is no timeout.
static bool make_run(struct worker_test *test, const struct run_request *request, struct run *run,
                     bool *is_put_off, GError **error) {
    double limit_s = run_timeout_for(&test->timeout, request->plan);
    double own_s = test->target->timeout_s, patience_s = stage_patience_s(&test->stage);
    bool is_hurried = patience_s < (own_s > 0 ? MIN(own_s, limit_s) : limit_s);
    executor_set_timeout(test->executor, is_hurried ? patience_s : limit_s);
    if (!interrupts_run(test->executor, request, run, error))
        return false;
    *is_put_off = is_hurried && run->outcome == RUN_TIMED_OUT;
    if (*is_put_off) {
        run->has_timed_out_note = false;
        stage_observe(&test->stage, &test->health, run, limit_s);
        health_put_off(&test->health, run, test->stage.glimpses);
    }
    return true;
}

// A run with no checks and no preemptions, which costs little more than without conzz.
static bool run_trial(struct worker_test *test, GError **error) {
    const struct campaign *campaign = test->campaign;
    g_autofree struct plan *plan = g_new0(struct plan, 1);
    plan->seed = derive_seed(test);
    plan->cpus = PLAN_DEFAULT_CPUS;
    plan->memory = (uint8_t)campaign->options->model;
    plan->race_rules = (uint8_t)campaign->options->race_rules;
    plan->hurry_after = PLAN_LATE_HURRY;
    plan->max_stall_ns = (uint64_t)(campaign->options->max_stall_s * 1e9);
    struct run_request request = {.plan = plan};
    struct run run;
    bool is_put_off = false;
    GError *cause = NULL;
    if (!make_run(test, &request, &run, &is_put_off, &cause))
        return fail_to_start(test, cause, error);
    field_set_key(news(test), "key", campaign_search_key(campaign, test->target));
    if (is_put_off || finds_need_of_company(test, &run))
        return true;
    judge_run(test, plan, &run, "builtin", TRIAL);
    return check(test, &request, &run, error);
}

// In a suite, and where runs are counted, the whole runs that a verdict needs come first.
static bool may_branch(const struct worker_test *test) {
    const struct options *options = test->campaign->options;
    return (options->shortcuts & SHORTCUT_BRANCH) &&
           (test->stage.now == STAGE_GAINS || (test->campaign->test_count == 1 && !options->runs));
}

static uint64_t count_limits(struct worker_test *test) {
    limits_collect(test->tally.limits);
    uint64_t count = 0;
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        count += test->tally.limits[limit];
    return count;
}

static bool run_exhaustively(struct worker_test *test, GError **error) {
    struct planner *planner = test->planner;
    planner->source = SOURCE_SEARCH;
    exhaustive_next(planner->exhaustive, &planner->plan);
    struct run_request request = {.plan = &planner->plan};
    struct run run;
    bool is_put_off = false;
    GError *cause = NULL;
    uint64_t limits = count_limits(test);
    if (!make_run(test, &request, &run, &is_put_off, &cause))
        return fail_to_start(test, cause, error);
    if (is_put_off || (run.outcome == RUN_INTERRUPTED && test->timeout.has_finished))
        return true;
    enum exhaustive_use use =
        run.outcome == RUN_INTERRUPTED
            ? USE_CHECK
            : exhaustive_observe(planner->exhaustive, &run, count_limits(test) > limits);
    test->is_unsaved = true;
    if (use != USE_NONE && finds_need_of_company(test, &run))
        return true;
    if (use != USE_NONE || run.result == RESULT_PASSED)
        judge_run(test, request.plan, &run, "builtin", search_origin_name(request.plan));
    if (use == USE_LEARN)
        search_observe_script(planner->search, &request, &run);
    return use == USE_NONE || check(test, &request, &run, error);
}

static bool wants_exhaustive_run(const struct worker_test *test) {
    const struct planner *planner = test->planner;
    return planner->exhaustive &&
           (test->campaign->options->exhaustive ||
            (test->health.status == TEST_SEARCHED && search_progress(planner->search).is_small)) &&
           exhaustive_is_due(planner->exhaustive);
}

// A lone command that was not asked to stop uses its whole budget.
static bool is_exhausted(const struct worker_test *test) {
    const struct exhaustive *search = test->planner ? test->planner->exhaustive : NULL;
    enum exhaustive_state state = search ? exhaustive_state(search) : EXHAUSTIVE_GOING;
    if (test->campaign->options->exhaustive)
        return state == EXHAUSTIVE_CORRECT || state == EXHAUSTIVE_BUGGY;
    return state == EXHAUSTIVE_CORRECT && test->campaign->is_suite;
}

static bool run_once(struct worker_test *test, bool *has_gained, GError **error) {
    if (!test->planner)
        open_planner(test);
    if (is_exhausted(test))
        return true;
    if (wants_exhaustive_run(test))
        return run_exhaustively(test, error);
    start_afl_if_due(test);
    struct planner *planner = test->planner;
    GError *cause = NULL;
    if (may_branch(test)) {
        int64_t left_us = test->campaign->deadlines.search_us - g_get_monotonic_time();
        search_allow_branches(planner->search, (double)left_us / G_USEC_PER_SEC);
    }
    if (!planner_next(planner, &cause)) {
        test->worker->afl_instances--;
        lose_afl(test, g_steal_pointer(&cause));
    }
    ensure_check(test);
    struct run_request request = planner_request(planner);
    struct run run;
    bool is_put_off = false;
    if (!make_run(test, &request, &run, &is_put_off, &cause))
        return fail_to_start(test, cause, error);
    planner_answer(planner, &run);
    if (finds_need_of_company(test, &run))
        return true;
    if (!is_put_off)
        judge_run(test, request.plan, &run, engine_name(planner), search_origin_name(request.plan));
    if (!run.processes)
        return true;
    // Half a run would only mislead a search that has whole ones to learn from.
    if (run.outcome == RUN_INTERRUPTED && test->timeout.has_finished)
        return check(test, &request, &run, error);
    return observe(test, &request, &run, has_gained, error);
}

struct meter {
    int64_t start_us;
    uint64_t first_run, first_branch, first_sequential_run;
};

static struct meter start_meter(void) {
    return (struct meter){g_get_monotonic_time(), executor_total_runs(), executor_total_branches(),
                          executor_total_sequential_runs()};
}

static void charge(struct worker_test *test, struct meter meter) {
    double seconds = (double)(g_get_monotonic_time() - meter.start_us) / G_USEC_PER_SEC;
    test->seconds += seconds;
    test->tally.seconds += seconds;
    test->tally.runs += executor_total_runs() - meter.first_run;
    test->tally.branch_runs += executor_total_branches() - meter.first_branch;
    test->tally.sequential_runs += executor_total_sequential_runs() - meter.first_sequential_run;
    limits_collect(test->tally.limits);
    news(test);
}

bool worker_test_step(struct worker_test *test, bool *has_gained, GError **error) {
    GError *cause = NULL;
    if (!open_executor(test, &cause))
        return fail_to_start(test, cause, error);
    struct meter meter = start_meter();
    bool is_fine = stage_wants_trial(&test->stage) ? run_trial(test, error)
                                                   : run_once(test, has_gained, error);
    charge(test, meter);
    if (!test->is_retired && should_retire(test)) {
        retire(test);
    } else if (is_fine && is_exhausted(test)) {
        is_fine = worker_test_save(test, error);
        stop_searching(test); // Other workers have their own shares to finish.
    }
    return is_fine;
}

bool worker_test_retry(struct worker_test *test, GError **error) {
    GError *cause = NULL;
    if (!open_executor(test, &cause))
        return fail_to_start(test, cause, error);
    struct meter meter = start_meter();
    struct checker *checker = test->worker->checker;
    bool is_fine = checker_retry(checker, test->executor, error) &&
                   checker_resume(checker, test->executor, error);
    limit_count(LIMIT_RETRY_TIME, interrupts_have_abandoned());
    charge(test, meter);
    if (executor_total_runs() == meter.first_run) // Most tests of a large suite have no findings.
        g_clear_pointer(&test->executor, executor_free);
    return is_fine;
}

void worker_test_conclude(struct worker_test *test) {
    if (!test->planner)
        return;
    search_conclude(test->planner->search);
    limits_collect(test->tally.limits);
    news(test);
}

void worker_test_rest(struct worker_test *test) {
    if (test->executor)
        executor_rest(test->executor);
}

static void add_progress(struct worker_test *test, json_t *entry, bool in_full) {
    struct search_progress progress = search_progress(test->planner->search);
    _Atomic uint64_t *most_pairs = &test->campaign->shared->tests[test->number].pairs;
    if (progress.pairs > *most_pairs)
        *most_pairs = progress.pairs;
    state_describe(test->planner->search, in_full, entry);
    field_set_key(entry, "key", state_key(test->state));
    test->has_unlisted_runs &= !in_full;
    if (test->planner->exhaustive)
        exhaustive_describe(test->planner->exhaustive, entry);
    json_object_set_new(entry, "pairs", json_integer((json_int_t)*most_pairs));
    // One worker of several exhausts only its own share.
    bool is_alone = test->seeds.count == 1 && test->campaign->seeds.count == 1;
    json_add_count(entry, "exhausted_periods", is_alone ? progress.exhausted_periods : 0);
}

static void add_obstacles(const struct executor *executor, json_t *entry) {
    const char *warm = executor_obstacle(executor, PATH_WARM);
    const char *fast = executor_obstacle(executor, PATH_IN_PLACE);
    const char *branch = executor_obstacle(executor, PATH_BRANCH);
    if (*branch)
        json_object_set_new(entry, "branch_obstacle", json_string(branch));
    if (*warm)
        json_object_set_new(entry, "warm_path_obstacle", json_string(warm));
    if (*fast)
        json_object_set_new(entry, "fast_path_obstacle", json_string(fast));
}

void worker_test_report(struct worker_test *test, bool in_full) {
    if (!test->news && !(in_full && test->planner && test->has_unlisted_runs))
        return;
    json_t *entry = news(test);
    test->news = NULL;
    tally_flush(&test->tally, entry);
    if (test->executor)
        add_obstacles(test->executor, entry);
    if (test->health.status != TEST_NOT_RUN) {
        json_object_set_new(entry, "status", json_string(test_status_name(test->health.status)));
        json_object_set_new(entry, "cause", json_from_text(test->health.cause));
        json_object_set_new(entry, "note", json_from_text(test->health.note));
        json_add_count(entry, "threads", test->health.threads);
    }
    if (test->planner)
        add_progress(test, entry, in_full);
    message_send(test->worker->to_supervisor, json_pack("{so}", "test", entry));
}

bool worker_test_save(struct worker_test *test, GError **error) {
    if (!test->state || !test->is_unsaved)
        return true;
    test->is_unsaved = false;
    // Saving first means that the last of several workers to end reads all the others' work.
    const struct exhaustive *exhaustive = test->planner->exhaustive;
    g_autoptr(GBytes) walk = exhaustive ? exhaustive_export(exhaustive) : NULL;
    if (!state_save_search(test->state, error) ||
        (walk && !state_save_walk(test->state, whole_share(test), walk, error)))
        return false;
    if (test->campaign->options->jobs > 1 || test->campaign->options->peers)
        state_exchange(test->state);
    limits_collect(test->tally.limits);
    news(test);
    return true;
}

void worker_test_note_finding(struct worker_test *test) {
    if (test->planner && test->planner->exhaustive)
        exhaustive_note_finding(test->planner->exhaustive);
}
