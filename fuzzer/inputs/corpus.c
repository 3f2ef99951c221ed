#include "fuzzer/inputs/corpus.h"

#include <string.h>

#include "common/format/limit.h"
#include "fuzzer/inputs/havoc.h"
#include "fuzzer/search/knowledge/bitmap.h"

enum {
    // Inputs may grow to this (as libFuzzer's do), or to twice the largest seed.
    MIN_GROWTH_LIMIT = 4096,
    // Every value is tried in each of an input's first bytes, where formats have their magic
    // numbers and types.
    WALK_SIZE = 64,
    // Entries compared for one choice: enough to favour new ones, without a sort.
    TOURNAMENT = 8,
    // How much less often an entry that reached no new code is chosen. Its novelty was probably its
    // schedule's.
    SCHEDULE_HANDICAP = 16,
    LEAST_ACCESSES = 1 << 14, // What any run costs, in accesses.
};

enum novelty { NOTHING_NEW, NEW_INTERLEAVING, NEW_CODE };

struct entry {
    GBytes *input;
    bool is_essential; // A seed, or one that reached new code.
    uint64_t uses;
    uint64_t accesses; // Of the run that added it, if that counted them.
    uint32_t walked;   // Steps of the walk taken.
};

struct corpus {
    struct rng rng;
    const GPtrArray *tokens;
    GPtrArray *entries;
    GHashTable *by_input;
    GQueue untried; // Of GBytes.
    size_t bytes, max_input_size;
    uint8_t seen[BITMAP_SIZE]; // For an edge, one bit for each range of hit counts.
};

static void entry_free(void *pointer) {
    struct entry *entry = pointer;
    g_bytes_unref(entry->input);
    g_free(entry);
}

static void add_entry(struct corpus *corpus, GBytes *input, bool is_essential, uint64_t accesses) {
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){
        .input = g_bytes_ref(input), .is_essential = is_essential, .accesses = accesses};
    g_ptr_array_add(corpus->entries, entry);
    g_hash_table_insert(corpus->by_input, input, entry);
    corpus->bytes += g_bytes_get_size(input);
}

struct corpus *corpus_new(const GPtrArray *seeds, const GPtrArray *tokens, uint64_t seed) {
    struct corpus *corpus = g_new0(struct corpus, 1);
    corpus->rng.state = seed;
    corpus->tokens = tokens;
    corpus->entries = g_ptr_array_new_with_free_func(entry_free);
    corpus->by_input = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    corpus->max_input_size = MIN_GROWTH_LIMIT;
    for (unsigned i = 0; i < seeds->len; i++) {
        GBytes *input = seeds->pdata[i];
        add_entry(corpus, input, true, 0);
        g_queue_push_tail(&corpus->untried, g_bytes_ref(input));
        corpus->max_input_size = MAX(corpus->max_input_size, 2 * g_bytes_get_size(input));
    }
    corpus->bytes = 0; // The seeds are in memory anyway.
    return corpus;
}

void corpus_free(struct corpus *corpus) {
    g_queue_clear_full(&corpus->untried, (GDestroyNotify)g_bytes_unref);
    g_hash_table_unref(corpus->by_input);
    g_ptr_array_unref(corpus->entries);
    g_free(corpus);
}

void corpus_offer(struct corpus *corpus, GBytes *input) {
    if (!g_hash_table_contains(corpus->by_input, input))
        g_queue_push_tail(&corpus->untried, g_bytes_ref(input));
}

static struct entry *any_entry(struct corpus *corpus) {
    return corpus->entries->pdata[rng_below(&corpus->rng, corpus->entries->len)];
}

static uint64_t wear(const struct entry *entry) {
    uint64_t uses = entry->is_essential ? entry->uses : (entry->uses + 1) * SCHEDULE_HANDICAP;
    return uses * (1 + entry->accesses / LEAST_ACCESSES);
}

// The least used of a few, so that a new entry gets most runs until it has caught up.
static struct entry *choose_entry(struct corpus *corpus) {
    struct entry *best = any_entry(corpus);
    for (int round = 1; round < TOURNAMENT; round++) {
        struct entry *rival = any_entry(corpus);
        if (wear(rival) < wear(best))
            best = rival;
    }
    best->uses++;
    return best;
}

// The next single-byte change of the entry, or NULL when all have been made.
static GBytes *walk_bytes(struct entry *entry) {
    size_t size = g_bytes_get_size(entry->input), position = entry->walked / UINT8_MAX;
    if (!entry->is_essential || position >= MIN(size, WALK_SIZE))
        return NULL;
    uint8_t *bytes = g_memdup2(g_bytes_get_data(entry->input, NULL), size);
    bytes[position] ^= (uint8_t)(1 + entry->walked++ % UINT8_MAX);
    return g_bytes_new_take(bytes, size);
}

GBytes *corpus_next_untried(struct corpus *corpus) { return g_queue_pop_head(&corpus->untried); }

GBytes *corpus_next(struct corpus *corpus, bool may_mutate) {
    if (corpus->untried.length)
        return corpus_next_untried(corpus);
    struct entry *entry = choose_entry(corpus);
    if (!may_mutate || rng_one_in(&corpus->rng, CORPUS_UNCHANGED_ONE_IN))
        return g_bytes_ref(entry->input);
    GBytes *walked = rng_one_in(&corpus->rng, 2) ? walk_bytes(entry) : NULL;
    if (walked)
        return walked;
    struct havoc havoc = {&corpus->rng, corpus->tokens, any_entry(corpus)->input,
                          corpus->max_input_size};
    return havoc_mutate(&havoc, entry->input);
}

static enum novelty absorb_coverage(struct corpus *corpus, const struct run *run) {
    bool has_news = bitmap_absorb(corpus->seen, run->bitmap, BITMAP_EDGES_START);
    if (run->edge_counts && bitmap_absorb_counts(corpus->seen + BITMAP_EDGES_START,
                                                 run->edge_counts, BITMAP_EDGES_SIZE))
        return NEW_CODE;
    return has_news ? NEW_INTERLEAVING : NOTHING_NEW;
}

static bool has_room(const struct corpus *corpus, size_t size) {
    return corpus->entries->len < CORPUS_MAX_ENTRIES && corpus->bytes + size <= CORPUS_MAX_BYTES;
}

static void make_room(struct corpus *corpus, size_t size) {
    for (unsigned i = corpus->entries->len; i-- > 0 && !has_room(corpus, size);) {
        struct entry *entry = corpus->entries->pdata[i];
        if (entry->is_essential)
            continue;
        corpus->bytes -= g_bytes_get_size(entry->input);
        g_hash_table_remove(corpus->by_input, entry->input);
        g_ptr_array_remove_index_fast(corpus->entries, i);
    }
}

bool corpus_observe(struct corpus *corpus, GBytes *input, const struct run *run) {
    enum novelty novelty = absorb_coverage(corpus, run);
    if (novelty == NOTHING_NEW)
        return false;
    struct entry *known = g_hash_table_lookup(corpus->by_input, input);
    if (known && (known->is_essential || novelty != NEW_CODE))
        return false;
    if (known)
        return known->is_essential = true;
    if (novelty == NEW_CODE)
        make_room(corpus, g_bytes_get_size(input));
    if (!has_room(corpus, g_bytes_get_size(input))) {
        limit_count(LIMIT_CORPUS, novelty == NEW_CODE);
        return false;
    }
    add_entry(corpus, input, novelty == NEW_CODE, run->accesses);
    return novelty == NEW_CODE;
}

GPtrArray *corpus_list(const struct corpus *corpus) {
    GPtrArray *inputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (unsigned i = 0; i < corpus->entries->len; i++) {
        const struct entry *entry = corpus->entries->pdata[i];
        if (entry->is_essential)
            g_ptr_array_add(inputs, g_bytes_ref(entry->input));
    }
    for (const GList *link = corpus->untried.head; link; link = link->next)
        if (!g_hash_table_contains(corpus->by_input, link->data))
            g_ptr_array_add(inputs, g_bytes_ref(link->data));
    return inputs;
}
