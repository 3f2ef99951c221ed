#include "runtime/models/weak/repairs.h"

#include <string.h>

#include "runtime/base/compiler.h"
#include "runtime/base/mix.h"
#include "runtime/base/run.h"
#include "runtime/log/trace_writer.h"
#include "runtime/memory/table.h"
#include "runtime/program/context.h"

static struct table operations; // From a position to its operation's key.
static struct table listed;

// Portable code wraps its atomics, and says in the wrapper's caller what order it needs.
static bool is_wrapper(const struct stack_walk *walk, bool is_fence) {
    const char *name = walk->module->strings + walk->frame->function;
    return is_fence ? strcasestr(name, "fence") || strcasestr(name, "barrier")
                    : (walk->frame->traits & ABI_TRAIT_RELAYS) && strcasestr(name, "atomic");
}

static struct stack_walk find_order(uint32_t position) {
    struct stack_walk walk = position_user_frame(position);
    bool is_fence = position_site(position)->kind == ABI_SITE_FENCE;
    for (struct stack_walk caller = walk; is_wrapper(&walk, is_fence) && stack_next(&caller);)
        if (!caller.frame->is_standard)
            walk = caller;
    return walk;
}

static uint64_t meet_operation(uint32_t position) {
    const struct abi_site *site = position_site(position);
    struct stack_walk walk = find_order(position);
    uint64_t key = mix(walk.frame->line_key, (uint64_t)site->kind << 8 | site->order);
    struct trace_weak_operation record = {
        .key = key, .line = walk.frame->line, .kind = site->kind, .order = site->order};
    if (plan_has(PLAN_DESCRIBE) && !(site->order & ABI_SEQUENTIAL) && table_add(&listed, key))
        trace_write_text(TRACE_WEAK_OPERATION, &record, sizeof record,
                         walk.module->strings + walk.frame->file,
                         walk.module->strings + walk.frame->function);
    return key;
}

OUT_OF_LINE struct repair repair_at(uint32_t position) {
    position &= POSITION_MASK;
    const struct table_slot *known = table_find(&operations, position + 1ULL);
    uint64_t key = known ? known->number : meet_operation(position);
    if (!known)
        table_slot(&operations, position + 1ULL)->number = key;
    const struct channel *channel = this_run.channel;
    for (uint32_t i = 0; i < at_most(channel->repair_count, MOST_REPAIRS); i++)
        if (channel->repairs[i].operation == key)
            return channel->repairs[i];
    return (struct repair){0};
}
