// runtime/processes/proxies.h: tasks that stand for the threads of other processes.
//
// Each member's scheduler has all the threads of the run in its queue, so policies, holds,
// decisions and deadlocks need not know of processes. To choose a proxy is to pass the turn to its
// process. The state of every task, and what the choosers have come to, travel with the turn.
#pragma once

#include "common/format/roster.h"
#include "runtime/core/wait.h"

struct proxy {
    struct task task; // Its positions are all 0.
    struct roster_thread facts;
    struct point point;
    struct wait wait;
    struct abi_thread hooks;
    uint32_t last_listed;
};

static inline const struct roster_thread *proxy_facts(const struct task *task) {
    return &((const struct proxy *)task)->facts;
}

// Write all tasks to the roster, and read them back as another process has left them.
void proxies_publish(void);
void proxies_update(void);

// Ends those whose processes are members no more, or all.
void proxies_drop_absent(void);
void proxies_drop_all(void);

// NULL if no other member has such a thread.
struct task *proxy_by_tid(int tid);
// Of the threads of that process, the one that ran last.
struct task *proxy_by_pid(int pid);

// Walks the proxies that sleep on `object` until they are woken by name, from `after` = NULL.
struct task *proxy_next_sleeper(const void *object, const struct task *after);
void proxy_wake(struct task *sleeper);
