// common/format/plan.h: everything that steers one run. A run is a function of binary, input and
// plan.
//
// A plan names things by keys that survive a rebuild: sites (common/format/abi.h), calling contexts
// (a rolling xxHash of call sites) and threads (a hash of the spawn path). Zero means "any".
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PLAN_MAX_PROMOTED = 256,
    PLAN_MAX_BREAKPOINTS = 128,
    PLAN_MAX_SHARES = 256,
    PLAN_MAX_FAULTS = 8,
    PLAN_DEFAULT_CPUS = 4,
    PLAN_LATE_HURRY = 21, // A tenth of a second or more, so that most tests are over before.
};

#define PLAN_DEFAULT_MAX_STALL_NS 50000000ULL
#define PLAN_FOREVER UINT16_MAX

// How the runtime picks among runnable threads. The numbers are stored in witnesses.
enum plan_policy {
    POLICY_RUN_ON,   // A thread runs until it blocks; the next one is random.
    POLICY_RANDOM,   // A uniform choice at one point in `depth`.
    POLICY_PCT,      // Thread priorities, with `depth` - 1 changes among `length` points.
    POLICY_POS,      // Operation priorities, drawn again after a conflicting operation.
    POLICY_SITES,    // Site priorities, so that identical threads move as one.
    POLICY_SURW,     // Uniform over the orders of operations on `focus`, counted in `shares`.
    POLICY_PERIODS,  // Each of `shares` in turn runs its thread for that many points.
    POLICY_DELAYS,   // A thread sits out a random number of points, up to `length`, at accesses.
    POLICY_REPLAY,   // Follows the decisions that come with the run, and otherwise runs on.
    POLICY_BRANCHES, // A random walk that takes a new seed at each of `shares`: see plan_branch().
    POLICY_SCRIPT,   // Departs from a fixed order where `shares` say: common/format/moves.h.
    POLICY_COUNT,
};

enum plan_flag {
    // These change what is observed, never the schedule.
    PLAN_CHECK = 1 << 0,       // Full bodies, shadow memory, locksets and happens-before.
    PLAN_TRACK_CALLS = 1 << 1, // With PLAN_CHECK: watch for unseen code, and give ordering proofs.
    PLAN_DESCRIBE = 1 << 2,    // Add TRACE_STEP and TRACE_FUNCTION records.
    PLAN_LIST_FAULTS = 1 << 3, // Add TRACE_FAULT_POINT records.
    PLAN_DEBUGGED = 1 << 4,    // A debugger may stop the program: wait for slow peers for ever.
    PLAN_LIST_SHARED = 1 << 5, // With PLAN_CHECK: add TRACE_ACCESS records.

    PLAN_FIND_LEAKS = 1 << 6, // At a successful exit, report the blocks that nothing points to.

    PLAN_LONG_QUARANTINE = 1 << 7, // Freed blocks stay out of use for far longer.
    PLAN_PROMOTE_ALL = 1 << 8,     // The first visits of every plain access are scheduling points.
    PLAN_PREEMPT_RELEASE = 1 << 9, // The policy may also switch just before an unlock.
    PLAN_EARLY_TIMERS = 1 << 10,   // A sleeper may wake while others could run, within the stall.
    PLAN_SPURIOUS_WAKES = 1 << 11, // Condition waits may return without a signal.
    // For a witness with no `models` field: time, stacks and cancellation are as in release 0.1.0.
    PLAN_FIRST_MODELS = 1 << 12,

    PLAN_PAUSE_AFTER_RELEASE = 1 << 13, // The return from an unlock is a scheduling point.
    PLAN_HAS_ENDED = 1 << 14, // Some run of this test has ended, so it is not meant to be endless.

    // Bits 16 to 27 hold the allowances, bits 15, 28 and 29 the era, and bit 31 is PLAN_ANCHORED.

    PLAN_UNSCHEDULED = 1 << 30, // The runtime stays inert, and the program runs as without conzz.
};

// The effort (trace_end) for which holds may pass their ordinary bounds. Each is 0 or a power of
// two, whose exponent lies in the plan's flags from the bit that is its value.
enum plan_allowance {
    ALLOWANCE_USUAL = 16, // Until the run has made this much, whatever the other threads do.
    ALLOWANCE_EXTRA = 22, // For this much more, while they make progress.
};

enum { ALLOWANCE_MASK = 63, LARGEST_ALLOWANCE_LOG2 = 40 };

static inline uint64_t plan_allowance(uint32_t flags, enum plan_allowance allowance) {
    unsigned exponent = flags >> allowance & ALLOWANCE_MASK;
    return exponent && exponent <= LARGEST_ALLOWANCE_LOG2 ? 1ULL << exponent : 0;
}

// The era decides the date and the random bytes that the program gets. Most plans have era 0.
enum { PLAN_ERAS = 8, PLAN_ERA_BITS = 1 << 15 | 6 << 27 };

static inline unsigned plan_era(uint32_t flags) { return (flags >> 15 & 1) | (flags >> 27 & 6); }

// Where a thread can be parked: before a site, or at a function entry when `site` is 0.
struct plan_spot {
    uint64_t site;
    uint64_t context;
    uint64_t thread;
    uint64_t address;   // Only when the operation covers this byte.
    uint32_t from_step; // Only once the thread has passed this many scheduling points.
    uint32_t skip;      // Let this many matching arrivals through first.
};

enum breakpoint_flag {
    BREAKPOINT_SAME_OBJECT = 1, // The two meet only when they are about to touch the same bytes.
    BREAKPOINT_ONE_SIDED = 2,   // A thread that reaches `second` early goes on instead of waiting.
    BREAKPOINT_UNHURRIED = 4,   // Hold past the plan's stall limit, as race validation may.
    BREAKPOINT_LINGERS = 8,     // After the meeting, `second` stays until nothing else can run.
    BREAKPOINT_RECURS = 16,     // Brief holds of one thread at a time, at ever rarer arrivals.
    BREAKPOINT_PRESSING = 32,   // For a candidate that nothing was seen to order: likely a race.
};

// A meeting of two threads. Each that reaches a spot is parked until another thread reaches the
// other spot, or the others make no more progress. When they meet, the one at `first`
// runs for `lead` points and then the one at `second` for `follow`; PLAN_FOREVER means "for as
// long as it can". An all-zero `second` is never reached, which makes a plain hold.
struct plan_breakpoint {
    struct plan_spot first, second;
    uint16_t lead, follow;
    uint16_t patience; // It is disarmed by a meeting, or after this many holds ended without one.
    uint16_t flags;    // enum breakpoint_flag
};

struct plan_share {
    uint64_t thread;
    uint64_t count;
};

// A branch is due when its thread performs an operation, having passed `step` scheduling points.
static inline struct plan_share plan_branch(uint64_t thread, uint32_t step, uint32_t seed) {
    return (struct plan_share){.thread = thread, .count = (uint64_t)seed << 32 | step};
}

static inline bool plan_branch_is_due(const struct plan_share *branch, uint64_t thread,
                                      uint32_t step) {
    return thread == branch->thread && step >= (uint32_t)branch->count;
}

// Fails the call at `point` (TRACE_FAULT_POINT) when it is reached for the `visit`th time, from 0.
struct plan_fault {
    uint64_t point;
    uint32_t visit;
    uint32_t variant; // Chooses among the call's ways to fail, such as an error or a short count.
};

// With PLAN_ANCHORED, a run begins as a *trunk*: a check run in which each thread runs until it
// blocks, and which depends on little of the plan: see plan_trunk_flags(). The rest of
// the plan takes effect at the anchor. So all plans with one trunk and one anchor share their
// beginning.
struct plan_anchor {
    uint64_t trunk_seed;
    uint64_t step;   // It lies at the first scheduling point after this many, or is PLAN_SURVEY.
    uint32_t window; // The run is cut after this much more work (trace.h); 0 lets it end.
    uint16_t trunk_promoted; // How many of the plan's first promoted sites the trunk has too.
    uint8_t is_timed;        // Long stretches of CPU time that nothing counts are work too.
    uint8_t is_replay_late;  // A replay, too, runs as the trunk up to the anchor.
};

#define PLAN_ANCHORED (1U << 31)
#define PLAN_SURVEY UINT64_MAX // The run is all trunk, and lists landmarks to anchor others at.

struct plan {
    uint64_t seed;
    uint64_t max_stall_ns; // How far the clock may jump, in all, past threads that could run.
    uint64_t focus;
    uint32_t policy; // enum plan_policy
    uint32_t flags;  // enum plan_flag
    uint32_t depth, length;
    uint32_t cpus;  // The CPU count that the program sees.
    uint8_t origin; // Which strategy made the plan; the runtime ignores it.
    uint8_t memory; // enum memory_bits (common/format/memory_model.h)
    // Past an effort of 2 to this power, the clock may be hurried (runtime/choosers/hurry.h). 0:
    // never.
    uint8_t hurry_after;
    uint8_t race_rules; // enum race_rules (common/format/race_rules.h)
    uint32_t promoted_count, breakpoint_count, share_count, fault_count;
    uint64_t promoted[PLAN_MAX_PROMOTED]; // Sites of plain accesses that are scheduling points.
    struct plan_fault faults[PLAN_MAX_FAULTS];
    struct plan_breakpoint breakpoints[PLAN_MAX_BREAKPOINTS];
    struct plan_share shares[PLAN_MAX_SHARES];
    struct plan_anchor anchor; // Unwritten without PLAN_ANCHORED.
};

static inline bool plan_is_survey(const struct plan *plan) {
    return (plan->flags & PLAN_ANCHORED) && plan->anchor.step == PLAN_SURVEY;
}

// Whether it parts from its trunk.
static inline bool plan_is_branch(const struct plan *plan) {
    return (plan->flags & PLAN_ANCHORED) && plan->anchor.step != PLAN_SURVEY;
}

static inline void plan_set_anchor(struct plan *plan, struct plan_anchor anchor) {
    plan->flags |= PLAN_ANCHORED | PLAN_CHECK;
    plan->anchor = anchor;
}

static inline void plan_drop_anchor(struct plan *plan) { plan->flags &= ~PLAN_ANCHORED; }

// The flags that are in force before an anchor: those that only observe, and the era.
static inline uint32_t plan_trunk_flags(uint32_t flags) {
    return PLAN_CHECK | (flags & (0xffU | PLAN_FIRST_MODELS | PLAN_ERA_BITS));
}

static inline void plan_set_era(struct plan *plan, unsigned era) {
    plan->flags = (plan->flags & ~(uint32_t)PLAN_ERA_BITS) | (era & 1) << 15 | (era & 6) << 27;
}

// Rounds `effort` up.
static inline void plan_allow(struct plan *plan, enum plan_allowance allowance, uint64_t effort) {
    uint32_t exponent = 0;
    while (exponent < LARGEST_ALLOWANCE_LOG2 && 1ULL << exponent < effort)
        exponent++;
    plan->flags = (plan->flags & ~((uint32_t)ALLOWANCE_MASK << allowance)) | exponent << allowance;
}

enum decision_flag {
    DECISION_FORCED = 1,    // The thread could have gone on: a preemption.
    DECISION_SPURIOUS = 2,  // `next` left a condition wait without a signal.
    DECISION_TIMED_OUT = 4, // `next` woke because its deadline had passed.
    DECISION_STANDS = 8,    // Also for later visits that have none: runtime/core/standing.h.
    // These are only in steps, and tell of a handler or a fiber that runs on the same thread.
    DECISION_INTERRUPTS = 16,
    DECISION_RETURNS = 32,
    DECISION_SWITCHES_FIBER = 64,
};

// One hand-over. A witness holds a set of these. Any subset is a valid schedule too, because
// POLICY_REPLAY runs on wherever none applies; that is what minimising relies on.
struct decision {
    uint64_t thread;
    uint64_t point; // Hashes the context and the site at which `thread` stood.
    uint64_t next;
    uint64_t clock_ns; // The clock, if it has moved by more than its ticks since the last; or 0.
    uint32_t visit;    // How often `thread` had been at `point` before.
    uint16_t ordinal;  // How often the scheduler had chosen during this visit.
    uint16_t flags;    // enum decision_flag
};
