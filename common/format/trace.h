// common/format/trace.h: what one run reports, as a sequence of records.
//
// A record is a header, the struct named beside its type, and for some types a tail: texts, each
// ended by NUL, or nested records. Its size is a multiple of 8. The target can write anywhere in
// the trace, so readers trust nothing in it (common/format/trace_reader.h).
#pragma once

#include <stdint.h>

#include "common/format/bug_kind.h"
#include "common/format/scenario.h"

struct trace_header {
    uint32_t type; // enum trace_type; written last, so 0 marks a record that was never finished.
    uint32_t size; // With this header.
};

enum trace_type {
    TRACE_UNFINISHED,
    TRACE_PROCESS,     // trace_process; text: program path. An instrumented process began.
    TRACE_THREAD,      // trace_thread
    TRACE_END,         // trace_end
    TRACE_DECISION,    // struct decision (common/format/plan.h)
    TRACE_CONTEXT,     // trace_context
    TRACE_PAIR,        // trace_pair
    TRACE_EVENT,       // trace_event
    TRACE_CANDIDATE,   // trace_candidate; texts: the two files.
    TRACE_ACCESS,      // trace_shared_access
    TRACE_MEETING,     // trace_meeting
    TRACE_FAULT_POINT, // trace_fault_point; text: the call's name.
    TRACE_LOOSE,       // No struct; text: the call that fell to the watchdog, and where.
    TRACE_REFUSAL,     // No struct; text: why the runtime gave up, and the next step.
    TRACE_SUPPRESSION, // No struct; text: what __tsan_default_suppressions() returned.
    TRACE_FUNCTION,    // trace_function; texts: name, file.
    TRACE_STEP,        // trace_step; nested: TRACE_ACTORs and their frames.
    TRACE_BUG,         // trace_bug; nested: the four types below.
    TRACE_ACTOR,       // trace_actor; texts: operation, thread name.
    TRACE_FRAME,      // trace_frame; texts: function, file, module. Of the last actor, inner first.
    TRACE_OBJECT,     // trace_object; text: the name of a global, a system object or a file.
    TRACE_MESSAGE,    // No struct; text: the assertion, or a sanitizer's report.
    TRACE_NEED,       // trace_need; text: the name of the variable or file.
    TRACE_KEY_POINTS, // trace_key_points
    TRACE_CHOICE,     // struct choice (common/format/choice.h)
    TRACE_LOG,        // No struct; text: a line for the developer, which CONZZ_DEBUG has asked for.
    TRACE_LOCK_SITE,  // trace_lock_site
    // Two notes, which are written as a TRACE_BUG is, but are no findings.
    TRACE_LOCK_ORDER, // Threads took locks in a cycle of orders, though not at the same time.
    TRACE_TIMED_OUT,  // Where the threads of a process stood when the run was given up.
    TRACE_ANCHOR,     // trace_end, with the totals so far. The run has reached its plan's anchor.
    TRACE_LANDMARK,   // trace_landmark
    TRACE_POLLED, // uint64_t: the site of a plain read at which threads keep waiting for a change.
    TRACE_MOVES,  // trace_moves (common/format/moves.h)
    TRACE_WEAK_OPERATION, // trace_weak_operation; texts: file, function.
    // Of a <conzz.h> harness (common/format/call_history.h).
    TRACE_OPERATION,  // trace_operation; texts: name, file.
    TRACE_SCENARIO,   // trace_scenario
    TRACE_CALL,       // trace_call
    TRACE_ARGUMENT,   // trace_argument
    TRACE_RETURN,     // trace_return
    TRACE_COMPARISON, // trace_comparison
    TRACE_TYPE_COUNT,
};

struct trace_process {
    uint64_t key; // Also the key of its first thread.
    uint32_t pid;
    uint32_t unused;
};

struct trace_thread {
    uint64_t key, parent;
    uint64_t kind; // Equal for threads made at one place to run one routine.
};

// Effort is a run's length in counts that repeat, weighted by what they cost: a scheduling point
// is 1, which takes about this long.
enum { EFFORT_NS = 50 };

// The real time that a hold for a proof waits for the outside before it needs an allowance.
enum { HOLD_OUTSIDE_WAIT_NS = 20 * 1000 * 1000 };

enum hold_event {
    HOLD_TOOK_USUAL = 1, // A hold went on by that allowance (common/format/plan.h).
    HOLD_TOOK_EXTRA = 2,
    HOLD_WAS_CUT = 4,       // One ended although the other threads made progress.
    HOLD_LACKED_USUAL = 8,  // One for a proof ended with no progress seen, and no usual allowance.
    HOLD_LEFT_OUTSIDE = 16, // One for an ordered candidate ended during a wait for the outside.
    HOLD_HURRIED = 32,      // No hold, but the clock was hurried,
    HOLD_HURRIED_IN_VAIN = 64, // and nothing new came of it.
    HOLD_SAW_ERA = 128,   // No hold either: the program asked for the time or for random bytes,
    HOLD_SAW_WEAK = 256,  // it made an atomic operation that weak memory may affect,
    HOLD_SAW_STALE = 512, // and one did have a choice.
};

// Written when a process exits or a bug ends the run; a killed process has none.
struct trace_end {
    uint64_t process;
    uint64_t steps;          // Scheduling points passed.
    uint64_t schedule_hash;  // Over every scheduling point, in order.
    uint64_t clock_ns;       // Virtual time spent.
    uint64_t stall_ns;       // See plan.max_stall_ns.
    uint64_t accesses;       // Those that a PLAN_CHECK run had to record.
    uint32_t decisions_used; // Under POLICY_REPLAY.
    uint32_t outside_waits;  // How often it waited in real time for something outside itself.
    uint64_t effort, handovers;
    uint64_t outside_wait_ns;
    uint32_t hold_events; // enum hold_event
    uint32_t heap_bytes;  // Still allocated, modulo 2^32.
};

// *Work* is effort, and the checks of new accesses on the same scale.
enum { ACCESSES_PER_WORK = 2 };

// Bounded loops over private data, and libraries, add to neither. Where real time may have a say, a
// *silence* counts too: at least this much CPU time with no scheduling point.
enum { SILENCE_NS = 200000 };

static inline uint64_t trace_work(uint64_t effort, uint64_t accesses) {
    return effort + accesses / ACCESSES_PER_WORK;
}

// In a survey: a place at which a run may be worth branching.
struct trace_landmark {
    uint64_t work;
    uint64_t lead_step, lead_work; // A little earlier, so that threads can still get into position.
};

// Under POLICY_PERIODS, for each thread as its process ends.
struct trace_key_points {
    uint64_t thread;
    uint32_t count;           // Those that it reached while other threads lived.
    uint32_t was_passed_over; // Another ran in its period, though only time or polling stopped it.
};

// A thread's first entry to a context.
struct trace_context {
    uint64_t context, function, thread;
    uint64_t parent;   // The caller's context, or 0.
    uint64_t previous; // The context that this thread entered just before, or 0.
    uint64_t locks;    // One hashed bit for each lock held exclusively.
    uint32_t is_alone; // Every other thread of the process had been joined.
    uint32_t unused;
};

// A concurrent call pair, once a run: one thread entered a context while another stood in one.
struct trace_pair {
    uint64_t entered, standing;
};

enum operation {
    OP_NONE, // A yield, a quantum, a fence, a function entry: touches no object.
    OP_READ, // Plain, at a promoted site, or atomic.
    OP_WRITE,
    OP_LOCK,
    OP_LOCK_SHARED,
    OP_UNLOCK,
    OP_WAIT,   // On a condition, a semaphore, a barrier, a futex or a descriptor.
    OP_SIGNAL, // The other side of OP_WAIT.
    OP_FREE,
    OP_CREATE,
    OP_START,
    OP_JOIN, // The object is the thread's key, as for OP_START and OP_EXIT.
    OP_EXIT, // Of a thread, or of the process when the object is 0.
    OP_SLEEP,
    OP_COUNT,
};

// An operation that followed a scheduling point, in the order of execution. A thread's first
// visits to a position are all listed, and later ones ever more thinly.
struct trace_event {
    uint64_t thread, site, context, object;
    uint64_t held;      // For a lock: the one that the thread took last and still holds, or 0.
    uint32_t step;      // Scheduling points that this thread had passed.
    uint32_t visit;     // Earlier visits of this thread to this site in this context.
    uint32_t operation; // enum operation
    uint32_t is_alone;  // Every other thread of the process had been joined.
};

struct trace_access {
    uint64_t site, context, thread;
    uint64_t line_key; // Of the line at fault: one side of a race's id.
    // Where the thread took the outermost lock that it holds, or 0.
    uint64_t lock_site, lock_context;
    uint32_t step;
    uint32_t operation; // OP_READ, OP_WRITE or OP_FREE.
    uint32_t line;
    uint32_t run_step; // The scheduling points that all threads had passed by then, or fewer.
};

enum candidate_order {
    ORDER_NONE, // Nothing that we can see ordered the two.
    ORDER_WEAK, // Only atomic operations too weak for the job did.
    ORDER_SYNC, // A lock or a sound atomic did, in this run.
};

// Two conflicting accesses with no lock in common, which thread creation and joins do not order.
struct trace_candidate {
    struct trace_access first, second;
    uint64_t id; // The id that the race would have as a bug.
    uint64_t address;
    uint32_t order;          // enum candidate_order
    uint32_t follows_signal; // As in trace_bug.
};

// An access to a global or a heap block while other threads live, once for each position and
// lockset, so that locksets can be joined across runs.
struct trace_shared_access {
    struct trace_access access;
    uint64_t place; // Names the bytes across runs: the variable or allocation site, and the offset.
    // One hashed bit for the place of each lock that protects the access. All atomics hold bit 0.
    uint64_t locks;
};

struct trace_meeting {
    uint32_t breakpoint; // Index in the plan.
    uint32_t unused;
};

enum { FAULT_VISITS_LISTED = 4 }; // After these, those at powers of two.

struct trace_fault_point {
    uint64_t point;
    uint32_t visit;
    uint32_t failed; // The plan made this call fail.
};

// Names a function that the run entered.
struct trace_function {
    uint64_t key; // As in trace_context.function.
    uint32_t line;
    uint32_t is_standard;
};

enum need_kind { NEED_VARIABLE, NEED_FILE, NEED_CODE, NEED_COUNT };

// With PLAN_DESCRIBE: something outside the plan that the program looked for, or instrumented code
// that it ran.
struct trace_need {
    uint32_t kind; // enum need_kind
    uint32_t exists;
};

// With PLAN_DESCRIBE: whether the words that this site takes are locks. A "no" overrules a "yes".
struct trace_lock_site {
    uint64_t site;
    uint32_t is_lock;
    uint32_t unused;
};

// With PLAN_DESCRIBE, once each: an atomic operation or a fence that could ask for more order.
struct trace_weak_operation {
    uint64_t key; // Of its line in the user's code, and its kind.
    uint32_t line;
    uint8_t kind;  // enum abi_site_kind
    uint8_t order; // enum abi_order
    uint16_t unused;
};

struct trace_operation {
    uint32_t line, thread; // As in scenario_operation.
};

enum scenario_stage { SCENARIO_SETS_UP, SCENARIO_BEGINS, SCENARIO_ENDS };

struct trace_scenario {
    uint32_t stage; // enum scenario_stage
    uint32_t is_fixed;
};

struct trace_call {
    struct scenario_call call;
    uint64_t thread;
    uint32_t thread_number;
    uint32_t unused;
};

// What conzz_choose() gave the lane's present call.
struct trace_argument {
    int64_t low, high, value;
    uint64_t lane;
};

struct trace_return {
    int64_t result;
    uint64_t lane;
};

enum { COMPARED_BYTES = 32 };

// Two things that the program compared and found to differ, if the request asks for these.
struct trace_comparison {
    uint64_t place;
    uint32_t visit; // Earlier comparisons at that place, equal ones too.
    uint8_t sizes[2];
    uint16_t is_number; // Then the bytes are little-endian, and of one size.
    uint8_t sides[2][COMPARED_BYTES];
};

// One hand-over or injected fault, for telling the story of a run. Its first actor gave up the
// turn.
struct trace_step {
    uint64_t next; // The thread that ran next, or 0 for a fault.
    uint64_t clock_ns;
    uint32_t next_number;
    uint32_t flags; // enum decision_flag
};

enum bug_proof { PROOF_OBSERVED, PROOF_ADJACENT, PROOF_ORDERING };

// A crash or a failed assertion in a child of an instrumented process ends only that child, since
// the test may expect it. common/execution/deaths.h decides whether it is a bug.
enum bug_death {
    DEATH_NONE,
    DEATH_PLAIN,
    DEATH_STAGED, // It looks like a death test: a fork with one thread, or a captured stderr.
};

// Any other bug ends the run, unless its kind has TRAIT_RUN_GOES_ON.
struct trace_bug {
    // Hashes the kind and the line keys of the frames at fault. A crash outside a PLAN_CHECK run
    // knows less of where it is, so its id, and even its kind, may change when replayed as one.
    uint64_t id;
    uint64_t innermost_id; // Its id if no frame were plumbing, as in release 0.1.0.
    uint64_t stall_ns;     // So far.
    uint32_t kind;         // enum bug_kind
    uint32_t proof;        // enum bug_proof
    uint32_t signal;
    uint32_t death;            // enum bug_death
    uint32_t follows_signal;   // It came while the program's handler of a fatal signal ran.
    uint32_t threads_left_out; // Of a standstill: those that have no actor.
    uint32_t misuse;           // enum misuse
    uint32_t unused;
};

enum actor_role {
    ROLE_ACCESS,      // Two in a race, the earlier or parked one first; one in a use after free.
    ROLE_FAILING,     // Asserted, crashed, freed again, or spins in a livelock.
    ROLE_WAITING,     // In a deadlock: waits on `address`, which `other` holds or is.
    ROLE_FREED,       // Freed the block.
    ROLE_ALLOCATED,   // Allocated the block that holds `address`.
    ROLE_WEAK_ATOMIC, // The operation that is too weak to order a race.
    ROLE_HOLDS_LOCK,  // `thread` took the lock at `address` here, and holds it.
    ROLE_CREATED,     // `thread` created `other` here.
    ROLE_SWITCHED,    // In a TRACE_STEP: about to perform the operation.
    ROLE_FAULT,       // In a TRACE_STEP: the plan made its call fail.
    ROLE_TIMED_OUT,   // In a TRACE_STEP: runs next, because its wait has reached its deadline.
    ROLE_HELD,        // In a TRACE_STEP: could have run while the clock jumped by `value` ns.
    ROLE_SIGNALLED,   // Signalled the condition at `address` before `other` began to wait on it.
    // In a TRACE_STEP with no `next`. Their `value` is what was seen or stored.
    ROLE_STALE,    // An atomic operation that passed over the newest store.
    ROLE_MISSED,   // The first store that it passed over.
    ROLE_SPURIOUS, // A weak compare-exchange that failed for no reason.
    ROLE_COUNT,
};

enum actor_flag {
    ACTOR_WRITES = 1,
    ACTOR_ATOMIC = 2,
    ACTOR_HAS_VALUE = 4,         // `value` is what a read saw, or what a write replaced.
    ACTOR_OTHER_HOLDS = 1 << 3,  // `other` holds the lock at `address`.
    ACTOR_OTHER_QUEUES = 1 << 4, // `other` only waits for that lock too, and goes first.
    ACTOR_OWN_LOCK = 1 << 5,     // That lock is of the program's own making.
    ACTOR_UNPROVEN = 1 << 6,     // It is a lock only if a TRACE_LOCK_SITE says so.
    ACTOR_IDLE = 1 << 7,         // In a standstill: it holds no lock, and nothing waits for it.
    ACTOR_IN_WAIT = 1 << 8,      // In a TRACE_STEP: inside a call that can block.
    ACTOR_SLEEPS = 1 << 9,       // That call only lets time pass.
    ACTOR_OTHER_ENDED = 1 << 10,
    ACTOR_REPEATS = 1 << 11, // In a hang: it wakes again and again, and does nothing new.
};

// Threads are numbered within their process in order of creation, from 0, and so are its fibers,
// from 1. A signal's handler has the number of its thread.
enum { LABEL_NUMBER = (1 << 24) - 1, LABEL_SIGNAL_SHIFT = 24, LABEL_FIBER = 1 << 7 };

// A thread at one place.
struct trace_actor {
    uint64_t thread, other; // Keys; `other` is 0 where the role has none.
    uint64_t address, size;
    uint64_t value;
    uint64_t site, context; // To aim a breakpoint at it.
    uint32_t thread_number, other_number;
    uint32_t role;  // enum actor_role
    uint32_t flags; // enum actor_flag
};

// A frame with no function is a bare program counter: `offset` in `module`.
struct trace_frame {
    uint64_t line_key;
    uint64_t offset;
    uint32_t line, column;
    uint32_t is_standard;
    uint16_t is_plumbing;  // It only acts for its caller, which is at fault in its place.
    uint16_t names_object; // It named the object that the frame at fault was pointed at.
};

// OBJECT_SYSTEM is the kernel's or libc's, such as a descriptor.
enum object_kind {
    OBJECT_GLOBAL,
    OBJECT_HEAP,
    OBJECT_STACK,
    OBJECT_SYSTEM,
    OBJECT_SHARED,
    OBJECT_KIND_COUNT
};

// The storage behind some actors' addresses.
struct trace_object {
    uint64_t base, size;
    uint32_t kind;          // enum object_kind
    uint32_t thread_number; // Whose stack it is.
};
