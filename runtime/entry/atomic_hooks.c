// The hooks around atomic operations, fences and inline assembly.
#include <string.h>

#include "runtime/base/mix.h"
#include "runtime/base/run.h"
#include "runtime/core/choose.h"
#include "runtime/core/polling.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"
#include "runtime/models/weak/atomics.h"
#include "runtime/models/weak/repairs.h"
#include "runtime/models/weak/unknown_code.h"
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

// What the running thread's compare-and-swap was told to do, for the hook after it.
static struct comparing {
    struct released *clocks;
    bool is_spurious;
    struct repair repair;
} comparing;

static bool may_have_repairs(void) {
    return plan_has(PLAN_DESCRIBE) || this_run.channel->repair_count;
}

// The access comes after what the operation acquires, and before what it releases.
static void check(const struct access *access, unsigned order, bool loads,
                  struct released *clocks) {
    if (!plan_has(PLAN_CHECK))
        return;
    if (loads)
        sync_atomic(access, order, true, false, clocks);
    shadow_access(access);
    if (access->is_write)
        sync_atomic(access, order, loads, true, clocks);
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

static void fence(struct task *self, unsigned order) {
    if (!order)
        return;
    sync_fence(self, order);
    if (this_run.keeps_stores)
        atomics_fence(self, order);
}

ALWAYS_INLINE struct access pass_point(struct task *self, const void *address, uint32_t position,
                                       size_t size, const struct abi_site *site) {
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
    return access;
}

// All that a run with PLAN_CHECK does after the point. `expected` is NULL if the operation cannot
// be given another address. Returns the one on which it is to work.
static void *perform(const struct access *access, void *address, const struct abi_site *site,
                     const uint64_t *expected) {
    struct task *self = access->task;
    struct repair repair =
        UNLIKELY(may_have_repairs()) ? repair_at(access->position) : (struct repair){0};
    fence(self, repair.fence_before);
    unsigned order = site->order | repair.order;
    struct atomic_outcome outcome = {.place = address};
    if (UNLIKELY(this_run.keeps_stores) && expected)
        outcome =
            atomics_perform(&(struct atomic){.task = self,
                                             .address = address,
                                             .size = access->size,
                                             .position = access->position,
                                             .kind = site->kind,
                                             .order = order,
                                             .failure_order = site->failure_order | repair.order,
                                             .expected = *expected});
    else if (UNLIKELY(this_run.keeps_stores))
        atomics_perform_unseen(self, (uintptr_t)address, access->size);
    if (site->kind == ABI_SITE_ATOMIC_COMPARE) {
        comparing = (struct comparing){outcome.clocks, outcome.is_spurious, repair};
        return outcome.place;
    }
    check(access, order, site->kind != ABI_SITE_ATOMIC_STORE, outcome.clocks);
    fence(self, repair.fence_after);
    return outcome.place;
}

ALWAYS_INLINE void *on_atomic(void *address, uint32_t position, size_t size,
                              const uint64_t *expected) {
    struct task *self = runtime_enter();
    if (!self)
        return address;
    const struct abi_site *site = position_site(position);
    struct access access = pass_point(self, address, position, size, site);
    if (site->kind != ABI_SITE_ATOMIC_UPDATE)
        this_run.has_seen_weak |= site->order != ABI_ORDERS || (site->failure_order & ABI_MAY_FAIL);
    void *place = plan_has(PLAN_CHECK) ? perform(&access, address, site, expected) : address;
    if (UNLIKELY(plan_has(PLAN_DESCRIBE)))
        own_locks_note(&access, peek(place, size));
    runtime_leave_quietly(self);
    return place;
}

void __conzz_atomic(const void *address, uint32_t position, size_t size) {
    on_atomic((void *)address, position, size, NULL);
}

void *__conzz_atomic_at(void *address, uint32_t position, size_t size, uint64_t expected) {
    return on_atomic(address, position, size, &expected);
}

uint32_t __conzz_compared_at(const void *address, uint32_t position, size_t size,
                             uint32_t swapped) {
    struct task *self = runtime_enter();
    if (!self)
        return swapped;
    struct comparing told = comparing;
    comparing = (struct comparing){0};
    swapped = swapped && !told.is_spurious;
    const struct abi_site *site = position_site(position);
    struct access access = atomic_access(self, address, position, size, swapped);
    if (swapped)
        task_point(self, position)->polled = 0;
    watch_check(&access);
    check(&access, (swapped ? site->order : site->failure_order) | told.repair.order, true,
          told.clocks);
    fence(self, told.repair.fence_after);
    runtime_leave_quietly(self);
    return swapped;
}

void __conzz_compared(const void *address, uint32_t position, size_t size, uint32_t swapped) {
    __conzz_compared_at(address, position, size, swapped);
}

// Only an exhaustive search needs a scheduling point here, to put the fences in any order.
void __conzz_fence(uint32_t position) {
    struct task *self = plan_has(PLAN_CHECK) ? runtime_enter() : NULL;
    if (!self)
        return;
    if (UNLIKELY(run_is_exhaustive())) {
        scheduler_intend(self, position, NULL, OP_NONE, 0);
        scheduler_offer(self, OFFER_TURN);
    }
    unsigned order = position_site(position)->order;
    fence(self, UNLIKELY(may_have_repairs()) ? order | repair_at(position).order : order);
    runtime_leave_quietly(self);
}

void __conzz_assembly(uint32_t position) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    struct point *point = scheduler_intend(self, position, NULL, OP_NONE, 0);
    scheduler_offer(self, polling_observe(self, point, 0) ? OFFER_YIELD : OFFER_TURN);
    sync_unseen(self);
    unsigned manner =
        this_run.keeps_stores ? position_site(position)->failure_order : ABI_ONLY_PAUSES;
    if (manner == ABI_ONLY_FENCES)
        fence(self, ABI_ORDERS);
    else if (manner != ABI_ONLY_PAUSES)
        unknown_code_runs(self);
    runtime_leave_quietly(self);
}
