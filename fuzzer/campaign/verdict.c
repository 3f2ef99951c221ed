#include "fuzzer/campaign/verdict.h"

#include <inttypes.h>
#include <string.h>

#include "common/duration.h"
#include "common/limit.h"
#include "common/text.h"
#include "fuzzer/campaign/console.h"
#include "fuzzer/campaign/summary.h"

enum { MAX_LISTED = 20 };

static bool has_status(const json_t *test, const char *status) {
    return strcmp(field_text(test, "status"), status) == 0;
}

static void list_test(const json_t *test) {
    g_autofree char *name = text_for_terminal_line(field_text(test, "name"), -1);
    const char *note = field_text(test, "note");
    uint64_t runs = field_number(test, "runs"), pairs = field_number(test, "pairs");
    if (has_status(test, "searched"))
        console_say("test %s: %" PRIu64 " run%s, %" PRIu64 " pair%s", name, runs, plural(runs, "s"),
                    pairs, plural(pairs, "s"));
    else
        console_say("test %s: passed over: %.*s", name, (int)strcspn(note, "\n"), note);
}

static void warn_of_test(const json_t *test) {
    g_autofree char *name = text_for_terminal_line(field_text(test, "name"), -1);
    if (field_number(test, "failed_runs") && !field_number(test, "passed_runs"))
        console_say("warning: %s failed in every run, so its failure is not a finding\n"
                    "  check that it passes without conzz-fuzz",
                    name);
}

static void warn_of_runs(const json_t *tests, const char *field, const char *what) {
    uint64_t count = summary_total(tests, field);
    if (count)
        console_say("warning: %" PRIu64 " run%s %s", count, plural(count, "s"), what);
}

static void warn_of_limits(json_t *tests) {
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        uint64_t count = 0;
        const char *name;
        json_t *test;
        json_object_foreach(tests, name, test) {
            count += field_number(json_object_get(test, "limits"), limit_name(limit));
        }
        if (count)
            console_say("limit %s was reached %" PRIu64 " time%s: %s", limit_name(limit), count,
                        plural(count, "s"), limit_consequence(limit));
    }
}

bool verdict_review(json_t *tests, bool is_suite, GError **error) {
    size_t searched = 0, single = 0, unreached = 0;
    const char *name, *note = "";
    json_t *test;
    json_object_foreach(tests, name, test) {
        searched += has_status(test, "searched");
        single += has_status(test, "one-thread");
        unreached += has_status(test, "not-run");
        note = field_text(test, "note");
        if (is_suite && !has_status(test, "not-run"))
            list_test(test);
        if (has_status(test, "searched") || has_status(test, "one-thread"))
            warn_of_test(test);
    }
    if (!searched && !single && is_suite)
        return error_set(error, "none of the tests could be searched\n"
                                "  see the reason for each above, or in summary.json; the tests "
                                "must be built with conzz-cc or conzz-c++");
    if (!searched && !single)
        return error_set(error, "%s", note);

    if (!searched)
        console_say("warning: %s\n  check that the arguments and the input make it start threads",
                    is_suite ? "no test ever had two threads at once, so no schedule was searched"
                             : note);
    if (unreached)
        console_say("warning: the campaign ended before %zu test%s had run", unreached,
                    plural(unreached, "s"));
    uint64_t stalled = summary_total(tests, "stalled_failed_runs");
    if (stalled)
        console_say("notice: %" PRIu64 " run%s failed after a thread was held past --max-stall, "
                    "which is not a finding",
                    stalled, plural(stalled, "s"));
    warn_of_runs(tests, "timed_out_runs", "timed out; see --timeout");
    warn_of_runs(tests, "over_limit_runs", "passed a limit; see --max-memory and --max-output");
    warn_of_runs(tests, "refused_runs", "could not be controlled to the end");
    warn_of_runs(tests, "loose_runs",
                 "blocked or spun out of conzz's sight; see loose_calls in summary.json");
    warn_of_limits(tests);
    return true;
}

static void list_rest(const json_t *summary, const char *field) {
    size_t count = json_array_size(json_object_get(summary, field));
    if (count > MAX_LISTED)
        console_say("and %zu more under \"%s\" in summary.json", count - MAX_LISTED, field);
}

static void list_titles(const json_t *summary, const char *field, const char *label) {
    const json_t *list = json_object_get(summary, field);
    for (size_t i = 0; i < MIN(json_array_size(list), MAX_LISTED); i++) {
        const json_t *finding = json_array_get(list, i);
        g_autofree char *title = text_for_terminal_line(field_text(finding, "title"), -1);
        console_say("%s: %s  [%s]", label, title, field_text(finding, "id"));
    }
    list_rest(summary, field);
}

// Findings that share a cause take one line.
static void list_groups(const json_t *summary) {
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(summary, "findings"), i, item) {
        if (json_is_true(json_object_get(item, "baseline")))
            g_hash_table_add(known, (char *)field_text(item, "id"));
    }
    const json_t *groups = json_object_get(summary, "groups");
    for (i = 0; i < MIN(json_array_size(groups), MAX_LISTED); i++) {
        const json_t *group = json_array_get(groups, i), *ids = json_object_get(group, "findings");
        const char *first_new = NULL;
        for (size_t j = json_array_size(ids); j-- > 0;)
            if (!g_hash_table_contains(known, json_string_value(json_array_get(ids, j))))
                first_new = json_string_value(json_array_get(ids, j));
        g_autofree char *title = text_for_terminal_line(field_text(group, "title"), -1);
        console_say("%s: %s  [%s%s]", first_new ? "found" : "in the baseline", title,
                    first_new ? first_new : json_string_value(json_array_get(ids, 0)),
                    json_array_size(ids) > 1 ? ", ..." : "");
    }
    list_rest(summary, "groups");
}

void verdict_list_findings(struct checker *checker) {
    json_auto_t *summary = json_object();
    checker_summarise(checker, summary);
    size_t i;
    json_t *unused;
    json_array_foreach(json_object_get(summary, "unused_suppressions"), i, unused) {
        g_autofree char *entry = text_for_terminal_line(field_text(unused, "entry"), -1);
        console_say("unused suppression: %s", entry);
    }
    list_titles(summary, "suppressed", "suppressed");
    list_titles(summary, "fixed", "fixed");
    list_titles(summary, "unconfirmed", "seen but not replayed");
    list_titles(summary, "timing_dependent", "beyond --max-stall");
    list_groups(summary);
}

void verdict_conclude(const json_t *tests, uint64_t runs, double seconds, size_t findings,
                      const char *output) {
    g_autofree char *time = duration_format(seconds);
    uint64_t pairs = summary_total(tests, "pairs");
    uint64_t unproven = summary_total(tests, "unproven_candidates");
    console_say("%" PRIu64 " run%s in %s, %" PRIu64 " concurrent call pair%s, %" PRIu64
                " unproven candidate%s",
                runs, plural(runs, "s"), time, pairs, plural(pairs, "s"), unproven,
                plural(unproven, "s"));
    g_autofree char *folder = text_quote_word(output);
    if (findings)
        console_say("%zu finding%s; read %s/report.html, or replay with conzz-validate %s",
                    findings, plural(findings, "s"), folder, folder);
    else
        console_say("nothing found");
}
