// The hooks of both bodies that concern control flow: modules, function entries and loops.
#include <dlfcn.h>

#include "runtime/base/run.h"
#include "runtime/choosers/promotion.h"
#include "runtime/choosers/script/spins.h"
#include "runtime/core/choose.h"
#include "runtime/core/polling.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"
#include "runtime/entry/process.h"
#include "runtime/models/libc/loader.h"
#include "runtime/models/weak/unknown_code.h"
#include "runtime/observers/coverage/pairs.h"
#include "runtime/observers/races/recent.h"
#include "runtime/observers/races/segment.h"
#include "runtime/observers/races/sync.h"
#include "runtime/program/context.h"
#include "runtime/program/real.h"

enum { MISSES_BEFORE_CACHING = 256 };

static struct abi_cache_slot
    empty_cache[ABI_CACHE_SLOTS] SPARSE; // For threads that are not scheduled.
static THREAD_LOCAL bool is_closing_library;

_Thread_local struct abi_thread __conzz_thread = {
    .slice = 1, .cache = empty_cache, .recent = recent_slots, .epoch = 1ULL << 62};

void __conzz_module_load(const struct abi_module *module) {
    process_activate();
    struct task *self = runtime_enter();
    if (!self)
        return;
    module_add(module);
    runtime_leave_quietly(self);
}

// At exit a module stays mapped, and other threads may still be running its code.
void __conzz_module_unload(const struct abi_module *module) {
    struct task *self = is_closing_library ? runtime_enter() : NULL;
    if (!self)
        return;
    module_remove(module);
    self->carrier.hooks->slice++;
    runtime_leave_quietly(self);
}

EXPORT int dlclose(void *library) {
    loader_before_dlclose();
    bool was_closing = is_closing_library;
    is_closing_library = true;
    int result = REAL(dlclose)(library);
    is_closing_library = was_closing;
    return result;
}

// A small run leaves the cache empty, since its pages would cost more than they save.
static void cache_context(const struct abi_function *function, uint32_t caller, uint32_t context) {
    static unsigned misses;
    if (misses < MISSES_BEFORE_CACHING) {
        misses++;
        return;
    }
    uint64_t mixed = (uint64_t)caller * ABI_CACHE_MULTIPLIER + (uintptr_t)function;
    struct abi_cache_slot *slot =
        &__conzz_thread.cache[(mixed & ABI_CACHE_OFFSET_MASK) / sizeof *slot];
    slot->tag = mixed + __conzz_thread.slice;
    slot->context = context;
}

uint32_t __conzz_enter(const struct abi_function *function) {
    struct task *self = runtime_enter();
    if (!self)
        return 0;
    uint32_t caller = __conzz_thread.position;
    struct context *context = context_enter(function, caller);
    uint32_t entered = context->base | context->function->body;
    if (promotion_is_general())
        entered |= ABI_FULL_BODY | POSITION_ARMED;
    pairs_enter(self, context);
    bool is_from_unknown = UNLIKELY(this_run.keeps_stores) && unknown_code_entry(self, caller);
    if (plan_has(PLAN_TRACK_CALLS))
        sync_entry(self, caller);
    else if (!context->has_breakpoint && !is_from_unknown)
        cache_context(function, caller, entered);
    if (context->has_breakpoint) {
        scheduler_intend(self, context->base, NULL, OP_NONE, 0);
        scheduler_offer(self, OFFER_QUIET);
    }
    runtime_leave_quietly(self);
    return entered;
}

// Called by __conzz_quantum(), in runtime/arch/quantum.S.
__attribute__((used)) void quantum_with_state(uint32_t position, const uint64_t *state) {
    struct task *self = runtime_enter();
    __conzz_thread.fuel = QUANTUM_FUEL;
    if (!self)
        return;
    if (UNLIKELY(moves.is_listing) && spins_probe(self, position, state)) {
        segment_close(self); // So that we hear of the next turn's writes.
        runtime_leave_quietly(self);
        return;
    }
    scheduler_end_quantum(self, position);
    runtime_leave(self);
}

void __conzz_spin(uint32_t position) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    if (UNLIKELY(moves.is_listing))
        spins_note_spin(self);
    struct point *point = scheduler_intend(self, position, NULL, OP_NONE, 0);
    scheduler_offer(self, polling_observe_spin(self, point) ? OFFER_YIELD : OFFER_TURN);
    runtime_leave(self);
}

void __conzz_boundary(const void *callee, uint32_t position) {
    bool is_wanted = plan_has(PLAN_TRACK_CALLS) || this_run.keeps_stores;
    struct task *self = UNLIKELY(is_wanted) ? runtime_enter() : NULL;
    if (!self)
        return;
    if (plan_has(PLAN_TRACK_CALLS))
        sync_boundary(self, callee, position);
    if (this_run.keeps_stores)
        unknown_code_boundary(self, callee, position);
    runtime_leave_quietly(self);
}
