// runtime/program/context.h: the tree of calling contexts, and the positions within them.
//
// Each context owns a run of positions, one for each site of its function. So 32 bits name a
// whole call stack, and shadow memory can keep a stack with every access.
#pragma once

#include "runtime/program/module.h"

struct task;

struct context {
    uint64_t key; // A rolling xxHash of call sites; 0 for the root.
    struct function *function;
    uint32_t number; // Counts the contexts made before it.
    uint32_t base;   // Its first position.
    uint32_t caller; // The position that it was called from.
    bool has_breakpoint;

    // Kept by observers/coverage/pairs.c.
    uint32_t standing_count, standing_index;
    uint64_t paired_with; // The set of standing contexts when it was last entered.
    const struct task *last_thread;
};

void contexts_init(void);

// Applies new marks to the contexts that exist.
void contexts_rearm(void);

// The context of `code` when called from `caller`. A recursive call gets the context of the
// function's outer activation.
struct context *context_enter(const struct abi_function *code, uint32_t caller);

// These ignore a position's flag bits. An unknown position gives the root.
struct context *context_of(uint32_t position);
static inline const struct abi_site *position_site(uint32_t position) {
    const struct context *context = context_of(position);
    uint32_t index = (position & POSITION_MASK) - context->base;
    return &context->function->sites[index < context->function->code->site_count ? index : 0];
}

uint64_t position_site_key(uint32_t position);

// Walks the source frames of a position, from the innermost to the thread's first function.
struct stack_walk {
    uint32_t position;
    const struct abi_module *module;
    const struct abi_frame *frame; // NULL before the first step.
};

bool stack_next(struct stack_walk *walk);

// The walk's state at the innermost frame of the user's own code, or else at the innermost one.
// Never has a null frame.
struct stack_walk position_user_frame(uint32_t position);

// Of that frame.
uint64_t position_line_key(uint32_t position);
const char *position_file(uint32_t position);

// The function that the site calls, or "".
const char *position_callee(uint32_t position);
// Whether that is one of libc's or of Boost.Context's, which go on in another fiber.
bool position_switches_stacks(uint32_t position);
