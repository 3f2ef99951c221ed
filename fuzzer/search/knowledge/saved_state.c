#include "fuzzer/search/knowledge/saved_state.h"

#include "common/format/hash.h"

#define MAGIC 0x686372737a7a6e63ULL // "cnzzsrch"
#define SCATTERING_PRIME 2654435761ULL
enum { FORMAT = 1, MOST_THINNING = 31 };

// The file is 64-bit words: this header, each list's keys, and a hash of all that.
enum list { LIST_PAIRS, LIST_SUCCESSIONS, LIST_RACY_SITES, LIST_ORDERED_SITES, LIST_COUNT };

struct header {
    uint64_t magic, format;
    uint64_t pair_thinning;
    uint64_t lengths[LIST_COUNT];
};

static void append_keys(GByteArray *bytes, const struct key_set *set) {
    for (uint32_t slot = 0; slot < set->capacity; slot++)
        if (set->keys[slot])
            g_byte_array_append(bytes, (const uint8_t *)&set->keys[slot], sizeof *set->keys);
}

static void append_sites(GByteArray *bytes, const GArray *sites) {
    g_byte_array_append(bytes, (const uint8_t *)sites->data,
                        sites->len * (unsigned)sizeof(uint64_t));
}

GBytes *saved_state_write(const struct knowledge *knowledge) {
    struct header header = {.magic = MAGIC,
                            .format = FORMAT,
                            .pair_thinning = knowledge->pair_thinning,
                            .lengths = {knowledge->pairs.count, knowledge->successions.count,
                                        knowledge->racy_sites->len, knowledge->ordered_sites->len}};
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const uint8_t *)&header, sizeof header);
    append_keys(bytes, &knowledge->pairs);
    append_keys(bytes, &knowledge->successions);
    append_sites(bytes, knowledge->racy_sites);
    append_sites(bytes, knowledge->ordered_sites);
    uint64_t hash = hash_bytes(bytes->data, bytes->len);
    g_byte_array_append(bytes, (const uint8_t *)&hash, sizeof hash);
    return g_byte_array_free_to_bytes(bytes);
}

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static bool is_whole(const struct header *header, const uint8_t *bytes, size_t size) {
    size_t hashed = size - sizeof(uint64_t);
    uint64_t keys = 0;
    for (unsigned list = 0; list < LIST_COUNT; list++)
        keys += MIN(header->lengths[list], size);
    return sizeof *header + keys * sizeof(uint64_t) == hashed &&
           header->pair_thinning <= MOST_THINNING &&
           word_at(bytes + hashed) == hash_bytes(bytes, hashed);
}

bool saved_state_read(struct knowledge *knowledge, GBytes *state, GError **error) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(state, &size);
    struct header header = {0};
    if (size >= sizeof header + sizeof(uint64_t))
        memcpy(&header, bytes, sizeof header);
    if (header.magic == MAGIC && header.format > FORMAT)
        return error_set(error,
                         "the search state is from a later conzz\n  upgrade conzz to read it");
    if (header.magic != MAGIC || !is_whole(&header, bytes, size))
        return error_set(error,
                         "the search state is damaged\n  delete it; findings are kept apart");

    knowledge_thin_pairs(knowledge, (unsigned)header.pair_thinning);
    const uint8_t *next = bytes + sizeof header;
    for (enum list list = 0; list < LIST_COUNT; list++) {
        uint64_t length = header.lengths[list];
        for (uint64_t i = 0; i < length; i++) {
            // In the order of one table's slots, keys would pile up at the start of another.
            uint64_t index = list <= LIST_SUCCESSIONS ? i * SCATTERING_PRIME % length : i;
            uint64_t key = word_at(next + index * sizeof key);
            if (list == LIST_PAIRS)
                knowledge_add_pair(knowledge, key);
            else if (list == LIST_SUCCESSIONS)
                knowledge_add_succession(knowledge, key);
            else
                knowledge_add_site(knowledge, key, list == LIST_RACY_SITES);
        }
        next += length * sizeof(uint64_t);
    }
    return true;
}
