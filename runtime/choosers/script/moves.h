// runtime/choosers/script/moves.h: lists the moves of a run (common/format/moves.h).
#pragma once

#include "common/format/moves.h"
#include "runtime/core/task.h"

enum { REMEMBERED_TURNS = 6 }; // Loops that nest within one that waits.

// A thread, as an exhaustive search sees it. Moves are counted from 1 here, so that 0 is none.
struct mover {
    struct task *task;
    uint8_t index;
    uint16_t last_move;
    uint16_t cause; // Of its next move.

    // Of the operation for which it was last given the turn.
    bool is_picked, was_blocked, was_woken, blocks;
    bool wakes_spuriously, ends_long_wait;

    // It stays until `awaited` has had more than `awaited_writes`.
    uint16_t awaited, awaited_writes;
    uint16_t waits_since; // The count of moves then, from 1.
    bool only_spins;

    // For spins.c.
    uint16_t quiet_from; // It has changed nothing since this many moves had been made.
    uint16_t void_from;  // Its moves from this one on have left it as it was.
    bool has_spun;
    unsigned idle_turns, probes_left, next_turn;
    int32_t fuel; // Its own, while it is probed.
    struct turn {
        uint64_t state;
        uint32_t position;
        uint16_t moves, locks;
    } turns[REMEMBERED_TURNS];
};

struct task_script {
    struct mover *mover;
};
DEFINE_TASK_PART(script)

extern struct moves {
    bool is_listing;
    bool has_late_store;
    uint16_t count, mover_count;
    struct move *items;
    struct mover *movers[MOST_MOVERS];
} moves;

static inline struct mover *mover_of(const struct task *task) { return task_script(task)->mover; }

void moves_begin(void);
void moves_add_mover(struct task *task);

// The number of an atomic or of another object, and how often moves have changed it.
uint16_t moves_atomic(uintptr_t address);
uint16_t moves_object(uintptr_t key);
uint16_t moves_writes(uint16_t object);

// Lists a move of `self`, which is to have its `kind` and `object`. Returns NULL if the list is
// closed.
struct move *moves_add(const struct task *self, struct move move);

// For what the models do besides their operation: the thread gives up the lock `object`, and its
// last move has these enum move_flag too.
void moves_add_unlock(const struct task *self, const void *object);
void moves_flag_last(unsigned flags);

// Takes back all moves from number `first` on, and lists that one as void.
void moves_retract(uint16_t first);

// Lists a move that was never made.
void moves_add_pending(struct move move);

// Closes the list, and gives the rest of the run to the chooser that there was before. Later calls
// do nothing.
void moves_end(struct trace_moves ending);
void moves_give_up(enum obstacle obstacle);
