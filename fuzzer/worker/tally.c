#include "fuzzer/worker/tally.h"

#include "common/base/text.h"
#include "common/format/trace_reader.h"
#include "fuzzer/output/summary.h"

// These texts come from the target, and end up in summary.json.
enum { MAX_CALL_SIZE = 200, MAX_CALLS_IN_A_RUN = 16 };

static void tally_loose_calls(json_t *entry, const struct run *run) {
    g_autoptr(GHashTable) calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         g_hash_table_size(calls) < MAX_CALLS_IN_A_RUN && trace_next(&reader, &record);) {
        if (record.type != TRACE_LOOSE)
            continue;
        const char *text = trace_text(&record, 0);
        char *call = text_to_utf8(text, (gssize)strnlen(text, MAX_CALL_SIZE));
        if (g_hash_table_add(calls, call))
            json_add_count(field_object(entry, "loose_calls"), call, 1);
    }
}

static const char *field_for(const struct run *run) {
    if (run->refusal)
        return "refused_runs";
    if (run->outcome == RUN_TIMED_OUT)
        return "timed_out_runs";
    if (run->outcome == RUN_OVER_LIMIT)
        return "over_limit_runs";
    if (run->result == RESULT_PASSED)
        return "passed_runs";
    // A run that a bug ended is the checker's to explain.
    return run->result == RESULT_FAILED && run->outcome != RUN_STOPPED ? "failed_runs" : NULL;
}

static void flush_rows(struct tally *tally, json_t *entry) {
    for (const struct tally_row *row = tally->rows; row < tally->rows + tally->row_count; row++) {
        if (row->table)
            json_add_count(field_object(entry, row->table), row->name, row->count);
        else
            json_add_count(entry, row->name, row->count);
    }
    tally->row_count = 0;
}

static void count(struct tally *tally, json_t *entry, const char *table, const char *name) {
    for (struct tally_row *row = tally->rows; row < tally->rows + tally->row_count; row++) {
        if (row->name == name && row->table == table) {
            row->count++;
            return;
        }
    }
    if (tally->row_count == TALLY_ROWS)
        flush_rows(tally, entry);
    tally->rows[tally->row_count++] = (struct tally_row){table, name, 1};
}

void tally_run(struct tally *tally, json_t *entry, const struct plan *plan, const struct run *run,
               const char *engine, const char *strategy) {
    static const char *const paths[PATH_COUNT] = {[PATH_ORDINARY] = "ordinary",
                                                  [PATH_WARM] = "warm",
                                                  [PATH_IN_PLACE] = "fast",
                                                  [PATH_BRANCH] = "branch"};
    const char *field = field_for(run);
    if (field)
        count(tally, entry, NULL, field);
    if (run_has_finished(run) && run->threads > 1 && run->has_entered_code &&
        !plan_is_branch(plan)) {
        count(tally, entry, NULL, "threaded_runs");
        if (plan->flags & PLAN_CHECK)
            count(tally, entry, NULL, "checked_runs");
    }
    if (plan->flags & PLAN_CHECK && !run_has_finished(run) && run->outcome < RUN_CUT)
        count(tally, entry, NULL, "cut_checked_runs");
    if (run->stall_ns > plan->max_stall_ns && g_strcmp0(field, "failed_runs") == 0)
        count(tally, entry, NULL, "stalled_failed_runs");
    count(tally, entry, "path_runs", paths[run->path]);
    if (run->is_repeat)
        count(tally, entry, "path_runs", "repeated");
    count(tally, entry, "engine_runs", engine);
    count(tally, entry, "strategy_runs", strategy);
    if (run->is_loose) {
        count(tally, entry, NULL, "loose_runs");
        tally_loose_calls(entry, run);
    }
}

void tally_flush(struct tally *tally, json_t *entry) {
    flush_rows(tally, entry);
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (tally->limits[limit])
            json_add_count(field_object(entry, "limits"), limit_name(limit), tally->limits[limit]);
    if (tally->seconds > 0) {
        json_object_set_new(entry, "seconds", json_real(tally->seconds));
        json_add_count(entry, "runs", tally->runs);
        if (tally->branch_runs)
            json_add_count(entry, "branch_runs", tally->branch_runs);
        if (tally->sequential_runs)
            json_add_count(entry, "sequential_runs", tally->sequential_runs);
    }
    *tally = (struct tally){0};
}
