// runtime/observers/coverage/pairs.h: CONZZER's concurrent call pairs.
//
// A pair is a context that the running thread enters, with one in which another thread stands.
#pragma once

#include "runtime/core/task.h"
#include "runtime/program/context.h"

struct task_coverage {
    struct context *standing; // Where it is parked; NULL while it runs.
    uint64_t last_entered;
};

DEFINE_TASK_PART(coverage)

// For a thread's first entry to `context` in a time slice; later ones change nothing.
void pairs_enter(struct task *self, struct context *context);

// The thread is parked at `position`, and then runs again.
void pairs_stand(struct task *task, uint32_t position);
void pairs_resume(struct task *task);

// In the child of a fork, where no thread stands anywhere.
void pairs_forked(void);
