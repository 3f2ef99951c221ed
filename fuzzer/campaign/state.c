#include "fuzzer/campaign/state.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/format/hash.h"
#include "common/format/limit.h"
#include "common/format/rng.h"
#include "fuzzer/inputs/seeds.h"
#include "fuzzer/output/folder.h"

// Each state holds all that its writer has read, so news spreads to N workers in about log N
// rounds while a round costs each of them the same, whatever N is.
enum { STATES_IN_AN_EXCHANGE = 3, PEERS_IN_AN_EXCHANGE = 3, NEW_PEERS_IN_AN_EXCHANGE = 8 };

enum { LISTED_CANDIDATES = 20 }; // For a reader of summary.json; the rest are counted.

struct state {
    struct search *search;
    struct corpus *corpus;
    uint64_t key;
    char *peers;            // The folder of other shards, or NULL.
    GPtrArray *known_peers; // Their folders for this test, as far as we have met them.
    char *test_key;
    char *directory;
    char *prefix; // Of the names of the searches that fit this one.
    char *own_path;
    GHashTable *read_times;  // Of each search that has been merged, by path.
    GHashTable *input_names; // Those that have been read or written.
    size_t input_bytes;
    struct rng rng;
};

char *state_test_key(const char *test_name) {
    return g_strdup_printf("%016" PRIx64, hash_text(test_name));
}

void state_describe(const struct search *search, bool in_full, json_t *entry) {
    struct search_progress progress = search_progress(search);
    json_object_set_new(entry, "pairs", json_integer((json_int_t)progress.pairs));
    json_object_set_new(entry, "unproven_candidates",
                        json_integer((json_int_t)progress.candidates));
    if (in_full) {
        json_object_set_new(entry, "candidates", json_array());
        search_list_candidates(search, LISTED_CANDIDATES, json_object_get(entry, "candidates"));
    }
}

struct state *state_new(const struct campaign *campaign, const struct target *target,
                        unsigned worker, struct search *search, struct corpus *corpus) {
    g_autofree char *name = test_name(target);
    uint64_t key = campaign_search_key(campaign, target);
    struct state *state = g_new(struct state, 1);
    *state = (struct state){
        .search = search,
        .corpus = corpus,
        .key = key,
        .known_peers = g_ptr_array_new_with_free_func(g_free),
        .test_key = state_test_key(name),
        .prefix = g_strdup_printf(STATE_SEARCH_PREFIX "%016" PRIx64 "-", key),
        .read_times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .input_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .rng = {g_random_int()},
    };
    const struct options *options = campaign->options;
    if (options->peers && (options->shards == 1 || campaign->seeds.count > 1))
        state->peers = g_canonicalize_filename(options->peers, NULL);
    state->directory = g_build_filename(campaign->directory, FOLDER_STATE, state->test_key, NULL);
    state->own_path = g_strdup_printf("%s/%s%u", state->directory, state->prefix, worker + 1);
    return state;
}

void state_free(struct state *state) {
    g_free(state->peers);
    g_ptr_array_unref(state->known_peers);
    g_free(state->test_key);
    g_free(state->directory);
    g_free(state->prefix);
    g_free(state->own_path);
    g_hash_table_unref(state->read_times);
    g_hash_table_unref(state->input_names);
    g_free(state);
}

uint64_t state_key(const struct state *state) { return state->key; }

static const char *base_name(const char *path) { return strrchr(path, '/') + 1; }

static bool fits(const struct state *state, const char *path) {
    return g_str_has_prefix(base_name(path), state->prefix);
}

// Returns false if it is as it was at the last call.
static bool has_changed(struct state *state, const char *path) {
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    void *time = GSIZE_TO_POINTER(file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec);
    if (g_hash_table_lookup(state->read_times, path) == time)
        return false;
    g_hash_table_insert(state->read_times, g_strdup(path), time);
    return true;
}

static bool merge_search(struct state *state, const char *path) {
    g_autoptr(GError) ignored = NULL;
    g_autoptr(GBytes) bytes = file_read(path, MAX_STATE_SIZE, &ignored);
    return bytes && search_merge(state->search, bytes, &ignored);
}

static bool has_room_for_inputs(const struct state *state) {
    return g_hash_table_size(state->input_names) < CORPUS_MAX_ENTRIES &&
           state->input_bytes < CORPUS_MAX_BYTES;
}

static void read_inputs(struct state *state, const char *test_directory) {
    if (!state->corpus)
        return;
    g_autofree char *directory = g_build_filename(test_directory, STATE_INPUTS, NULL);
    g_autoptr(GPtrArray) paths = directory_paths(directory);
    for (unsigned i = 0; i < paths->len && has_room_for_inputs(state); i++) {
        if (!g_hash_table_add(state->input_names, g_strdup(base_name(paths->pdata[i]))))
            continue;
        g_autoptr(GError) ignored = NULL;
        g_autoptr(GBytes) input = file_read(paths->pdata[i], 2 * (size_t)MAX_SEED_SIZE, &ignored);
        if (!input)
            continue;
        state->input_bytes += g_bytes_get_size(input);
        corpus_offer(state->corpus, input);
    }
}

const char *state_resume(struct state *state) {
    const char *notice = NULL;
    g_autoptr(GPtrArray) paths = directory_paths(state->directory);
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i], *name = base_name(path);
        if (g_str_has_prefix(name, STATE_SEARCH_PREFIX) && !g_str_has_prefix(name, state->prefix)) {
            notice = "the program or the search options have changed, so the search starts afresh";
            unlink(path);
        } else if (g_str_has_prefix(name, STATE_WALK_PREFIX) &&
                   !strstr(name, state->prefix + strlen(STATE_SEARCH_PREFIX))) {
            unlink(path);
        } else if (fits(state, path) && has_changed(state, path) && !merge_search(state, path)) {
            notice = "a saved search is damaged or of another version, so it starts afresh";
            unlink(path);
        }
    }
    read_inputs(state, state->directory);
    return notice;
}

void state_take_corpus(struct state *state, struct corpus *corpus) {
    state->corpus = corpus;
    read_inputs(state, state->directory);
}

// Removes and returns one of `paths` at random, or NULL.
static char *draw(struct state *state, GPtrArray *paths) {
    return paths->len ? g_ptr_array_steal_index_fast(paths, rng_below(&state->rng, paths->len))
                      : NULL;
}

static void exchange_with(struct state *state, const char *directory, unsigned limit) {
    g_autoptr(GPtrArray) paths = directory_paths(directory);
    for (char *path; limit > 0 && (path = draw(state, paths)); g_free(path))
        if (fits(state, path) && strcmp(path, state->own_path) != 0 && has_changed(state, path) &&
            merge_search(state, path))
            limit--;
    read_inputs(state, directory);
}

static void find_new_peers(struct state *state) {
    g_autoptr(GPtrArray) folders = directory_paths(state->peers);
    for (int met = 0; met < NEW_PEERS_IN_AN_EXCHANGE && folders->len;) {
        g_autofree char *folder = draw(state, folders);
        g_autofree char *directory = g_build_filename(folder, FOLDER_STATE, state->test_key, NULL);
        if (g_str_has_suffix(folder, ".log") || strcmp(directory, state->directory) == 0 ||
            g_ptr_array_find_with_equal_func(state->known_peers, directory, g_str_equal, NULL))
            continue;
        met++;
        if (g_file_test(directory, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(state->known_peers, g_steal_pointer(&directory));
    }
}

void state_exchange(struct state *state) {
    exchange_with(state, state->directory, STATES_IN_AN_EXCHANGE);
    if (!state->peers)
        return;
    find_new_peers(state);
    unsigned count = state->known_peers->len, first = rng_below(&state->rng, count);
    for (unsigned i = 0; i < MIN(count, PEERS_IN_AN_EXCHANGE); i++)
        exchange_with(state, state->known_peers->pdata[(first + i) % count], 1);
}

bool state_save_search(struct state *state, GError **error) {
    g_autoptr(GBytes) bytes = search_export(state->search);
    return folder_make(state->directory, error) && file_write_bytes(state->own_path, bytes, error);
}

static char *walk_path(const struct state *state, struct share share) {
    return g_strdup_printf("%s/" STATE_WALK_PREFIX "%016" PRIx64 "-%u-of-%u", state->directory,
                           state->key, share.index + 1, share.count);
}

GBytes *state_read_walk(const struct state *state, struct share share) {
    g_autofree char *path = walk_path(state, share);
    g_autoptr(GError) ignored = NULL;
    return file_read(path, MAX_STATE_SIZE, &ignored);
}

bool state_save_walk(const struct state *state, struct share share, GBytes *walk, GError **error) {
    g_autofree char *path = walk_path(state, share);
    return folder_make(state->directory, error) && file_write_bytes(path, walk, error);
}

bool state_save_input(struct state *state, GBytes *input, GError **error) {
    size_t size = 0;
    const void *bytes = g_bytes_get_data(input, &size);
    g_autofree char *name = g_strdup_printf("%016" PRIx64, hash_bytes(bytes, size));
    limit_count(LIMIT_CORPUS, !has_room_for_inputs(state));
    if (!has_room_for_inputs(state) || !g_hash_table_add(state->input_names, g_strdup(name)))
        return true;
    state->input_bytes += size;
    g_autofree char *directory = g_build_filename(state->directory, STATE_INPUTS, NULL);
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return folder_make(directory, error) && file_write(path, bytes, size, error);
}
