// The hooks before plain accesses. Most never get here: see pass/stub/near_hooks.c.
#include "runtime/entry/memory_hooks.h"

#include "common/format/stand_ins.h"
#include "runtime/base/run.h"
#include "runtime/choosers/hurry.h"
#include "runtime/choosers/promotion.h"
#include "runtime/choosers/script/spins.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"
#include "runtime/models/signal/signal.h"
#include "runtime/observers/bugs/access.h"
#include "runtime/observers/races/recent.h"
#include "runtime/observers/races/segment.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/observers/races/shadow_cell.h"
#include "runtime/observers/races/shadow_map.h"
#include "runtime/observers/races/watch.h"
#include "runtime/processes/shared_memory.h"
#include "runtime/program/context.h"

static uint32_t arming; // POSITION_ARMED, or 0.

void memory_hooks_arm_all(void) { arming = POSITION_ARMED; }

// Keeps the table in front of these hooks from settling the next access.
static void hear_next_access(void) {
    if (arming)
        recent_suspend();
}

static bool is_marked(uint32_t position) {
    const struct context *context = context_of(position);
    uint32_t index = position - context->base;
    const struct function *function = context->function;
    return function->marks && index < function->code->site_count && function->marks[index];
}

static OUT_OF_LINE void offer_turn(const struct access *access) {
    struct task *self = access->task;
    struct point *point = scheduler_intend(self, access->position, NULL,
                                           access->is_write ? OP_WRITE : OP_READ, access->address);
    self->intent.size = access->size;
    watch_check(access);
    bool is_step = scheduler_offer(self, promotion_offer(self, point));
    if (UNLIKELY(self->pending) && (is_step || point->has_breakpoint))
        task_interrupt(self);
    if (is_step)
        scheduler_perform(self);
    watch_check(access);
}

static struct access plain_access(struct task *self, uintptr_t address, uint32_t position,
                                  size_t size, bool is_write) {
    return (struct access){.task = self,
                           .address = address,
                           .size = size,
                           .position = position & POSITION_MASK,
                           .is_write = is_write};
}

static void note_last(const struct access *access) {
    task_last_access(access->task)->position = access->position;
    task_last_access(access->task)->address = access->address;
    if (UNLIKELY(moves.is_listing) && access->is_write)
        spins_note_write(access->task, access->address);
}

static OUT_OF_LINE void on_any_access(uintptr_t address, uint32_t position, size_t size,
                                      bool is_write) {
    if (!size || size >= SIZE_MAX / 2)
        return;
    if (UNLIKELY(is_stand_in_for_lock(address)) && !signal_handled_set())
        return;
    address = shared_memory_unalias(address);
    if (!(position & POSITION_ARMED) && task_self &&
        shadow_has(segment_of(task_self), address, size, is_write))
        return;
    struct task *self = runtime_enter();
    if (!self)
        return;
    struct access access = plain_access(self, address, position, size, is_write);
    if ((position & POSITION_ARMED) && !task_is_alone() &&
        (promotion_is_general() || is_marked(access.position)))
        offer_turn(&access);
    note_last(&access);
    if (plan_has(PLAN_CHECK))
        shadow_access(&access);
    runtime_leave_quietly(self);
}

static OUT_OF_LINE void on_new_access(uintptr_t address, uint32_t position, size_t size,
                                      bool is_write, struct word_cells *word) {
    // A thread that has lost the turn must look for its cells again.
    struct task *self = task_self;
    if (UNLIKELY(self->carrier.in_runtime || !runtime_enter_at_once(self))) {
        on_any_access(address, position, size, is_write);
        return;
    }
    struct access access = plain_access(self, address, position, size, is_write);
    note_last(&access);
    shadow_access_word(&access, word);
    runtime_leave_quietly(self);
}

// The common case: within one word, whose cells exist, at a site that the plan does not mark.
ALWAYS_INLINE void check_short_access(uintptr_t address, uint32_t position, size_t size,
                                      bool is_write) {
    recent_note_miss();
    __builtin_prefetch((const void *)address); // So that its cache miss overlaps the cells'.
    struct word_cells *word = shadow_map_find(address);
    uint32_t bytes = word_bytes(address, size);
    if (UNLIKELY(!task_self || !word || bytes > CELL_BYTES))
        on_any_access(address, position, size, is_write);
    else if (!word_has(word, segment_of(task_self), bytes, is_write))
        on_new_access(address, position, size, is_write, word);
}

// One marked site brings all of its function's accesses here, and the others should cost little.
static OUT_OF_LINE void on_armed_access(uintptr_t address, uint32_t position, size_t size,
                                        bool is_write) {
    struct task *self = task_self;
    bool is_unmarked = false;
    if (LIKELY(self && !self->carrier.in_runtime && runtime_enter_at_once(self))) {
        hurry_armed_accesses++;
        is_unmarked = !promotion_is_general() && !is_marked(position & POSITION_MASK);
        runtime_leave_quietly(self);
    }
    if (!is_unmarked)
        on_any_access(address, position, size, is_write);
    else if (plan_has(PLAN_CHECK))
        check_short_access(address, position & ~POSITION_ARMED, size, is_write);
    hear_next_access();
}

ALWAYS_INLINE void on_short_access(uintptr_t address, uint32_t position, size_t size,
                                   bool is_write) {
    if (UNLIKELY((position | arming) & POSITION_ARMED))
        on_armed_access(address, position | POSITION_ARMED, size, is_write);
    else
        check_short_access(address, position, size, is_write);
}

#define SIZED_HOOKS(size)                                                                          \
    void __conzz_read##size(const void *address, uint32_t position) {                              \
        on_short_access((uintptr_t)address, position, size, false);                                \
    }                                                                                              \
    void __conzz_write##size(const void *address, uint32_t position) {                             \
        on_short_access((uintptr_t)address, position, size, true);                                 \
    }

SIZED_HOOKS(1)
SIZED_HOOKS(2)
SIZED_HOOKS(4)
SIZED_HOOKS(8)

void __conzz_read(const void *address, uint32_t position, size_t size) {
    recent_note_miss();
    on_any_access((uintptr_t)address, position | arming, size, false);
    hear_next_access();
}

void __conzz_write(const void *address, uint32_t position, size_t size) {
    recent_note_miss();
    on_any_access((uintptr_t)address, position | arming, size, true);
    hear_next_access();
}
