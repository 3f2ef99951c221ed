// runtime/coverage/pairs.h: CONZZER's concurrent call pairs.
//
// A pair is a context that the running thread enters, with one in which another thread stands.
#pragma once

#include "runtime/coverage/context.h"

// For a thread's first entry to `context` in a time slice; later ones change nothing.
void pairs_enter(struct thread *self, struct context *context);

// The thread is parked at `position`, and then runs again.
void pairs_stand(struct thread *thread, uint32_t position);
void pairs_resume(struct thread *thread);
