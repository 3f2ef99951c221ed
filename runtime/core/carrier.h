// runtime/core/carrier.h: the kernel thread on which a task runs.
//
// The scheduler and the checks deal in tasks. Only hand-overs, the watchdog and the models of libc
// need the thread that libc and the kernel know.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "common/format/abi.h"

struct task;

enum baton { BATON_NONE, BATON_TURN, BATON_FREEZE, BATON_PORTER };
enum revocation { TURN_KEPT, TURN_WANTED, TURN_TAKEN };

struct carrier {
    volatile bool in_runtime;
    _Atomic uint8_t revocation; // enum revocation; see watchdog.c.
    bool is_reaped;             // libc has forgotten `handle`.
    uint8_t destructor_rounds;
    _Atomic uint32_t baton;   // enum baton
    struct abi_thread *hooks; // Its __conzz_thread; NULL until it has started.
    int tid;
    pthread_t handle;
    uintptr_t stack_base;
    size_t stack_size;
    uintptr_t first_frame;       // The program's lie below it. 0 in a thread that we did not make.
    struct task *next_returning; // See outside_return().
};

// Makes the calling thread the task's carrier, inside the runtime. The task ends with the thread.
void carrier_bind(struct task *self);

// Gives a task to a calling thread that we did not make, and waits for the turn. Returns NULL if
// the thread has had one, which has ended.
struct task *carrier_adopt(void);

// Whether the process has threads that we have never met, and that might wake one of ours.
bool carriers_are_unknown(void);
