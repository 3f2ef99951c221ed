// runtime/interpose/system/mapping.h: the program's own mappings of memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether another process could have this byte mapped too.
bool mapping_is_shared(uintptr_t address);
