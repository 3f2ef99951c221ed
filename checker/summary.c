// What the output folder holds, as the summary and the campaign's reports show it.
#include "checker/state.h"

#include <unistd.h>

#include "checker/report/groups.h"
#include "checker/report/reports.h"

// A stored finding stays on its shelf when a later campaign suppresses it or asks for other kinds.
static bool is_reported(struct checker *checker, json_t *finding) {
    const char *entry = suppressions_match(checker->suppressions, finding);
    field_set_text(finding, "suppressed_by", entry);
    field_set_flag(finding, "baseline", baseline_has(checker->baseline, finding));
    return !entry && kinds_include(checker->options.kinds, finding_kind(finding));
}

size_t checker_finding_count(struct checker *checker) {
    g_autoptr(GArray) ids = store_list(checker->directory, SHELF_FINDINGS);
    size_t count = 0;
    for (guint i = 0; i < ids->len; i++) {
        uint64_t id = g_array_index(ids, uint64_t, i);
        void *counts;
        if (!g_hash_table_lookup_extended(checker->counted, GSIZE_TO_POINTER(id), NULL, &counts)) {
            json_auto_t *finding = store_load(checker->directory, SHELF_FINDINGS, id);
            if (!finding)
                continue;
            counts =
                GINT_TO_POINTER(is_reported(checker, finding) && !field_flag(finding, "baseline"));
            g_hash_table_insert(checker->counted, GSIZE_TO_POINTER(id), counts);
        }
        count += counts != NULL;
    }
    return count;
}

static json_t *load_shelf(const struct checker *checker, enum shelf shelf) {
    g_autoptr(GArray) ids = store_list(checker->directory, shelf);
    json_t *findings = json_array();
    for (guint i = 0; i < ids->len; i++) {
        uint64_t id = g_array_index(ids, uint64_t, i);
        json_array_append_new(findings, store_load(checker->directory, shelf, id));
    }
    return findings;
}

static json_t *reset_list(json_t *summary, const char *name) {
    json_object_del(summary, name);
    return field_array(summary, name);
}

static void list_suppressed(json_t *list, const json_t *finding) {
    json_t *brief = finding_brief(finding);
    field_copy(brief, finding, "suppressed_by");
    json_array_append_new(list, brief);
}

static void list_apart(const struct checker *checker, enum shelf shelf, const json_t *proven_ids,
                       json_t *list) {
    json_auto_t *findings = load_shelf(checker, shelf);
    FOR_EACH (finding, findings) {
        if (!json_object_get(proven_ids, field_text(finding, "id")))
            json_array_append_new(list, finding_brief(finding));
    }
}

void checker_summarise(struct checker *checker, json_t *summary) {
    json_t *briefs = reset_list(summary, "findings");
    json_t *groups = reset_list(summary, "groups");
    json_t *suppressed = reset_list(summary, "suppressed");
    json_auto_t *proven = load_shelf(checker, SHELF_FINDINGS);
    json_auto_t *proven_ids = json_object();
    json_auto_t *reported = json_array();
    FOR_EACH (finding, proven) {
        json_object_set_new(proven_ids, field_text(finding, "id"), json_true());
        if (is_reported(checker, finding))
            json_array_append(reported, finding);
        else if (json_object_get(finding, "suppressed_by"))
            list_suppressed(suppressed, finding);
    }
    groups_arrange(reported, groups);
    FOR_EACH (finding, reported) {
        json_array_append_new(briefs, finding_brief(finding));
    }

    json_auto_t *hidden = load_shelf(checker, SHELF_SUPPRESSED);
    FOR_EACH (finding, hidden) {
        suppressions_match(checker->suppressions, finding);
        if (!json_object_get(proven_ids, field_text(finding, "id")))
            list_suppressed(suppressed, finding);
    }
    suppressions_list_unused(checker->suppressions, reset_list(summary, "unused_suppressions"));

    list_apart(checker, SHELF_FIXED, proven_ids, reset_list(summary, "fixed"));
    list_apart(checker, SHELF_TIMING_DEPENDENT, proven_ids,
               reset_list(summary, "timing_dependent"));
    list_apart(checker, SHELF_UNCONFIRMED, proven_ids, reset_list(summary, "unconfirmed"));

    // If this cannot be stored, neither can the summary, and that is reported.
    observed_exchange(checker->observed, true, NULL);
    observed_list_always_failing(checker->observed, reset_list(summary, "always_failing"));
}

bool checker_write_reports(struct checker *checker, const char *directory, const json_t *summary,
                           GError **error) {
    json_auto_t *findings = json_array();
    FOR_EACH (brief, json_object_get(summary, "findings")) {
        json_t *finding = store_load(directory, SHELF_FINDINGS, field_key(brief, "id"));
        if (finding)
            field_copy(finding, brief, "baseline");
        json_array_append_new(findings, finding);
    }
    json_auto_t *functions = checker ? observed_functions(checker->observed) : json_array();
    struct campaign_report report = {directory, summary, findings, functions};
    return report_sarif(&report, error) && report_junit(&report, error) &&
           report_html(&report, error);
}

void checker_remove_reports(const char *directory) {
    static const char *const names[] = {REPORT_SARIF, REPORT_JUNIT, REPORT_HTML};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(directory, names[i], NULL);
        unlink(path);
    }
}
