#include "checker/prove/recheck.h"

#include "checker/describe/symbols.h"
#include "checker/prove/nearby.h"

// A run that depends on outside timing gets a few chances, and a search a few runs however slow.
enum { UNSTEADY_CHANCES = 5, MIN_SEARCH_RUNS = 4 };

struct inquiry {
    struct lab *lab;
    const struct witness *witness;
    const json_t *stored;
    GHashTable *other_ids; // Bugs that turned out not to be this one.
    bool has_whole_run;    // Some run was not cut short.
    bool is_familiar;      // The program has code that the finding names.
    struct recheck result;
};

static json_t *describe(struct inquiry *inquiry, const struct run *run, const struct bug *bug) {
    return describe_bug(inquiry->lab->describer, inquiry->lab->executor, run, bug);
}

// Returns the description of the finding's bug if the run shows it within the hold.
static json_t *find_bug(struct inquiry *inquiry, const struct run *run, uint64_t max_stall_ns) {
    const struct witness *witness = inquiry->witness;
    if (witness->kind == BUG_FAILURE && run_is_failure(run) && run->stall_ns <= max_stall_ns) {
        struct bug failure = bug_of_failure(witness->target, run);
        failure.id = witness->id;
        inquiry->result.bug = failure;
        return describe(inquiry, run, &failure);
    }
    g_autoptr(GArray) bugs = bugs_of_run(run);
    const struct bug *same = bugs_find(bugs, witness->id);
    for (guint i = 0; i < bugs->len; i++) {
        const struct bug *bug = &g_array_index(bugs, struct bug, i);
        if ((same && bug != same) || (bug->kind != BUG_RACE && bug->stall_ns > max_stall_ns) ||
            g_hash_table_contains(inquiry->other_ids, GSIZE_TO_POINTER(bug->id)))
            continue;
        g_autoptr(json_t) finding = describe(inquiry, run, bug);
        if (same || finding_is_same_bug(finding, inquiry->stored)) {
            inquiry->result.bug = *bug;
            inquiry->result.bug.record = (struct trace_record){0};
            return g_steal_pointer(&finding);
        }
        g_hash_table_add(inquiry->other_ids, GSIZE_TO_POINTER(bug->id));
        if (!inquiry->result.other_bug)
            inquiry->result.other_bug = g_strdup(field_text(finding, "title"));
    }
    return NULL;
}

static char *obstacle_of(const struct run *run, const struct target *target) {
    if (run->refusal)
        return g_strdup(run->refusal);
    if (run->outcome == RUN_TIMED_OUT)
        return g_strdup_printf("%s did not end in time\n  raise --timeout", target->argv[0]);
    if (run->outcome == RUN_OVER_LIMIT)
        return g_strdup_printf("%s went over the limit on %s\n  check that it is the right program",
                               target->argv[0], run->limit);
    if (run->processes > 0)
        return NULL;
    return g_strdup_printf("%s ran no instrumented code, and ended with %s %d\n"
                           "  check that it starts, and build it with CC=conzz-cc CXX=conzz-c++",
                           target->argv[0], run->outcome == RUN_SIGNALLED ? "signal" : "status",
                           run->status);
}

static void note_run(struct inquiry *inquiry, const struct run *run) {
    char *obstacle = obstacle_of(run, executor_target(inquiry->lab->executor));
    inquiry->has_whole_run |= !obstacle;
    inquiry->result.had_threads |= run->threads > 1 || run->processes > 1;
    g_free(inquiry->result.obstacle);
    inquiry->result.obstacle = obstacle;
}

// Every program has a `main`, so only other functions can tell two programs apart.
static bool enters_named_code(const json_t *finding, const struct run *run) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        const json_t *stack = json_object_get(actor, "stack");
        FOR_EACH (frame, stack) {
            bool is_outermost = frame_index + 1 == json_array_size(stack);
            if (is_outermost && field_is(frame, "function", "main"))
                continue;
            if (!json_object_get(frame, "offset"))
                g_hash_table_insert(names, (char *)field_text(frame, "function"),
                                    GINT_TO_POINTER(is_outermost));
        }
    }
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        if (record.type != TRACE_FUNCTION)
            continue;
        g_autofree char *name = symbol_demangle(trace_text(&record, 0));
        if (g_hash_table_contains(names, name))
            return true;
    }
    // Only a thread's outermost function is sure to be entered by a call rather than inlined.
    GHashTableIter each;
    void *is_outermost;
    for (g_hash_table_iter_init(&each, names); g_hash_table_iter_next(&each, NULL, &is_outermost);)
        if (is_outermost)
            return false;
    return true;
}

// Returns false if a search would be of no use.
static bool follow_witness(struct inquiry *inquiry, struct nearby *nearby, unsigned max_replays) {
    struct recheck *result = &inquiry->result;
    bool is_unsteady = field_flag(json_object_get(inquiry->stored, "witness"), "unsteady");
    struct run run;
    do {
        if (!lab_replay(inquiry->lab, inquiry->witness, PLAN_DESCRIBE, &run))
            return false;
        result->replays++;
        result->schedule_hash = run.schedule_hash;
        result->decisions_used = run.decisions_used;
        note_run(inquiry, &run);
        if ((result->finding = find_bug(inquiry, &run, UINT64_MAX)))
            return false;
        inquiry->is_familiar |=
            run.decisions_used == inquiry->witness->decisions->len &&
            inquiry->witness->build == target_build_id(executor_target(inquiry->lab->executor));
        inquiry->is_familiar |= enters_named_code(inquiry->stored, &run);
        nearby_observe(nearby, &inquiry->witness->plan, &run);
        is_unsteady |= run_is_unsteady(&run);
    } while (is_unsteady && !result->obstacle && result->replays < max_replays);
    return run.processes > 0 && !run.refusal;
}

// A bug that the search comes across counts once it has replayed, like any other.
static void try_plan(struct inquiry *inquiry, struct nearby *nearby) {
    struct plan plan;
    struct run run;
    nearby_next(nearby, &plan);
    if (!lab_explore(inquiry->lab, &plan, inquiry->witness->input, &run))
        return;
    inquiry->result.searched++;
    note_run(inquiry, &run);
    nearby_observe(nearby, &plan, &run);
    uint64_t max_stall_ns = MAX(plan.max_stall_ns, field_number(inquiry->stored, "stall_ns"));
    g_autoptr(json_t) seen = find_bug(inquiry, &run, max_stall_ns);
    if (!seen)
        return;
    struct run_request request = {.plan = &plan, .input = inquiry->witness->input};
    struct witness *witness =
        witness_of_run(executor_target(inquiry->lab->executor), &request, &run);
    if (lab_replay(inquiry->lab, witness, PLAN_DESCRIBE, &run) &&
        (inquiry->result.finding = find_bug(inquiry, &run, max_stall_ns)))
        inquiry->result.witness = witness;
    else
        witness_free(witness);
}

struct recheck recheck(struct lab *lab, const struct witness *witness, const json_t *finding,
                       const struct effort *effort) {
    g_autoptr(GHashTable) other_ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GTimer) timer = g_timer_new();
    struct inquiry inquiry = {
        .lab = lab, .witness = witness, .stored = finding, .other_ids = other_ids};
    struct recheck *result = &inquiry.result;
    struct nearby *nearby = nearby_new(witness, finding);
    if (follow_witness(&inquiry, nearby, effort->is_single ? 1 : UNSTEADY_CHANCES)) {
        while (!result->finding && result->searched < effort->runs &&
               (g_timer_elapsed(timer, NULL) < effort->seconds ||
                (inquiry.has_whole_run && result->searched < MIN_SEARCH_RUNS)) &&
               lab_may_run(lab))
            try_plan(&inquiry, nearby);
    }
    nearby_free(nearby);

    result->seconds = g_timer_elapsed(timer, NULL);
    if (result->finding || inquiry.has_whole_run)
        g_clear_pointer(&result->obstacle, g_free);
    if (!result->finding && !result->obstacle && !inquiry.is_familiar)
        result->obstacle = g_strdup_printf(
            "%s ran none of the functions that the finding names, so the witness seems to be of "
            "another program\n  check the program, its arguments and the files that it needs",
            executor_target(lab->executor)->argv[0]);
    return *result;
}

void recheck_clear(struct recheck *result) {
    json_decref(result->finding);
    witness_free(result->witness);
    g_free(result->obstacle);
    g_free(result->other_bug);
}
