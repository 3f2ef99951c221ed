// fuzzer/campaign/state.h: what the search of one test keeps in the output folder.
//
//     state/TEST/search-KEY-WORKER    search_export(); KEY hashes the build and the options
//     state/TEST/walk-KEY-K-of-N      exhaustive_export()
//     state/TEST/inputs/HASH          an input that reached new code
//
// Resuming and sharing are the same thing: reading the files that someone else wrote.
#pragma once

#include "fuzzer/campaign/campaign.h"
#include "fuzzer/inputs/corpus.h"
#include "fuzzer/search/search.h"

#define STATE_SEARCH_PREFIX "search-"
#define STATE_WALK_PREFIX "walk-"
#define STATE_INPUTS "inputs"

enum { MAX_STATE_SIZE = 1 << 30 }; // Twice what one search may hold in memory.

struct state;

// Names a test's folders. The caller frees it.
char *state_test_key(const char *test_name);

// Sets the pairs and the candidates in a test's entry; the best of those are listed `in_full`.
void state_describe(const struct search *search, bool in_full, json_t *entry);

// `corpus` may be NULL. Reads nothing yet.
struct state *state_new(const struct campaign *campaign, const struct target *target,
                        unsigned worker, struct search *search, struct corpus *corpus);
void state_free(struct state *state);

// campaign_search_key(), as it was when the search began.
uint64_t state_key(const struct state *state);

// Reads all that this folder holds for the test. What was learnt of another build, or is damaged,
// is removed; the result then says so, and is otherwise NULL.
const char *state_resume(struct state *state);

// For a test that turns out to be a harness. Reads the inputs that this folder holds.
void state_take_corpus(struct state *state, struct corpus *corpus);

// Reads what a few other workers and shards have saved since the last time.
void state_exchange(struct state *state);

bool state_save_search(struct state *state, GError **error);
bool state_save_input(struct state *state, GBytes *input, GError **error);

// How far one share of an exhaustive search has come. The first returns NULL if that is not stored.
GBytes *state_read_walk(const struct state *state, struct share share);
bool state_save_walk(const struct state *state, struct share share, GBytes *walk, GError **error);
