// runtime/choosers/policy/policy.h: a way to pick among runnable threads.
//
// A policy is one file and one row in policy.c. It sees only threads that have work to do:
// breakpoints, polling and fairness are settled before it is asked.
#pragma once

#include "common/format/plan.h"
#include "common/format/rng.h"
#include "runtime/core/task.h"

struct policy {
    void (*begin)(const struct plan *plan); // Optional, as are all but `pick`.
    void (*arrive)(struct task *task);      // It has a new intent.
    // `count` > 1. `self` is the running thread if it is among `ready`, and otherwise NULL.
    struct task *(*pick)(struct task *self, struct task *const *ready, unsigned count);
    void (*perform)(struct task *task); // It carries out its intent.
    void (*finish)(void);               // The process ends.
    bool is_blind;                      // `pick` costs the same however many threads are ready.
};

// The plan, as only choosers see it. During the set-up it is all zero but for the policy.
extern struct steering {
    const struct policy *policy;
    uint64_t seed, focus;
    uint32_t depth, length;
    uint32_t stage, steps_in_stage; // How far the policy has come, in any process.
    struct rng rng;                 // The policy's. Same seed, same choices.
} steering;

// A policy's to use.
struct task_policy {
    uint64_t priority, quota;
};

DEFINE_TASK_PART(policy)

// Takes the plan's seed and its policy.
void policy_begin(const struct plan *plan);

// Fixed priorities can starve the one thread that would end a long run, so they are given up.
void policy_make_fair(void);

// The threads for a policy to weigh: all of them, until a run has spent long on crowds, and then a
// sample. That has `self`, which is NULL or among `threads`, and lasts until the next call.
const struct task_list *policy_sample(struct task *self, const struct task_list *threads);

// The one with the highest `priority`.
struct task *policy_highest(struct task *const *ready, unsigned count);

// A thread's way to its first scheduling point touches nothing shared, as far as the plan knows,
// so most runs get that over with at once. Returns such a thread, or NULL.
struct task *policy_unstarted(struct task *const *ready, unsigned count);

// A copy of the plan's shares.
struct plan_share *policy_shares(const struct plan *plan, unsigned *count);

extern const struct policy policy_run_on, policy_random, policy_pct, policy_pos, policy_sites,
    policy_surw, policy_periods, policy_delays, policy_branches;
