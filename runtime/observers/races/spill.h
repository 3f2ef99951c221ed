// runtime/observers/races/spill.h: the history of words whose own two cells are not enough.
//
// Such a word has a set of a few more cells, which every access looks at. What that cannot hold
// goes to a crowd, which only an access that could race with it looks at. Both come out of a
// budget. A word remembers what sort of history it has lost, so that LIMIT_HISTORY counts only
// when an access could have raced with that.
#pragma once

#include <stddef.h>

#include "runtime/observers/bugs/access.h"
#include "runtime/observers/races/shadow_cell.h"

// Valid while the word has CELL_SPILLED.
struct spill {
    uint32_t set;              // Counts from 1; 0 if it has none.
    uint32_t crowd_sorts : 4;  // Of accesses in the crowd.
    uint32_t lost_sorts : 4;   // Of those that were dropped.
    uint32_t lost_thread : 24; // Whose those were, if they were one thread's.
};

struct spill_cells {
    uint64_t *cells; // Some are empty.
    size_t count;
};

// Of a word with CELL_SPILLED.
struct spill *spill_of(uintptr_t word);

// For a word that is about to get CELL_SPILLED.
struct spill *spill_begin(uintptr_t word);

// Keeps a cell that has left its word.
void spill_add(struct spill *spill, uintptr_t word, uint64_t cell);

// NULL if another word has taken it.
struct spill_set *spill_set_of(const struct spill *spill);

struct spill_cells spill_crowd(const struct spill *spill);

// Whether `access` has to look at the crowd. Counts the limit if it could race with what is lost.
bool spill_concerns(struct spill *spill, const struct access *access);

// Some of the crowd's cells may have been emptied.
void spill_recount(struct spill *spill);
