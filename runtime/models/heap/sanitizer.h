// runtime/models/heap/sanitizer.h: living in one process with AddressSanitizer.
#pragma once

#include <stdbool.h>

bool sanitizer_owns_heap(void);

// Turns its reports into bugs, and follows its allocations. Does nothing without it.
void sanitizer_connect(void);
