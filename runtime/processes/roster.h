// runtime/processes/roster.h: this process's slot in the roster, and the turn among processes.
//
// The holder claims the turn before it writes to the roster. While it has no claim, a process that
// finds it stuck may take the turn and the slot from it.
#pragma once

#include "runtime/base/run.h"

enum bell {
    BELL_NONE,
    BELL_TURN,    // For the thread that `next` names.
    BELL_HEIR,    // The holder has left, and this process is to choose who runs.
    BELL_FOUND,   // To one that knocks: it is to be the first member.
    BELL_REQUEST, // See requests.h.
    BELL_QUIT,
};

// NULL unless the process is a member or knocks.
extern struct roster_member *roster_self;
extern int roster_pid;

static inline struct roster_head *roster_head(void) { return &this_run.channel->state.roster; }
static inline struct roster *roster_body(void) { return &this_run.channel->roster; }
static inline void roster_beat(void) {
    atomic_fetch_add_explicit(&roster_head()->beats, 1, memory_order_relaxed);
}

// Takes a free slot. Returns false if there is none.
bool roster_knock(void);
// Whether the slot is still this process's.
bool roster_has_slot(void);
void roster_expel(struct roster_member *member);

// NULL if the process has no slot.
struct roster_member *roster_find(int pid);
// The member, or else the one that knocks, with the lowest id but for `except`; or NULL.
struct roster_member *roster_eldest(bool is_admitted, const struct roster_member *except);

// Returns false if the turn has been taken from this process. Claims nest.
bool roster_claim(void);
void roster_release(void);

// With a claim: passes the turn and the claim, or frees the turn if `next` is NULL.
void roster_pass(struct roster_member *next, enum bell bell);
// After a bell that brings the turn.
void roster_receive(void);

// For a process that waits for its bell. Takes the turn, with a claim, if it is free or its holder
// is gone or stuck.
bool roster_take_free_turn(void);
bool roster_take_stuck_turn(void);

void roster_ring(struct roster_member *member, enum bell bell);
// Returns BELL_NONE after a nap. The bell stays as it is.
enum bell roster_await_bell(void);

// Waits while a word of the channel has this value, and wakes those that do.
void roster_await(_Atomic uint32_t *word, uint32_t value, uint64_t most_ns);
void roster_wake(_Atomic uint32_t *word);

// Names of things that a process of the run has made or taken, such as a listener or a file's lock.
void roster_add_name(uint64_t name);
bool roster_has_name(uint64_t name);
