#include "fuzzer/output/verdict.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"
#include "common/format/limit.h"
#include "fuzzer/output/exhaustion.h"

static uint64_t count_of(const json_t *test, const char *field) {
    return field_number(json_object_get(test, "this_build"), field);
}

// One checked run shows a race and another proves it, so the odd one that ends is not enough.
static bool loses_its_checks(const json_t *test) {
    uint64_t ended = count_of(test, "checked_runs");
    return field_is(test, "status", "searched") && ended < VERDICT_LEAST_RUNS &&
           ended < count_of(test, "cut_checked_runs");
}

static bool is_searched(const json_t *test) {
    return field_is(test, "status", "searched") && !loses_its_checks(test);
}

static bool has_too_few_runs(const json_t *test) {
    return is_searched(test) && count_of(test, "threaded_runs") < VERDICT_LEAST_RUNS &&
           !field_flag(test, "exhausted");
}

bool verdict_wants_runs(const json_t *test) {
    return field_is(test, "status", "not-run") || has_too_few_runs(test) ||
           field_is(test, "cause", "unchecked");
}

char *verdict_explain(const json_t *test) {
    if (!loses_its_checks(test))
        return g_strdup(field_text(test, "note"));
    uint64_t ended = count_of(test, "checked_runs");
    return g_strdup_printf("only %" PRIu64 " of the %" PRIu64 " runs that check memory accesses "
                           "came to an end, so a race may go unproven\n  " VERDICT_CHECK_ADVICE,
                           ended, ended + count_of(test, "cut_checked_runs"));
}

static bool passes_alone(const json_t *test) {
    return field_is(test, "status", "one-thread") && !field_is(test, "cause", "fails-early");
}

bool verdict_is_usable(const json_t *test) { return is_searched(test) || passes_alone(test); }

static bool has_never_passed(const json_t *test) {
    return is_searched(test) && count_of(test, "failed_runs") && !count_of(test, "passed_runs");
}

// A test that cannot run may have threads, for all that is known.
static bool is_lacking(const json_t *test) {
    return has_too_few_runs(test) || has_never_passed(test) ||
           (!verdict_is_usable(test) && !field_is(test, "status", "skipped"));
}

static void add_count(GString *text, const json_t *counts, const char *field, const char *what) {
    if (field_number(counts, field))
        g_string_append_printf(text, ", %" PRIu64 " %s", field_number(counts, field), what);
}

static void describe_search(GString *text, const json_t *test, const json_t *counts) {
    uint64_t runs = field_number(counts, "runs");
    g_string_printf(text, "%s: %" PRIu64 " run%s",
                    has_too_few_runs(test) ? "too few runs" : "searched", runs, plural(runs, "s"));
    add_count(text, counts, "branch_runs", "from snapshots");
    add_count(text, counts, "sequential_runs", "sequential");
    add_count(text, counts, "checked_runs",
              field_number(counts, "branch_runs") ? "checked from start to end" : "checked");
    add_count(text, counts, "timed_out_runs", "timed out");
    add_count(text, counts, "over_limit_runs", "over a limit");
    add_count(text, counts, "refused_runs", "not controlled to the end");
    if (has_too_few_runs(test))
        g_string_append_printf(text, "; it takes %d schedules that end, and had %" PRIu64,
                               VERDICT_LEAST_RUNS, field_number(counts, "threaded_runs"));
    if (has_never_passed(test))
        g_string_append(text, "; it never passed");
    exhaustion_describe(test, text);
}

static void describe_limits(GString *text, const json_t *limits) {
    const char *lead = "; limits reached: ";
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        uint64_t count = field_number(limits, limit_name(limit));
        if (!count)
            continue;
        g_string_append_printf(text, "%s%s (%" PRIu64 ")", lead, limit_name(limit), count);
        lead = ", ";
    }
}

void verdict_give(json_t *test) {
    exhaustion_refresh(test);
    const json_t *counts = json_object_get(test, "this_build");
    const char *result = "not-searched";
    g_autoptr(GString) text = g_string_new(NULL);
    if (is_searched(test)) {
        result = has_too_few_runs(test) ? "too-few-runs" : "searched";
        describe_search(text, test, counts);
    } else {
        g_autofree char *note = verdict_explain(test);
        g_string_printf(text, "not searched: %.*s", (int)strcspn(note, "\n"), note);
    }
    describe_limits(text, json_object_get(counts, "limits"));
    json_object_set_new(
        test, "verdict",
        json_pack("{ss ss sb}", "result", result, "text", text->str, "lacking", is_lacking(test)));
}

void verdicts_refresh(json_t *tests) {
    const char *name;
    json_t *test;
    json_object_foreach(tests, name, test) {
        if (json_object_get(test, "verdict"))
            verdict_give(test);
    }
}

struct verdict_counts verdicts_count(json_t *tests) {
    struct verdict_counts counts = {0};
    const char *name;
    json_t *test;
    json_object_foreach(tests, name, test) {
        const json_t *verdict = json_object_get(test, "verdict");
        counts.searched += field_is(verdict, "result", "searched");
        counts.too_few += field_is(verdict, "result", "too-few-runs");
        counts.not_searched += field_is(verdict, "result", "not-searched");
        counts.one_thread += verdict && passes_alone(test);
        counts.lacking += field_flag(verdict, "lacking");
    }
    return counts;
}
