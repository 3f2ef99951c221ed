// runtime/thread.h: a thread of the target, and the way into and out of the runtime.
//
// Invariant: at most one thread holds the turn, and only that thread is ever between
// runtime_enter() and runtime_leave() without being parked. So runtime state needs no lock.
// Nothing in the runtime uses stdio, because a parked thread may hold its locks.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "common/format/abi.h"
#include "common/format/trace.h"
#include "runtime/base/table.h"
#include "runtime/check/vector_clock.h"

#define POSITION_ARMED ABI_ARMED // The function has promoted sites or breakpoints.
#define POSITION_MASK 0x3fffffffU

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline)) // Keeps a rarer path out of a hot caller.
#define FLATTENED __attribute__((flatten))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum thread_state {
    THREAD_READY,   // Holds the turn, or could take it.
    THREAD_BLOCKED, // In `wait`.
    THREAD_HELD,    // Could run, but is parked at a breakpoint.
    THREAD_LOOSE,   // Runs or blocks where we cannot see; the watchdog took the turn from it.
    THREAD_ENDED,
};

// Work that a thread does when it next leaves an interposer, or is woken from a wait.
enum thread_errand {
    ERRAND_SIGNAL = 1, // signals_deliver()
    ERRAND_CANCEL = 2,
};

enum { NEAR_POINTS = 32 };

// If each step looked at all of a crowd of threads, a run's time would grow with the square of
// their number. Where a step passes some over, that counts as LIMIT_CROWDS.
enum {
    CROWD_THREADS = 256,        // Looking at these costs about as much as a few hand-overs.
    CROWD_FREE_LOOKS = 1 << 20, // That one kind of choice may spend on crowds in a run.
};

enum revocation { TURN_KEPT, TURN_WANTED, TURN_TAKEN };

// What one thread has done at one position.
struct point {
    uint64_t site, context; // Keys.
    uint64_t key;           // Hashes the two.
    uint64_t polled;        // Hashes the address and value that it last saw here.
    uintptr_t last_object;
    uint32_t position;
    uint32_t visits;
    uint32_t repeats; // Visits in a row that saw the same `polled`.
    bool has_breakpoint, is_promoted;
};

// The operation that a thread is about to perform.
struct intent {
    struct point *point;
    uintptr_t object;
    size_t size; // Of a memory access; otherwise 0.
    enum operation operation;
    bool is_atomic;
    const char *call; // The interposed function, or NULL.
};

struct held_lock {
    const void *lock;
    uint32_t position; // Where it was taken.
    bool is_shared;
};

// Why a thread is THREAD_HELD.
struct thread_hold {
    struct breakpoint *breakpoint; // NULL for the hold before an exit.
    uint64_t until_step;
    uint32_t jumps;           // Of the clock, past it.
    uint64_t outside_wait_ns; // Real time spent waiting for the outside on its account.
};

// What tells a thread that waits in a loop from one that works.
struct thread_polling {
    bool is_polling;  // It gave way, and nothing has changed since.
    bool is_tiresome; // Its turns are long, so a change is not reason enough to give it one.
    uint32_t last_write, write_epoch; // The epoch counts its writes from a new position.
    uint32_t pure_spins; // Turns of a loop that changes nothing, since it did anything else.
    int32_t spin_fuel;   // At the last of those turns.
};

// Kept by the happens-before and lockset checks; unused outside PLAN_CHECK runs.
struct thread_history {
    struct vector_clock clock;
    struct vector_clock at_release_fence;     // What a relaxed store publishes.
    struct vector_clock before_acquire_fence; // What relaxed loads have seen.
    uint32_t segment, atomic_segment;         // 0 until the next access needs one.
    struct lockset *large_lockset;            // While it holds too many locks to list.
    uint32_t watch_epoch;
    uint32_t watch_place;   // In its list of watched threads, from 1; 0 if it is in none.
    bool runs_unseen_code;  // Its routine belongs to a library that we cannot see into.
    uint32_t last_position; // Of the last access that took the slow path, to place a crash.
    uintptr_t last_address;
};

struct thread {
    volatile bool in_runtime;
    _Atomic uint8_t revocation; // enum revocation; see schedule/watchdog.c.
    _Atomic uint32_t errands;   // enum thread_errand; a signal handler may add to it.
    enum thread_state state;
    uint32_t steps; // Scheduling points passed.
    struct intent intent;
    uint32_t visit; // Of the intent's point.
    uint16_t turn;  // Choices made during this visit.
    struct table points;
    struct point *near_points[NEAR_POINTS]; // A direct-mapped cache of `points`.
    struct held_lock *locks;
    unsigned lock_count, lock_capacity;

    // Scheduling.
    _Atomic uint32_t baton;
    struct wait *wait;
    struct thread *next_parked, *previous_parked;
    uint32_t queue_index; // In queue_ready, in queue_held or among the deadlines.
    uint64_t last_ran_step;
    struct thread_hold hold;
    struct thread_polling polling;
    uint64_t priority; // The policy's to use.
    uint64_t quota;    // Likewise.
    struct thread *next_returning;

    // Identity.
    uint64_t key, kind;
    uint32_t number;
    uint32_t live_index;
    uint32_t children, forks;
    struct thread *parent;
    uint32_t created_at; // A position of the parent.
    int tid;
    pthread_t handle;
    struct abi_thread *hooks; // Its __conzz_thread; NULL until it has started.
    uintptr_t stack_base;
    size_t stack_size;
    char name[16];

    // Lifetime.
    void *(*routine)(void *);
    void *argument;
    bool is_detached, is_reaped, owns_stack;
    bool cancel_requested, cancel_disabled, cancel_asynchronous;
    unsigned destructor_rounds;

    // Coverage.
    struct context *standing; // Where it is parked; NULL while it runs.
    uint64_t last_entered;

    struct thread_history history;
    struct thread_signals *signals; // Owned by interpose/signal/; NULL until it sets it.
};

// NULL in a thread that we have not met, or that has ended.
extern THREAD_LOCAL struct thread *thread_self;

struct thread_list {
    struct thread **items;
    unsigned count, capacity;
};
extern struct thread_list threads_all;  // By number.
extern struct thread_list threads_live; // Those that have not ended.

// Threads that have not been joined, ended or not. While there is only one, all that it does is
// ordered with the rest of the process in every schedule.
extern unsigned threads_unjoined;

static inline bool thread_is_alone(void) { return threads_unjoined < 2; }

void thread_list_append(struct thread_list *list, struct thread *thread);

// Names and lists a zeroed thread that has not run yet. `parent` is NULL for a process's first
// thread, whose key is `kind`, and for a thread made behind our back.
void thread_register(struct thread *thread, struct thread *parent, uint64_t kind);

// Called in the thread itself, first of all.
void thread_bind(struct thread *self);

// In the child of a fork: `self`, under a new key, is the only thread left.
void threads_forked(struct thread *self, uint64_t key);

// Applies a new plan to the thread's points, after contexts_rearm().
void thread_rearm(struct thread *thread);

struct point *thread_find_point(struct thread *thread, uint32_t position);

// One site has positions 16 apart in its contexts.
ALWAYS_INLINE struct point **thread_near_point(struct thread *thread, uint32_t position) {
    return &thread->near_points[(position + (position >> 4)) % NEAR_POINTS];
}

// The thread's record of a position.
ALWAYS_INLINE struct point *thread_point(struct thread *thread, uint32_t position) {
    struct point *near = *thread_near_point(thread, position);
    position &= POSITION_MASK;
    return LIKELY(near && near->position == position) ? near : thread_find_point(thread, position);
}

// Each returns NULL if there is no such thread, or it has been joined.
struct thread *thread_by_handle(pthread_t handle);
struct thread *thread_by_tid(int tid);
struct thread *thread_by_key(uint64_t key);

struct thread *runtime_enter_slowly(void);

// Returns the calling thread, which now holds the turn; or NULL when the caller must go straight
// to libc: the runtime is inert, the thread has ended, or it is inside the runtime already.
ALWAYS_INLINE struct thread *runtime_enter(void) {
    struct thread *self = thread_self;
    if (UNLIKELY(!self))
        return runtime_enter_slowly();
    if (UNLIKELY(self->in_runtime))
        return NULL;
    self->in_runtime = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (UNLIKELY(atomic_load_explicit(&self->revocation, memory_order_relaxed) != TURN_KEPT))
        return runtime_enter_slowly();
    return self;
}

// Enters the runtime from outside it, unless that would mean waiting for the turn.
ALWAYS_INLINE bool runtime_enter_at_once(struct thread *self) {
    self->in_runtime = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (LIKELY(atomic_load_explicit(&self->revocation, memory_order_relaxed) == TURN_KEPT))
        return true;
    self->in_runtime = false;
    return false;
}

// Leaves errands for later: the operation that a hook announced must follow it at once.
static inline void runtime_leave_quietly(struct thread *self) {
    atomic_signal_fence(memory_order_seq_cst);
    self->in_runtime = false;
}

// Inside the runtime: runs signal handlers, and acts on an asynchronous cancellation.
void thread_run_errands(struct thread *self);

// Keeps errno. Does not return if the thread is cancelled asynchronously.
static inline void runtime_leave(struct thread *self) {
    if (UNLIKELY(atomic_load_explicit(&self->errands, memory_order_relaxed)))
        thread_run_errands(self);
    runtime_leave_quietly(self);
}

static inline bool thread_is_cancelled(const struct thread *self) {
    return self->cancel_requested && !self->cancel_disabled;
}

// Inside the runtime: leaves it and unwinds the thread as cancelled.
_Noreturn void thread_exit_cancelled(struct thread *self);
