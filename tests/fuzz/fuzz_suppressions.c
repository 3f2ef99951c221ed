// Any bytes as a suppression file, as TSAN_OPTIONS, and as a pattern.
#include <assert.h>

#include "checker/store/suppressions.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    struct suppressions *suppressions = suppressions_new();
    bool is_added = suppressions_add_text(suppressions, (const char *)bytes, size, "list", &error);
    assert(is_added == !error);
    json_auto_t *unused = json_array();
    suppressions_list_unused(suppressions, unused);
    suppressions_free(suppressions);

    g_autofree char *text = g_strndup((const char *)bytes, size);
    g_free(suppressions_file_of_options(text));
    suppression_pattern_matches(text, "queue::push(int)");
    return 0;
}
