// runtime/interpose/interpose.h: how a libc function comes under the scheduler.
#pragma once

#include <errno.h>

#include "runtime/thread.h"

#define EXPORT __attribute__((visibility("default")))

// The definition that ours hides. Ends the run if there is none.
void *interpose_find_real(const char *name);

// Looked up before the fork server starts, so that no run pays for it.
struct interpose_entry {
    const char *name;
    void *real;
};

static inline void *interpose_real(struct interpose_entry *entry) {
    if (UNLIKELY(!entry->real))
        entry->real = interpose_find_real(entry->name);
    return entry->real;
}

void interpose_resolve_all(void);

#define REAL(function)                                                                             \
    __extension__({                                                                                \
        static struct interpose_entry entry                                                        \
            __attribute__((section("conzz_real"), aligned(16))) = {#function, NULL};               \
        (__typeof__(&(function)))interpose_real(&entry);                                           \
    })

#define INTERPOSE_SPREAD(...) __VA_OPT__(, ) __VA_ARGS__

// Exports `function`, and begins the definition of its model, which gets `struct thread *self`
// before the parameters and runs inside the runtime. Calls that runtime_enter() turns away go
// straight to libc. Write `()` for an empty list.
#define INTERPOSE(type, function, parameters, arguments)                                           \
    static type model_##function(struct thread *self INTERPOSE_SPREAD parameters);                 \
    EXPORT type function parameters {                                                              \
        struct thread *self = runtime_enter();                                                     \
        if (!self)                                                                                 \
            return REAL(function) arguments;                                                       \
        type returned = model_##function(self INTERPOSE_SPREAD arguments);                         \
        runtime_leave(self);                                                                       \
        return returned;                                                                           \
    }                                                                                              \
    static type model_##function(                                                                  \
        __attribute__((unused)) struct thread *self INTERPOSE_SPREAD parameters)

static inline int fail_with_errno(int error) {
    errno = error;
    return -1;
}
