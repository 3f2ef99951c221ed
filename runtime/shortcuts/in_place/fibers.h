// runtime/shortcuts/in_place/fibers.h: threads that the kernel does not know of.
//
// libc builds and ends each thread as always, with its own stack and thread-local storage. Only
// the clone, the exit and the switches are ours. All of this state is part of the snapshot.
#pragma once

#include <linux/futex.h>
#include <signal.h>

#include "runtime/arch/fast_path/trap.h"

// What the kernel would keep for a thread.
struct fiber {
    void *context; // While it is switched out.
    int tid;
    bool is_in_call;
    int *cleared_at_exit;
    uint64_t blocked_signals;
    stack_t alternate_stack;
    const struct robust_list_head *robust_list;
};

extern struct fiber *fiber_running;

// Makes the caller the first fiber.
void fibers_begin(uint64_t blocked_signals);

// Runs a new fiber from the return of `call` until it first yields. Returns its id.
int fiber_clone(const struct trap_frame *call, uintptr_t stack, void *thread_pointer, int *tid);

// Names the fiber that runs when this one yields or exits.
void fiber_choose_next(int tid);
void fiber_yield(void);
_Noreturn void fiber_exit(void);

bool fiber_exists(long tid);
