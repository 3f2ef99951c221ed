// runtime/models/libc/fault.h: calls that the plan makes fail.
#pragma once

#include "runtime/core/task.h"

// Asks whether `call`, made at the thread's current call site, is to fail. If so, `*variant` (may
// be NULL) is an arbitrary number from which the caller picks an error or a short count.
bool fault_strikes(struct task *self, const char *call, uint32_t *variant);

struct plan_fault;
void faults_arm(const struct plan_fault *faults, unsigned count);
