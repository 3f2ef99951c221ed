// The hooks before plain accesses. Most never get here: see pass/stub/near_hooks.c.
#include "runtime/check/shadow.h"
#include "runtime/check/watch.h"
#include "runtime/coverage/context.h"
#include "runtime/hooks/promotion.h"
#include "runtime/process.h"
#include "runtime/schedule/scheduler.h"

static bool is_marked(uint32_t position) {
    const struct context *context = context_of(position);
    uint32_t index = position - context->base;
    const struct function *function = context->function;
    return function->marks && index < function->code->site_count && function->marks[index];
}

static __attribute__((noinline)) void offer_turn(const struct access *access) {
    struct thread *self = access->thread;
    struct point *point = scheduler_intend(self, access->position, NULL,
                                           access->is_write ? OP_WRITE : OP_READ, access->address);
    self->intent.size = access->size;
    watch_check(access);
    if (scheduler_offer(self, promotion_offer(self, point)))
        scheduler_perform(self);
    watch_check(access);
}

static void on_access(const void *pointer, uint32_t position, size_t size, bool is_write) {
    uintptr_t address = (uintptr_t)pointer;
    struct thread *self = size ? runtime_enter() : NULL;
    if (!self)
        return;
    struct access access = {.thread = self,
                            .address = address,
                            .size = size,
                            .position = position & POSITION_MASK,
                            .is_write = is_write};
    if ((position & POSITION_ARMED) && !thread_is_alone() &&
        (promotion_is_general() || is_marked(access.position)))
        offer_turn(&access);
    self->history.last_position = access.position;
    self->history.last_address = address;
    if (plan_has(PLAN_CHECK))
        shadow_access(&access);
    runtime_leave_quietly(self);
}

#define SIZED_HOOKS(size)                                                                          \
    void __conzz_read##size(const void *address, uint32_t position) {                              \
        on_access(address, position, size, false);                                                 \
    }                                                                                              \
    void __conzz_write##size(const void *address, uint32_t position) {                             \
        on_access(address, position, size, true);                                                  \
    }

SIZED_HOOKS(1)
SIZED_HOOKS(2)
SIZED_HOOKS(4)
SIZED_HOOKS(8)

void __conzz_read(const void *address, uint32_t position, size_t size) {
    on_access(address, position, size < SIZE_MAX / 2 ? size : 0, false);
}

void __conzz_write(const void *address, uint32_t position, size_t size) {
    on_access(address, position, size < SIZE_MAX / 2 ? size : 0, true);
}
