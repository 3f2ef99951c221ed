// Any bytes as a witness; if they are JSON, also with their checksum mended.
#include <assert.h>

#include "common/base/json_fields.h"
#include "common/format/hash.h"
#include "common/format/witness.h"

static void parse(const char *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    struct witness *witness = witness_parse(bytes, size, "witness", &error);
    assert(!witness != !error);
    assert(!witness || (witness->target->argv[0] && witness->plan.policy < POLICY_COUNT));
    witness_free(witness);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    parse((const char *)bytes, size);
    json_auto_t *json = json_loadb((const char *)bytes, size, 0, NULL);
    if (!json_is_object(json))
        return 0;
    json_object_del(json, "checksum");
    g_autofree char *values = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
    json_object_set_new(json, "checksum", json_from_key(hash_text(values)));
    g_autofree char *mended = json_dumps(json, JSON_COMPACT);
    parse(mended, strlen(mended));
    return 0;
}
