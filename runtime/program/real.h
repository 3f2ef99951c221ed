// runtime/program/real.h: the definitions that our interposers hide.
#pragma once

#include <stddef.h>

#include "runtime/base/compiler.h"

// Ends the run if there is none.
void *real_find(const char *name);

// Looked up before the fork server starts, so that no run pays for it.
struct real_entry {
    const char *name;
    void *real;
};

static inline void *real_of(struct real_entry *entry) {
    if (UNLIKELY(!entry->real))
        entry->real = real_find(entry->name);
    return entry->real;
}

void real_resolve_all(void);

#define REAL(function)                                                                             \
    __extension__({                                                                                \
        static struct real_entry entry                                                             \
            __attribute__((section("conzz_real"), aligned(16))) = {#function, NULL};               \
        (__typeof__(&(function)))real_of(&entry);                                                  \
    })
