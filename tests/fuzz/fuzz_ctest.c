// Any bytes as CTest's list of tests. What it yields must survive being stored.
#include <assert.h>

#include "common/format/target_codec.h"
#include "common/suite/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) targets =
        suite_parse_ctest((const char *)bytes, size, "/build", NULL, &error);
    assert(!targets != !error);
    for (guint i = 0; targets && i < targets->len; i++) {
        json_auto_t *json = target_to_json(targets->pdata[i]);
        struct target *stored = target_from_json(json, NULL);
        assert(stored);
        g_strfreev(target_environment(stored));
        target_free(stored);
    }
    return 0;
}
