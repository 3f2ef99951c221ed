#include "checker/store/baseline.h"

#include <inttypes.h>

#include "checker/describe/likeness.h"
#include "checker/finding/codec.h"
#include "checker/store/store.h"
#include "common/base/error.h"

struct baseline {
    GHashTable *known; // An id to its finding, or to NULL if only a summary lists it.
};

struct baseline *baseline_load(const char *path, GError **error) {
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
    struct baseline *baseline = g_new(struct baseline, 1);
    baseline->known = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)finding_free);
    FOR_EACH (json, findings) {
        g_autoptr(finding_t) brief = finding_from_brief(json);
        g_hash_table_insert(baseline->known, GSIZE_TO_POINTER(brief->id),
                            store_load(folder, CATEGORY_FINDINGS, brief->id));
    }
    return baseline;
}

void baseline_free(struct baseline *baseline) {
    if (baseline)
        g_hash_table_unref(baseline->known);
    g_free(baseline);
}

enum link {
    LINK_NONE,
    LINK_SAME_BUG,
    LINK_OTHER_BUG, // Its id of release 0.1.0 is there, for a bug that shared it.
    LINK_UNSURE,    // That id is there, without its finding.
};

static enum link find_link(const struct baseline *baseline, const struct finding *finding) {
    void *older;
    if (baseline && g_hash_table_contains(baseline->known, GSIZE_TO_POINTER(finding->id)))
        return LINK_SAME_BUG;
    if (!baseline || !finding->innermost_id ||
        !g_hash_table_lookup_extended(baseline->known, GSIZE_TO_POINTER(finding->innermost_id),
                                      NULL, &older))
        return LINK_NONE;
    if (!older)
        return LINK_UNSURE;
    return finding_descends_from(finding, older) ? LINK_SAME_BUG : LINK_OTHER_BUG;
}

bool baseline_has(const struct baseline *baseline, const struct finding *finding) {
    enum link link = find_link(baseline, finding);
    return link == LINK_SAME_BUG || link == LINK_UNSURE;
}

char *baseline_caveat(const struct baseline *baseline, const struct finding *finding) {
    enum link link = find_link(baseline, finding);
    if (link == LINK_NONE || link == LINK_SAME_BUG)
        return NULL;
    return g_strdup_printf(
        "the baseline's %016" PRIx64
        " is an older id, which several bugs can share, and %016" PRIx64 " is one of them\n  %s",
        finding->innermost_id, finding->id,
        link == LINK_OTHER_BUG
            ? "the baseline shows another, so this one counts as new; if it is known "
              "too, make the baseline again"
            : "a summary.json alone cannot tell them apart, so it counts as known; "
              "make the baseline again");
}
