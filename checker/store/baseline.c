#include "checker/store/baseline.h"

#include "checker/describe/lineage.h"
#include "checker/store/store.h"
#include "common/base/error.h"

json_t *baseline_load(const char *path, GError **error) {
    g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(path, "summary.json", NULL)
                                : g_strdup(path);
    json_auto_t *summary = json_file_read(file, error);
    if (!summary) {
        g_prefix_error(error, "baseline: ");
        return NULL;
    }
    const json_t *findings = json_object_get(summary, "findings");
    if (!json_is_array(findings)) {
        error_set(error,
                  "baseline: %s has no list of findings\n"
                  "  give an earlier campaign's output folder, or its summary.json",
                  file);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(file);
    json_t *known = json_object();
    FOR_EACH (brief, findings) {
        json_t *whole = store_load(folder, SHELF_FINDINGS, field_key(brief, "id"));
        json_object_set_new(known, field_text(brief, "id"), whole ? whole : json_incref(brief));
    }
    return known;
}

// NULL if the baseline has no finding that shared an id with this one.
static const json_t *find_older(const json_t *baseline, const json_t *finding) {
    const char *id = field_text(finding, "innermost_id");
    return *id ? json_object_get(baseline, id) : NULL;
}

static bool is_whole(const json_t *older) { return json_object_get(older, "proof") != NULL; }

bool baseline_has(const json_t *baseline, const json_t *finding) {
    const json_t *older = find_older(baseline, finding);
    return json_object_get(baseline, field_text(finding, "id")) ||
           (older && (!is_whole(older) || finding_descends_from(finding, older)));
}

char *baseline_caveat(const json_t *baseline, const json_t *finding) {
    const json_t *older = find_older(baseline, finding);
    if (!older || json_object_get(baseline, field_text(finding, "id")) ||
        (is_whole(older) && finding_descends_from(finding, older)))
        return NULL;
    return g_strdup_printf(
        "the baseline's %s is an older id, which several bugs can share, and %s is one of them\n"
        "  %s",
        field_text(older, "id"), field_text(finding, "id"),
        is_whole(older) ? "the baseline shows another, so this one counts as new; if it is known "
                          "too, make the baseline again"
                        : "a summary.json alone cannot tell them apart, so it counts as known; "
                          "make the baseline again");
}
