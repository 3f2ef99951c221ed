// common/format/roster.h: how the processes of a run share one turn (runtime/processes/).
//
// It lies in the channel. Only the process that holds the turn writes to it, but for the atomics.
#pragma once

#include "common/format/trace.h"

#include <stdbool.h>
#include <stdint.h>

// Set for a --client and all that it starts.
#define CLIENT_VARIABLE "CONZZ_CLIENT"

enum {
    ROSTER_MEMBERS = 64,
    ROSTER_THREADS = 1024,
    ROSTER_LIVELY = 16,
    ROSTER_NAMES = 64,
    ROSTER_WORDS = 1 << 15,
    ROSTER_PLACES = 1 << 12,
};

// An instrumented process that shares the turn, or knocks to.
struct roster_member {
    _Atomic int32_t pid;   // 0 in a free slot.
    _Atomic uint32_t bell; // enum bell; a futex.
    _Atomic uint32_t is_admitted;
};

// What the executor clears before each run.
struct roster_head {
    _Atomic uint32_t turn;   // 0, or the holder's slot plus one, and perhaps TURN_BUSY.
    _Atomic uint32_t beats;  // The holder's signs of life.
    _Atomic uint32_t knocks; // A futex, as are the next two.
    _Atomic uint32_t is_answered;
    _Atomic int32_t client; // The process from which all of the client descends.
    int32_t server;         // The same for the target.
    int32_t first;          // The run's first process, if that is instrumented.
    uint32_t epoch;         // Not 0 once there has been a member.
    uint32_t thread_count, most_threads, place_count;
    _Atomic uint32_t programs_spawned; // By members, or in their place.
    uint32_t effects;                // Counts what one process has done that another could notice.
    bool has_state;                  // `carried` holds this run's.
    bool is_calm, has_met_strangers; // See runtime/processes/strangers.h.
    uint64_t strangers;              // Hashes them, as they were last seen.
    uint64_t restless_until;         // In real time: the kernel has something on its way.
    uint64_t client_end_ns;
    uint64_t steps; // Of all members, when the threads were last written.
    int32_t lively[ROSTER_LIVELY];
    _Atomic uint32_t names[ROSTER_NAMES];
    struct roster_member members[ROSTER_MEMBERS];
};

// A byte of shared memory, as every process can name it. All zero for any other.
struct shared_address {
    uint64_t object, offset;
};

// A thread as the schedulers of the other processes see it.
struct roster_thread {
    uint64_t key, kind, site, context, point, blocker, last_ran_step;
    uint64_t object, size, deadline_ns;
    struct shared_address shared_object, shared_address, awaited;
    int32_t pid, tid;
    uint32_t label, steps, wait_flags;
    uint8_t state, operation, site_flags;
    bool is_atomic, is_write, is_watched, is_at_entry;
    bool has_wait, has_descriptors, can_tell, woke_spuriously, timed_out, is_woken;
    bool is_polling, has_long_turns, only_spins;
    char call[32];
    uint8_t carried[64];
};

// Where the last thread of a process stood when that left.
struct roster_departure {
    uint64_t key, point;
    uint32_t label, visit, ordinal;
    int32_t tid;
};

// One access to a word of shared memory.
struct roster_access {
    uint64_t thread;
    uint32_t step, run_step, effects, locks;
    int32_t pid;
    uint16_t place; // Index in `places`.
    uint8_t bytes;
    bool is_atomic;
};

struct roster {
    uint32_t epochs;
    uint64_t next; // The thread that the turn is for.
    struct roster_departure departure;
    uint64_t timers_ns[ROSTER_MEMBERS];
    uint8_t carried[8192];
    struct roster_thread threads[ROSTER_THREADS];

    struct roster_request {
        uint64_t thread;
        uint32_t kind, size;
        _Alignas(8) uint8_t bytes[1 << 16]; // The question, and then the answer.
    } request;

    struct roster_word {
        uint64_t tag; // Hashes the word and the epoch.
        struct roster_access write, reads[2];
    } words[ROSTER_WORDS];
    struct roster_place {
        struct trace_access access;
        char file[256];
    } places[ROSTER_PLACES];
};
