#include "fuzzer/worker/tally.h"

#include "common/text.h"
#include "common/trace_reader.h"
#include "fuzzer/campaign/summary.h"

enum { MAX_CALL_SIZE = 200, MAX_CALLS_IN_A_RUN = 16 };

void tally_name(json_t *entry, const char *table, const char *name, uint64_t more) {
    if (!json_object_get(entry, table))
        json_object_set_new(entry, table, json_object());
    json_add_count(json_object_get(entry, table), name, more);
}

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
            tally_name(entry, "loose_calls", call, 1);
    }
}

static const char *field_for(const struct run *run) {
    if (run->refusal)
        return "refused_runs";
    if (run->outcome == RUN_TIMED_OUT)
        return "timed_out_runs";
    if (run->outcome == RUN_OVER_LIMIT)
        return "over_limit_runs";
    if (run->verdict == VERDICT_PASSED)
        return "passed_runs";
    // A run that a bug ended is the checker's to explain.
    return run->verdict == VERDICT_FAILED && run->outcome != RUN_STOPPED ? "failed_runs" : NULL;
}

void tally_run(json_t *entry, const struct run *run) {
    const char *field = field_for(run);
    if (field)
        json_add_count(entry, field, 1);
    if (run->is_loose) {
        json_add_count(entry, "loose_runs", 1);
        tally_loose_calls(entry, run);
    }
}
