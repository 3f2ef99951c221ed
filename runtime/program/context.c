#include "runtime/program/context.h"

#include <string.h>

#include "common/format/hash.h"
#include "runtime/base/mix.h"
#include "runtime/base/run.h"
#include "runtime/log/limit.h"
#include "runtime/log/stop.h"
#include "runtime/memory/arena.h"
#include "runtime/memory/table.h"
#include "runtime/program/marks.h"

enum {
    GRANULE_SHIFT = 4, // Contexts start at multiples of 16 positions.
    // Past either limit a function's new contexts all count as called from the root.
    MOST_CONTEXTS = 1 << 20,
    MOST_GRANULES = 1 << 23,
};

static struct context root = {.function = &function_outside};

static struct {
    struct context **owners; // By granule.
    unsigned granule_count, granule_capacity, count;
    struct table calls; // From caller and callee to context.
} contexts;

static void claim_positions(struct context *context) {
    unsigned granules = (context->function->code->site_count >> GRANULE_SHIFT) + 1;
    if (contexts.granule_count + granules > POSITION_MASK >> GRANULE_SHIFT)
        run_refuse("the program runs more code than the runtime can number\n"
                   "  fuzz a smaller test, or build less of it with conzz-cc");
    contexts.owners = arena_grow(contexts.owners, sizeof(void *), &contexts.granule_capacity,
                                 contexts.granule_count + granules);
    context->base = contexts.granule_count << GRANULE_SHIFT;
    while (granules--)
        contexts.owners[contexts.granule_count++] = context;
}

void contexts_init(void) { claim_positions(&root); }

void contexts_rearm(void) {
    if (!marks_have_entries())
        return;
    for (unsigned granule = 1; granule < contexts.granule_count; granule++) {
        struct context *context = contexts.owners[granule];
        if (context != contexts.owners[granule - 1] && marks_have_entry(context->key))
            context->has_breakpoint = true;
    }
}

struct context *context_of(uint32_t position) {
    uint32_t granule = (position & POSITION_MASK) >> GRANULE_SHIFT;
    return granule < contexts.granule_count ? contexts.owners[granule] : &root;
}

uint64_t position_site_key(uint32_t position) {
    return function_site_key(context_of(position)->function, position_site(position));
}

static bool is_called_by(const struct abi_function *code, uint32_t position) {
    const struct abi_module *module = code->module;
    const struct abi_frame *entry = &module->frames[module->sites[code->first_site].frame];
    return !strcmp(position_callee(position), module->strings + entry->function);
}

bool position_switches_stacks(uint32_t position) {
    const char *callee = position_callee(position);
    return strstr(callee, "fcontext") || !strcmp(callee, "swapcontext") ||
           !strcmp(callee, "setcontext");
}

static struct context *find_or_make(const struct abi_function *code, uint32_t caller) {
    // A fiber's stack begins with its own first function, whoever switched to it.
    if (*position_callee(caller) && !plan_has(PLAN_FIRST_MODELS) &&
        position_switches_stacks(caller) && !is_called_by(code, caller))
        caller = 0;
    struct function *function = module_function(code);
    struct context *parent = context_of(caller);
    for (struct context *outer = parent; outer != &root; outer = context_of(outer->caller))
        if (outer->function == function)
            return outer;
    if (caller && (contexts.count >= MOST_CONTEXTS || contexts.granule_count >= MOST_GRANULES)) {
        limit_reached(LIMIT_CONTEXTS);
        return NULL;
    }

    struct context *context = arena_allocate(sizeof *context);
    context->key = hash_roll(hash_roll(parent->key, position_site_key(caller)), code->key);
    context->function = function;
    context->caller = caller;
    context->has_breakpoint = marks_have_entry(context->key);
    claim_positions(context);
    context->number = contexts.count++;
    return context;
}

struct context *context_enter(const struct abi_function *code, uint32_t caller) {
    for (caller &= POSITION_MASK;; caller = 0) {
        uint64_t call = mix((uintptr_t)code, caller);
        const struct table_slot *known = table_find(&contexts.calls, call);
        struct context *context = known ? known->pointer : NULL;
        if (context && context->function->code == code)
            return context;
        context = find_or_make(code, caller);
        if (context) {
            table_slot(&contexts.calls, call)->pointer = context;
            return context;
        }
    }
}

bool stack_next(struct stack_walk *walk) {
    if (walk->frame && walk->frame->inlined_at != ABI_NO_FRAME) {
        walk->frame = &walk->module->frames[walk->frame->inlined_at];
        return true;
    }
    if (walk->frame)
        walk->position = context_of(walk->position)->caller;
    const struct context *context = context_of(walk->position);
    if (context == &root)
        return false;
    walk->module = context->function->code->module;
    walk->frame = &walk->module->frames[position_site(walk->position)->frame];
    return true;
}

struct stack_walk position_user_frame(uint32_t position) {
    for (struct stack_walk walk = {.position = position}; stack_next(&walk);)
        if (!walk.frame->is_standard)
            return walk;
    const struct abi_module *module = context_of(position)->function->code->module;
    return (struct stack_walk){position, module, &module->frames[position_site(position)->frame]};
}

uint64_t position_line_key(uint32_t position) {
    return position_user_frame(position).frame->line_key;
}

const char *position_file(uint32_t position) {
    struct stack_walk walk = position_user_frame(position);
    return walk.module->strings + walk.frame->file;
}

const char *position_callee(uint32_t position) {
    return context_of(position)->function->code->module->strings + position_site(position)->callee;
}
