// runtime/core/task.h: a thread of the target, as the scheduler sees it.
#pragma once

#include "common/format/trace.h"
#include "runtime/base/compiler.h"
#include "runtime/core/carrier.h"
#include "runtime/memory/table.h"
#include "runtime/program/module.h"

enum task_state {
    TASK_READY,   // Holds the turn, or could take it.
    TASK_BLOCKED, // In `wait`.
    TASK_HELD,    // Could run, but is parked at a breakpoint.
    TASK_LOOSE,   // Runs or blocks where we cannot see; the watchdog took the turn from it.
    TASK_ENDED,
};

// Work that a thread does when it next leaves an interposer, or is woken from a wait.
enum task_pending {
    PENDING_SIGNAL = 1, // signals_deliver()
    PENDING_CANCEL = 2,
};

// The points of one loop seldom number more.
enum { NEAR_POINTS = 32 };

// If each step looked at all of a crowd of threads, a run's time would grow with the square of
// their number. Where a step passes some over, that counts as LIMIT_CROWDS.
enum {
    CROWD_TASKS = 256,          // Looking at these costs about as much as a few hand-overs.
    CROWD_FREE_LOOKS = 1 << 20, // That one kind of choice may spend on crowds in a run.
};

// What one thread has done at one position.
struct point {
    uint64_t site, context; // Keys.
    uint64_t key;           // Hashes the two.
    uint64_t polled;        // Hashes the address and value that it last saw here.
    uintptr_t last_object;
    uint32_t position;
    uint32_t visits;
    uint32_t visits_before_anchor;
    uint32_t repeats;       // Visits in a row that saw the same `polled`.
    int32_t fuel;           // At its last call here that could wait,
    uint16_t library_turns; // and how many in a row had the same.
    bool has_breakpoint, is_promoted;
};

// The operation that a thread is about to perform.
struct intent {
    struct point *point;
    uintptr_t object;
    uintptr_t address; // Of the bytes that it reads or writes; with no `size`, equal to `object`.
    size_t size;       // 0 if it accesses none.
    enum operation operation;
    bool is_atomic, is_write;
    const char *call; // The interposed function, or NULL.
};

struct held_lock {
    const void *lock;
    uint32_t position; // Where it was taken.
    bool is_shared;
};

// What tells a thread that waits in a loop from one that works.
struct task_polling {
    bool is_polling;     // It gave way, and nothing has changed since.
    bool has_long_turns; // Its turns are long, so a change is not reason enough to give it one.
    bool owes_turn;      // It gave way while it held a lock, which the others may have needed.
    bool has_missed_deadline; // It began a wait that was already over, since it last read a clock.
    uint32_t idle_steps;      // Its notifications that found no waiter, since then.
    uint32_t last_write, write_epoch; // The epoch counts its writes from a new position.
    uint32_t pure_spins; // Turns of a loop that changes nothing, since it did anything else.
    int32_t spin_fuel;   // At the last of those turns.
};

// Room for what the layers above keep of a task: see DEFINE_TASK_PART.
struct task_parts {
    uint64_t views[1];                                 // weak/
    uint64_t policy[2], hold[4], script[1];            // choosers/
    uint64_t last_access[2], history[40], coverage[2]; // observers/
    uint64_t own_locks[4], rules[2];
    uint64_t signals[4], life[3]; // models/
};

struct task {
    struct carrier carrier;

    // Where it stands.
    _Atomic uint32_t pending; // enum task_pending; a signal handler may add to it.
    uint32_t steps;           // Scheduling points passed.
    struct intent intent;
    uint32_t visit;      // Of the intent's point.
    uint16_t ordinal;    // Of its next hand-over during this visit.
    bool is_interrupted; // A handler is to run between its point and its operation.
    struct table points;
    struct point *near_points[NEAR_POINTS]; // A direct-mapped cache of `points`.
    struct held_lock *locks;
    unsigned lock_count, lock_capacity;

    // Whether it can run.
    enum task_state state;
    uint32_t queue_index; // In queue.ready, in queue.held or among the deadlines.
    struct wait *wait;
    struct task *next_parked, *previous_parked;
    uint64_t last_ran_step;
    struct task_polling polling;
    bool cancel_requested, cancel_disabled, cancel_asynchronous;
    bool cancel_is_libcs; // The request has been passed to libc: see task_pass_cancel_to_libc().

    // Who it is.
    bool runs_unseen_code; // Its routine belongs to a library that we cannot see into.
    bool has_vanished;     // It is the parent's, in the child of a fork.
    bool is_proxy;         // It stands for a thread of another process: processes/proxies.h.
    bool is_at_entry;      // Of a proxy: its point is a function's entry.
    uint32_t number, live_index, children;
    uint32_t label; // What reports call it (common/format/trace.h).
    // A *lane* is a line of execution with a clock of its own: a thread, or a fiber or a handler
    // that a thread runs. It is the task with that number, which for the last two never runs.
    uint32_t lane;       // The one whose history this task has now,
    struct task *player; // and the task that has this one's.
    uint64_t runs_on;    // The key of the thread that last ran in `lane`.
    uint32_t created_at; // A position of the parent.
    uint64_t key, kind;
    struct task *parent;
    char name[16];

    struct task_parts parts;
};

// Defines task_NAME(), which gives the task's `struct task_NAME`. That starts as zeroes.
#define DEFINE_TASK_PART(name)                                                                     \
    _Static_assert(sizeof(struct task_##name) <= sizeof((struct task_parts *)0)->name,             \
                   "make room in struct task_parts");                                              \
    ALWAYS_INLINE struct task_##name *task_##name(const struct task *task) {                       \
        return (void *)task->parts.name;                                                           \
    }

// NULL in a thread that we have not met, or that has ended.
extern THREAD_LOCAL struct task *task_self;

struct task_list {
    struct task **items;
    unsigned count, capacity;
};

extern struct tasks {
    struct task_list all;  // By number.
    struct task_list live; // Those that have not ended.
    // Those that have not been joined, ended or not. While there is only one, all that it does is
    // ordered with the rest of the process in every schedule.
    unsigned unjoined;
    bool expects_handlers; // A timer may run one. That counts as one more of the above.
    bool has_fibers;       // Annotated ones.
    unsigned ended_count;  // Of this process's own threads.
    unsigned proxy_count;  // Of the live ones.
    uint32_t point_count;  // Of all of them.
} tasks;

static inline bool task_is_alone(void) { return tasks.unjoined < 2; }

void task_list_append(struct task_list *list, struct task *task);

// Names and lists a zeroed thread that has not run yet. `parent` is NULL for a process's first
// thread, whose key is `kind`, and for a thread made behind our back.
void task_register(struct task *task, struct task *parent, uint64_t kind);

// Lists a proxy that has its key, or one that has been retired, in no state yet.
void task_register_proxy(struct task *task);

// Names a zeroed lane that `parent` makes.
void task_register_lane(struct task *lane, struct task *parent, uint32_t label);

// The lane that it is in, as reports name it.
static inline struct task *task_lane(const struct task *task) {
    return task->is_proxy ? (struct task *)task : tasks.all.items[task->lane];
}

static inline unsigned task_own_live_count(void) { return tasks.live.count - tasks.proxy_count; }

// Takes it off the list of live ones.
void task_retire(struct task *task);

// In the child of a fork: `self`, under a new key, is the only thread left.
void tasks_forked(struct task *self, uint64_t key);

// Applies a new plan to the thread's points, after contexts_rearm().
void task_rearm(struct task *task);

// Sets `visits_before_anchor` at all its points. A visit that it is making counts as a later one.
void task_note_anchor(const struct task *task);

// Sets its visits to function entries back to 0, since only a breakpoint counts those.
void task_forget_entries(const struct task *task);

struct point *task_find_point(struct task *task, uint32_t position);

// One site has positions 16 apart in its contexts.
ALWAYS_INLINE struct point **task_near_point(struct task *task, uint32_t position) {
    return &task->near_points[(position + (position >> 4)) % NEAR_POINTS];
}

// The thread's record of a position.
ALWAYS_INLINE struct point *task_point(struct task *task, uint32_t position) {
    struct point *near = *task_near_point(task, position);
    position &= POSITION_MASK;
    return LIKELY(near && near->position == position) ? near : task_find_point(task, position);
}

// Each returns NULL if there is no such thread, or it has been joined.
struct task *task_by_handle(pthread_t handle);
struct task *task_by_tid(int tid);
struct task *task_by_key(uint64_t key);

// The last thread whose stack held `address`, or NULL. It may have ended.
struct task *task_by_stack(uintptr_t address);

static inline bool task_is_cancelled(const struct task *self) {
    return self->cancel_requested && !self->cancel_disabled;
}
