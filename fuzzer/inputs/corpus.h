// fuzzer/inputs/corpus.h: the inputs worth mutating, kept by what they added to the bitmap.
//
// Its choices depend on its seed and on what it has observed, and on nothing else. It is bounded
// in entries and in bytes.
#pragma once

#include "common/execution/executor.h"

// A race needs many schedules of one input, so a good part of the runs take an input as it is.
enum { CORPUS_UNCHANGED_ONE_IN = 4 };

// Each test of each worker has a corpus in memory, and AFL++ starts by running all of it.
enum { CORPUS_MAX_ENTRIES = 2048, CORPUS_MAX_BYTES = 64 << 20 };

struct corpus;

// `seeds` (never empty) and `tokens` hold GBytes, and the second outlives the corpus.
struct corpus *corpus_new(const GPtrArray *seeds, const GPtrArray *tokens, uint64_t seed);
void corpus_free(struct corpus *corpus);

// Adds an input from elsewhere, to be run once as it is and kept if it shows something new.
void corpus_offer(struct corpus *corpus, GBytes *input);

// The next input to run: each seed and offer once, and then mostly mutants. Without `may_mutate`,
// always an input as it is.
GBytes *corpus_next(struct corpus *corpus, bool may_mutate);

// Only the first of those; NULL once each has been run.
GBytes *corpus_next_untried(struct corpus *corpus);

// Returns true if the input reached new code, or took an edge a new number of times, which makes it
// worth storing.
bool corpus_observe(struct corpus *corpus, GBytes *input, const struct run *run);

// The seeds, the offers and the inputs that reached new code, as GBytes.
GPtrArray *corpus_list(const struct corpus *corpus);
