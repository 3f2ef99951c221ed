// runtime/models/weak/unknown_code.h: code that we cannot see into orders all memory.
//
// libc and the C++ library are known: the calls with which they synchronise are modelled. These are
// for a run that keeps stores, and mirror sync_boundary() and the two after it.
#pragma once

#include "runtime/core/task.h"

void unknown_code_runs(const struct task *self);
void unknown_code_boundary(const struct task *self, const void *callee, uint32_t position);
// Returns true if the function is called from such code.
bool unknown_code_entry(const struct task *self, uint32_t caller);
void unknown_code_around_switch(const struct task *self);
