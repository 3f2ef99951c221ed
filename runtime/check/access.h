// runtime/check/access.h: one access to memory, as the checks pass it around.
#pragma once

#include "runtime/thread.h"

struct access {
    struct thread *thread;
    uintptr_t address;
    size_t size;
    uint32_t position;
    bool is_write, is_atomic;
    bool is_free; // The end of a heap block, which counts as a write to all of it.
};
