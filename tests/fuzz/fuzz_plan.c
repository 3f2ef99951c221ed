// Any bytes as a queue entry, and as a plan behind a valid checksum.
#include <assert.h>

#include "common/format/hash.h"
#include "common/format/plan_codec.h"

static void unpack_and_repack(GBytes *entry) {
    struct plan plan, parsed;
    bool intact;
    g_autoptr(GBytes) input = plan_unpack(entry, &plan, &intact);
    json_auto_t *json = plan_to_json(&plan);
    assert(plan_from_json(json, &parsed, NULL));
    g_autoptr(GBytes) repacked = plan_pack(&parsed, input);
    assert(g_bytes_equal(intact ? repacked : input, entry));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(GBytes) raw = g_bytes_new(bytes, size);
    unpack_and_repack(raw);

    struct {
        uint32_t size;
        char magic[4];
        uint64_t checksum;
    } end = {(uint32_t)size, {'c', 'z', 'z', 1}, hash_bytes(bytes, size)};
    GByteArray *entry = g_byte_array_append(g_byte_array_new(), bytes, (guint)size);
    g_autoptr(GBytes) sealed =
        g_byte_array_free_to_bytes(g_byte_array_append(entry, (uint8_t *)&end, sizeof end));
    unpack_and_repack(sealed);
    return 0;
}
