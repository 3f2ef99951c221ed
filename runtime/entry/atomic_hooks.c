// The hooks around atomic operations, fences and inline assembly.
#include <string.h>

#include "runtime/base/mix.h"
#include "runtime/base/run.h"
#include "runtime/core/choose.h"
#include "runtime/core/polling.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"
#include "runtime/observers/bugs/access.h"
#include "runtime/observers/bugs/heap_errors.h"
#include "runtime/observers/bugs/own_locks.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/watch.h"
#include "runtime/processes/shared_memory.h"
#include "runtime/program/context.h"

static uint64_t peek(const void *address, size_t size) {
    if (size >= 8)
        return *(const volatile uint64_t *)address;
    if (size >= 4)
        return *(const volatile uint32_t *)address;
    return size >= 2 ? *(const volatile uint16_t *)address : *(const volatile uint8_t *)address;
}

// The access comes after what the operation acquires, and before what it releases.
static void check(const struct access *access, unsigned order, bool loads) {
    if (!plan_has(PLAN_CHECK))
        return;
    if (loads)
        sync_atomic(access, order, true, false);
    shadow_access(access);
    if (access->is_write)
        sync_atomic(access, order, loads, true);
}

static struct access atomic_access(struct task *self, const void *address, uint32_t position,
                                   size_t size, bool is_write) {
    return (struct access){.task = self,
                           .address = shared_memory_unalias((uintptr_t)address),
                           .size = size,
                           .position = position & POSITION_MASK,
                           .is_write = is_write,
                           .is_atomic = true};
}

void __conzz_atomic(const void *address, uint32_t position, size_t size) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    const struct abi_site *site = position_site(position);
    bool is_load = site->kind == ABI_SITE_ATOMIC_LOAD;
    bool is_compare = site->kind == ABI_SITE_ATOMIC_COMPARE;
    struct access access = atomic_access(self, address, position, size, !is_load && !is_compare);
    struct point *point =
        scheduler_intend(self, position, NULL, is_load ? OP_READ : OP_WRITE, access.address);
    self->intent.size = size;
    self->intent.is_atomic = true;
    task_last_access(self)->position = access.position;
    task_last_access(self)->address = access.address;

    watch_check(&access);
    bool gives_way = polling_observe(self, point, mix(access.address, peek(address, size)));
    scheduler_offer(self, gives_way ? OFFER_YIELD : OFFER_TURN);
    if (UNLIKELY(self->pending))
        task_interrupt(self);
    heap_errors_check(self, address);
    scheduler_perform(self);
    if (!is_compare)
        check(&access, site->order, site->kind != ABI_SITE_ATOMIC_STORE);
    if (UNLIKELY(plan_has(PLAN_DESCRIBE)))
        own_locks_note(&access, peek(address, size));
    runtime_leave_quietly(self);
}

void __conzz_compared(const void *address, uint32_t position, size_t size, uint32_t swapped) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    const struct abi_site *site = position_site(position);
    struct access access = atomic_access(self, address, position, size, swapped != 0);
    if (swapped)
        task_point(self, position)->polled = 0;
    watch_check(&access);
    check(&access, swapped ? site->order : site->failure_order, true);
    runtime_leave_quietly(self);
}

// Threads run one at a time, so a fence orders nothing new and needs no scheduling point.
void __conzz_fence(uint32_t position) {
    struct task *self = plan_has(PLAN_CHECK) ? runtime_enter() : NULL;
    if (!self)
        return;
    sync_fence(self, position_site(position)->order);
    runtime_leave_quietly(self);
}

void __conzz_assembly(uint32_t position) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    struct point *point = scheduler_intend(self, position, NULL, OP_NONE, 0);
    scheduler_offer(self, polling_observe(self, point, 0) ? OFFER_YIELD : OFFER_TURN);
    sync_unseen(self);
    runtime_leave_quietly(self);
}
