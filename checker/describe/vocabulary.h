// checker/describe/vocabulary.h: the words that a program can print without computing them.
#pragma once

#include "common/execution/executor.h"

// A set of hashes of words, with direct keys: those in the constant data of the target's files and
// of the programs that `run` started, or anywhere in one that is a script.
GHashTable *vocabulary_read(const struct target *target, const struct run *run);

// Moves `*text` past its next word, and returns the word's hash; 0 at `end`. A word is a C
// identifier.
uint64_t vocabulary_next_word(const char **text, const char *end);
