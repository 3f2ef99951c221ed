// runtime/models/libc/mapping.h: the program's own mappings of memory.
#pragma once

#include <stdbool.h>

// Whether another process could have this byte mapped too.
bool mapping_is_shared(const volatile void *address);
// Whether that is so of any byte.
bool mapping_any_is_shared(void);
