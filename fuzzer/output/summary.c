#include "fuzzer/output/summary.h"

#include <string.h>

#include "common/base/files.h"
#include "fuzzer/output/exhaustion.h"
#include "fuzzer/output/folder.h"
#include "fuzzer/output/outcome.h"
#include "fuzzer/output/verdict.h"

enum {
    SUMMARY_FORMAT = 1,
    MAX_SUMMARY_SIZE = 256 << 20, // Some hundred thousand tests; a larger file is not ours.
    MAX_COVERAGE_POINTS = 256,    // Enough for the report's chart, however long the campaign.
    // The names in `loose_calls` come from the target, so they need a bound.
    MAX_TABLE_ROWS = 64,
};

// The fields of a test's entry that add up: counts, and tables of counts by name.
static const char *const count_fields[] = {"runs",
                                           "passed_runs",
                                           "failed_runs",
                                           "loose_runs",
                                           "timed_out_runs",
                                           "over_limit_runs",
                                           "refused_runs",
                                           "stalled_failed_runs",
                                           "threaded_runs",
                                           "checked_runs",
                                           "cut_checked_runs",
                                           "branch_runs",
                                           "sequential_runs",
                                           NULL};
static const char *const table_fields[] = {"engine_runs", "strategy_runs", "path_runs",
                                           "loose_calls", "limits",        NULL};

void json_add_count(json_t *object, const char *field, uint64_t more) {
    uint64_t sum = field_number(object, field) + more;
    json_object_set_new(object, field, json_integer((json_int_t)MIN(sum, INT64_MAX)));
}

static json_t *json_seconds(double seconds) {
    return json_real((double)(int64_t)(CLAMP(seconds, 0, 1e12) * 1000) / 1000);
}

static void add_table(json_t *table, json_t *more) {
    const char *name;
    json_t *count;
    json_object_foreach(more, name, count) {
        if (json_object_size(table) < MAX_TABLE_ROWS || json_object_get(table, name))
            json_add_count(table, name, field_number(more, name));
    }
}

static void add_for_build(json_t *test, const json_t *counts) {
    json_t *sums = field_object(test, "this_build");
    for (const char *const *field = count_fields; *field; field++)
        if (field_number(counts, *field))
            json_add_count(sums, *field, field_number(counts, *field));
    add_table(field_object(sums, "limits"), json_object_get(counts, "limits"));
    field_copy(sums, counts, "key");
    if (json_object_get(counts, EXHAUSTIVE_SHARES))
        json_object_update(field_object(sums, EXHAUSTIVE_SHARES),
                           json_object_get(counts, EXHAUSTIVE_SHARES));
}

void summary_add_test(json_t *tests, const json_t *news) {
    json_t *test = field_object(tests, field_text(news, "name")), *value;
    const char *field;
    field_object(test, "limits"); // Present even if none bit.
    json_add_count(test, "checked_runs", 0);
    json_object_foreach((json_t *)news, field, value) {
        if (g_strv_contains(count_fields, field) || strcmp(field, "campaigns") == 0)
            json_add_count(test, field, field_number(news, field));
        else if (g_strv_contains(table_fields, field))
            add_table(field_object(test, field), value);
        else if (strcmp(field, "this_build") == 0)
            add_for_build(test, value);
        else if (strcmp(field, "seconds") == 0)
            json_object_set_new(test, field,
                                json_seconds(field_real(test, field) + json_number_value(value)));
        else if (strcmp(field, "key") != 0 && strcmp(field, EXHAUSTIVE_SHARES) != 0)
            json_object_set(test, field, value);
    }
}

void summary_add_news(json_t *tests, const json_t *news) {
    summary_add_test(tests, news);
    add_for_build(field_object(tests, field_text(news, "name")), news);
}

void summary_adopt_test(json_t *test) {
    add_for_build(test, test);
    json_add_count(field_object(test, "this_build"), "threaded_runs", field_number(test, "runs"));
}

void summary_join_test(json_t *tests, json_t *news) {
    const json_t *test = json_object_get(tests, field_text(news, "name"));
    if (strcmp(field_text(test, "status"), "searched") == 0 ||
        (test && strcmp(field_text(news, "status"), "not-run") == 0)) {
        json_object_del(news, "status");
        json_object_del(news, "cause");
        json_object_del(news, "note");
    }
    summary_add_test(tests, news);
}

uint64_t summary_total(const json_t *tests, const char *field) {
    uint64_t total = 0;
    const char *name;
    json_t *test;
    json_object_foreach((json_t *)tests, name, test) { total += field_number(test, field); }
    return MIN(total, INT64_MAX);
}

void summary_init(struct summary *summary) {
    *summary = (struct summary){
        .tests = json_object(), .origins = json_object(), .coverage = json_array()};
}

void summary_clear(struct summary *summary) {
    json_decref(summary->tests);
    json_decref(summary->origins);
    json_decref(summary->coverage);
    json_decref(summary->seed);
    json_decref(summary->outcome);
}

static void read_origins(struct summary *summary, const json_t *findings) {
    size_t i;
    json_t *finding;
    json_array_foreach(findings, i, finding) {
        if (json_object_get(finding, "strategy"))
            json_object_set_new(summary->origins, field_text(finding, "id"),
                                json_pack("{ss ss}", "strategy", field_text(finding, "strategy"),
                                          "engine", field_text(finding, "engine")));
    }
}

// Leaves `*json` NULL if the folder has no summary.
static bool read_summary(const char *directory, json_t **json, GError **error) {
    g_autofree char *path = g_build_filename(directory, FOLDER_SUMMARY, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GBytes) bytes = file_read(path, MAX_SUMMARY_SIZE, error);
    if (!bytes)
        return false;
    json_auto_t *read = json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL);
    if (field_number(read, "format") > SUMMARY_FORMAT)
        return error_set(error,
                         "%s was written by a later version of conzz\n"
                         "  upgrade conzz, or name another folder with -o",
                         path);
    if (field_number(read, "format") != SUMMARY_FORMAT ||
        !json_is_array(json_object_get(read, "findings")))
        return error_set(error,
                         "%s is damaged\n"
                         "  remove it; the findings stay, and only the counts start again",
                         path);
    *json = json_incref(read);
    return true;
}

bool summary_load(struct summary *summary, const char *directory, GError **error) {
    json_auto_t *json = NULL;
    if (!read_summary(directory, &json, error))
        return false;
    summary->outcome = json_incref(json_object_get(json, "campaign"));
    summary->runs = field_number(json, "runs");
    summary->seconds = field_real(json, "seconds");
    json_array_extend(summary->coverage, json_object_get(json, "coverage"));
    read_origins(summary, json_object_get(json, "findings"));
    size_t i;
    json_t *test;
    json_array_foreach(json_object_get(json, "tests"), i, test) {
        summary_add_test(summary->tests, test);
    }
    return true;
}

static json_t *present_point(const struct summary *summary) {
    return json_pack("[o I I]", json_seconds(summary->seconds), (json_int_t)summary->runs,
                     (json_int_t)summary_total(summary->tests, "pairs"));
}

static double seconds_at(const json_t *coverage, size_t index) {
    return json_number_value(json_array_get(json_array_get(coverage, index), 0));
}

void summary_sample(struct summary *summary) {
    json_t *coverage = summary->coverage;
    size_t count = json_array_size(coverage);
    double gap_s = summary->seconds * 2 / MAX_COVERAGE_POINTS;
    if (count && summary->seconds - seconds_at(coverage, count - 1) < gap_s)
        return;
    json_array_append_new(coverage, present_point(summary));
    // Drops the point whose neighbours are closest, so the rest stay evenly spread.
    while ((count = json_array_size(coverage)) >= MAX_COVERAGE_POINTS) {
        size_t crowded = 1;
        for (size_t i = 2; i + 1 < count; i++)
            if (seconds_at(coverage, i + 1) - seconds_at(coverage, i - 1) <
                seconds_at(coverage, crowded + 1) - seconds_at(coverage, crowded - 1))
                crowded = i;
        json_array_remove(coverage, crowded);
    }
}

static void add_totals(json_t *json, json_t *tests) {
    for (const char *const *field = count_fields; *field; field++)
        if (!json_object_get(json, *field))
            json_add_count(json, *field, summary_total(tests, *field));
    json_add_count(json, "unproven_candidates", summary_total(tests, "unproven_candidates"));

    uint64_t exhausted = UINT64_MAX;
    const char *name;
    json_t *test;
    json_object_foreach(tests, name, test) {
        if (strcmp(field_text(test, "status"), "searched") == 0)
            exhausted = MIN(exhausted, field_number(test, "exhausted_periods"));
    }
    json_add_count(json, "exhausted_periods", exhausted == UINT64_MAX ? 0 : exhausted);

    for (const char *const *field = table_fields; *field; field++) {
        json_t *table = field_object(json, *field);
        json_object_foreach(tests, name, test) { add_table(table, json_object_get(test, *field)); }
    }
}

static void add_whole_runs(json_t *counts) {
    uint64_t runs = field_number(counts, "runs");
    uint64_t whole_runs = runs - MIN(runs, field_number(counts, "branch_runs"));
    json_object_set_new(counts, "whole_runs", json_integer((json_int_t)whole_runs));
}

// With no inventory, it lists no findings.
static json_t *summary_to_json(const struct summary *summary, const struct inventory *inventory) {
    json_t *json = json_pack("{si sO sI so sI ss sO* s[]}", "format", SUMMARY_FORMAT, "campaign",
                             summary->outcome, "runs", (json_int_t)summary->runs, "seconds",
                             json_seconds(summary->seconds), "pairs",
                             (json_int_t)summary_total(summary->tests, "pairs"), "version",
                             CONZZ_VERSION, "seed", summary->seed, "findings");
    add_totals(json, summary->tests);
    add_whole_runs(json);

    if (inventory)
        inventory_summarise(inventory, json);
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(json, "findings"), i, item) {
        json_object_update(item, json_object_get(summary->origins, field_text(item, "id")));
    }

    json_t *tests = json_array();
    const char *name;
    json_object_foreach(summary->tests, name, item) {
        add_whole_runs(item);
        exhaustion_refresh(item);
        json_array_append(tests, item);
    }
    json_object_set_new(json, "exhausted", json_boolean(exhaustion_is_complete(summary->tests)));
    json_object_set_new(json, "exhaustive_assumptions", exhaustion_assumptions());
    json_object_set_new(json, "tests", tests);

    json_t *coverage = json_copy(summary->coverage);
    json_array_append_new(coverage, present_point(summary));
    json_object_set_new(json, "coverage", coverage);
    return json;
}

static bool write_summary(const json_t *json, const char *directory, GError **error) {
    g_autofree char *path = g_build_filename(directory, FOLDER_SUMMARY, NULL);
    return json_file_write_as(path, json, JSON_INDENT(2) | JSON_REAL_PRECISION(12), error);
}

bool summary_save(struct summary *summary, struct checker *checker, const char *directory,
                  bool with_reports, GError **error) {
    verdicts_refresh(summary->tests);
    g_auto(inventory_t) inventory = checker_inventory(checker);
    json_auto_t *json = summary_to_json(summary, &inventory);
    outcome_refresh(summary->outcome, summary->tests, &inventory);
    if (write_summary(json, directory, error) &&
        (!with_reports || checker_write_reports(checker, directory, json, &inventory, error)))
        return true;
    checker_remove_reports(directory);
    return false;
}

void summary_restate(const char *directory, json_t *outcome) {
    g_autoptr(GError) unread = NULL;
    json_auto_t *json = NULL;
    read_summary(directory, &json, &unread);
    struct summary blank;
    summary_init(&blank);
    blank.outcome = json_incref(outcome);
    if (!json)
        json = summary_to_json(&blank, NULL);
    json_object_set(json, "campaign", outcome);
    FOR_EACH(test, json_object_get(json, "tests")) { json_object_del(test, "verdict"); }
    g_auto(inventory_t) inventory = checker_inventory_of_summary(directory, json);
    outcome_refresh(outcome, blank.tests, &inventory);
    summary_clear(&blank);

    g_autoptr(GError) unwritten = NULL;
    if ((!unread && !write_summary(json, directory, &unwritten)) ||
        !checker_write_reports(NULL, directory, json, &inventory, &unwritten))
        checker_remove_reports(directory);
}
