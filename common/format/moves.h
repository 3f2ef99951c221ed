// common/format/moves.h: how an exhaustive search steers a run, and what it hears of it.
//
// A *move* is an operation that another thread can tell of. Under POLICY_SCRIPT the running thread
// goes on while it can, and then the first that can; each load sees the newest store. The *script*
// in the plan's shares lists where the run departs from that, by the number of moves made.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/format/plan.h"

enum { MOST_MOVES = 4096, MOST_MOVERS = 32 };

enum cue_kind {
    CUE_WAIT,     // Thread `argument` stays before its move until another has changed that object.
    CUE_SPIN,     // Likewise, since it would only wait in a loop: time may pass, and the rest exit.
    CUE_TAKE,     // The move reads, or is ordered just after, the store that has `argument` newer.
    CUE_PICK,     // It wakes the waiter with that index.
    CUE_SPURIOUS, // It fails or wakes for no reason.
    CUE_RUN,      // Thread `argument` makes the moves from here on.
};

struct cue {
    uint32_t move;
    enum cue_kind kind;
    uint32_t argument;
};

static inline struct plan_share cue_pack(struct cue cue) {
    return (struct plan_share){.thread = (uint64_t)cue.move << 8 | cue.kind, .count = cue.argument};
}

static inline struct cue cue_unpack(struct plan_share share) {
    return (struct cue){(uint32_t)(share.thread >> 8), share.thread & 0xff, (uint32_t)share.count};
}

enum move_kind {
    MOVE_LOAD,
    MOVE_STORE,
    MOVE_UPDATE,
    MOVE_COMPARE,
    MOVE_CALL, // On a lock or its like: it follows the last such call on the object.
    // These have no object.
    MOVE_FENCE,
    MOVE_LOCAL, // A start, an end, a join, or going to sleep and being woken.
    MOVE_KIND_COUNT,
};

enum move_flag {
    MOVE_BLOCKS = 1 << 0,    // The call waits for as long as its object is closed.
    MOVE_ON_CLOSED = 1 << 1, // It found the object so.
    MOVE_GLUED = 1 << 2,     // It follows its thread's last move at once, and so cannot wait.
    MOVE_MAY_BE_SPURIOUS = 1 << 3,
    MOVE_SPURIOUS = 1 << 4,
    MOVE_AFTER_ALL = 1 << 5,   // It ends a long wait, which began when no other thread could move.
    MOVE_CREATES = 1 << 6,     // The next thread.
    MOVE_JOINS_ROUND = 1 << 7, // It reaches a barrier, and never learns whether it was the last.
    MOVE_ENDS_ROUND = 1 << 8,
    // These two are listed, but do not count.
    MOVE_VOID = 1 << 9,     // It was a turn of a loop that waits, and is now a CUE_SPIN.
    MOVE_PENDING = 1 << 10, // The run ended before it.
};

struct move {
    uint64_t point;
    uint64_t newest;   // The value of the newest store, before this move.
    uint64_t seen;     // The value of the store that it read, or came just after.
    uint64_t written;  // If it stored.
    uint64_t expected; // By a compare-and-swap.
    uint16_t object;   // From 1, in the order of first use.
    uint16_t cause;    // 1 + the move of another thread that it had to wait for, or 0.
    uint16_t age;      // As in CUE_TAKE; of a call, as in CUE_PICK.
    uint16_t options;  // How many stores the runtime still knows, or how many waiters there were.
    uint16_t flags;    // enum move_flag
    uint8_t thread, kind;
    uint8_t order, failure_order; // enum abi_order
    uint16_t unused;
};

static inline bool move_is_atomic(const struct move *move) { return move->kind < MOVE_CALL; }

static inline bool move_changes_object(const struct move *move) {
    if (move->kind == MOVE_COMPARE)
        return !(move->flags & MOVE_SPURIOUS) && move->seen == move->expected;
    return move->object && move->kind != MOVE_LOAD;
}

// What a search cannot try in every order: OBSTACLE(ID, what the program does).
#define OBSTACLES(OBSTACLE)                                                                        \
    OBSTACLE(NONE, "")                                                                             \
    OBSTACLE(MOVES, "a run makes more than 4,096 operations that other threads can tell of")       \
    OBSTACLE(THREADS, "a run has more than 32 threads")                                            \
    OBSTACLE(PROCESSES, "it has more than one process")                                            \
    OBSTACLE(SIGNALS, "it uses signals, timers or cancellation")                                   \
    OBSTACLE(UNKNOWN_CODE, "it calls code that was not built with conzz-cc, or inline assembly")   \
    OBSTACLE(ODD_ATOMICS, "it has atomics of mixed sizes or of more than 8 bytes, or was built "   \
                          "with an older conzz-cc")                                                \
    OBSTACLE(PLAIN_LOOP, "a thread loops for long with no atomic operation or lock")               \
    OBSTACLE(TIMED_JOIN, "it asks whether a thread has ended without waiting for it")              \
    OBSTACLE(SCENARIO,                                                                             \
             "its operations are judged by when they overlap, which runs do not tell apart")       \
    OBSTACLE(OUTSIDE, "it waits for something outside itself, or where conzz cannot see")

enum obstacle {
#define OBSTACLE(id, text) OBSTACLE_##id,
    OBSTACLES(OBSTACLE)
#undef OBSTACLE
        OBSTACLE_COUNT
};

// After any ending but the first, the run goes on as under POLICY_RUN_ON and lists no more moves.
enum moves_ending {
    MOVES_WHOLE,
    MOVES_STUCK, // The threads that the script holds back are all that could move.
    MOVES_SPUN,  // The moves of `thread` from `first_void` on were a turn of a loop that waits.
    MOVES_OBSTACLE,
    MOVES_ENDING_COUNT,
};

// Its tail is the moves.
struct trace_moves {
    uint8_t ending;   // enum moves_ending
    uint8_t obstacle; // enum obstacle
    uint16_t thread;
    uint32_t first_void;
};
