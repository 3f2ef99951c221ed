// runtime/arch/registers.h: what a signal handler's context says of the interrupted code.
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

static inline uintptr_t registers_program_counter(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

// Whether the signal found the thread in a system call that may last.
static inline bool registers_show_system_call(const ucontext_t *context) {
    const unsigned char *next = (const unsigned char *)registers_program_counter(context);
    greg_t result = context->uc_mcontext.gregs[REG_RAX];
    bool will_restart = next[0] == 0x0f && next[1] == 0x05;
    return will_restart ||
           ((result == -EINTR || result == -EPIPE) && next[-2] == 0x0f && next[-1] == 0x05);
}
