// runtime/interpose/annotations.h: what a program's ThreadSanitizer annotations tell the checks.
#pragma once

#include "runtime/thread.h"

// Whether the program has declared races on `address` benign, or has asked us to ignore what
// `thread` is doing now.
bool annotations_excuse(const struct thread *thread, uintptr_t address);
