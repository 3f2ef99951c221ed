// The hooks around the locks of a library, in the kernel's seqcounts, and in an allocator of the
// program's own.
#include "runtime/core/events.h"
#include "runtime/core/turn.h"
#include "runtime/core/wait.h"
#include "runtime/observers/bugs/own_heap.h"
#include "runtime/observers/races/rules.h"
#include "runtime/observers/races/sync.h"

// The library does its own waiting.
void __conzz_library_lock(const void *lock, uint32_t step) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    if (step == ABI_WILL_LOCK)
        wait_point(self, NULL, OP_LOCK, lock);
    else if (step == ABI_HAS_LOCKED)
        sync_lock(self, lock, false);
    else
        sync_unlock(self, lock);
    runtime_leave_quietly(self);
}

void __conzz_kernel_step(uint32_t step) {
    struct task *self = this_run.race_rules == RULES_KERNEL ? runtime_enter() : NULL;
    if (!self)
        return;
    rules_take_kernel_step(self, step);
    runtime_leave_quietly(self);
}

void __conzz_allocator_enter(const void *old, uint32_t frees) {
    struct task *self = runtime_enter();
    own_heap_depth++;
    if (!self)
        return;
    size_t size = own_heap_release(self, (uintptr_t)old, frees);
    if (size && frees)
        event_frees(self, (uintptr_t)old, size);
    runtime_leave_quietly(self);
}

void __conzz_allocator_leave(const void *block, size_t size) {
    own_heap_depth--;
    struct task *self = block ? runtime_enter() : NULL;
    if (!self)
        return;
    own_heap_add(self, (uintptr_t)block, size);
    event_block_reused((uintptr_t)block, size);
    runtime_leave_quietly(self);
}
