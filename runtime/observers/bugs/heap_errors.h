// runtime/observers/bugs/heap_errors.h: uses after free, and bad frees.
#pragma once

#include "runtime/heap/heap.h"
#include "runtime/observers/bugs/access.h"

// Reports an access to a freed block, once for each block.
void heap_errors_report_use(const struct access *access);

// Reports the thread's intent if `object` has been freed. Works in every run.
void heap_errors_check(struct task *self, const void *object);

// heap_free() has refused the block. Ends the run.
_Noreturn void heap_errors_report_free(const struct task *self, const void *block,
                                       enum heap_outcome outcome);
