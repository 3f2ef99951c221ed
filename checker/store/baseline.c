#include "checker/store/baseline.h"

#include "common/error.h"

json_t *baseline_load(const char *path, GError **error) {
    g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(path, "summary.json", NULL)
                                : g_strdup(path);
    g_autoptr(json_t) summary = json_file_read(file, error);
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
    json_t *ids = json_object();
    FOR_EACH (finding, findings) {
        json_object_set_new(ids, field_text(finding, "id"), json_true());
    }
    return ids;
}

bool baseline_has(const json_t *baseline, const json_t *finding) {
    return json_object_get(baseline, field_text(finding, "id")) != NULL;
}
