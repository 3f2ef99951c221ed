// The allocator. Threads that we do not schedule get the next one, which is libc's unless the
// program links another. Their frees of our blocks are dropped: they run at times that the plan
// does not control.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/arch/address.h"
#include "runtime/base/run.h"
#include "runtime/choosers/promotion.h"
#include "runtime/core/events.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"
#include "runtime/heap/heap.h"
#include "runtime/models/heap/allocator.h"
#include "runtime/models/heap/heap_hooks.h"
#include "runtime/models/libc/fault.h"
#include "runtime/observers/bugs/heap_errors.h"
#include "runtime/observers/bugs/leaks.h"
#include "runtime/observers/bugs/misuse.h"
#include "runtime/observers/races/implied.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/program/context.h"
#include "runtime/program/real.h"

static struct next_allocator {
    __typeof__(&malloc) malloc;
    __typeof__(&calloc) calloc;
    __typeof__(&memalign) memalign;
    __typeof__(&realloc) realloc;
    __typeof__(&free) free;
} next_calls;

// All are looked up at once, before dlsym() has a message of its own to free.
static const struct next_allocator *next(void) {
    if (UNLIKELY(!next_calls.free))
        next_calls = (struct next_allocator){REAL(malloc), REAL(calloc), REAL(memalign),
                                             REAL(realloc), REAL(free)};
    return &next_calls;
}

// A failed `new` throws, which few programs mean to survive.
static bool is_made_to_fail(struct task *self) {
    return fault_strikes(self, "malloc", NULL) &&
           strncmp(position_callee(__conzz_thread.position), "_Zn", 3) != 0;
}

static void *allocate_next(size_t size, size_t alignment, bool must_be_zero) {
    if (must_be_zero)
        return next()->calloc(1, size);
    return alignment ? next()->memalign(alignment, size) : next()->malloc(size);
}

// The allocator runs as the program's code does, since its other calls take the same locks.
static OUT_OF_LINE void *allocate_in_theirs(size_t size, size_t alignment, bool must_be_zero) {
    struct task *self = runtime_enter();
    bool fails = self && is_made_to_fail(self);
    if (self)
        runtime_leave_quietly(self);
    if (fails) {
        errno = ENOMEM;
        return NULL;
    }
    void *block = allocate_next(size, alignment, must_be_zero);
    if (block && self) {
        runtime_enter();
        event_block_reused((uintptr_t)block, size);
        runtime_leave_quietly(self);
    }
    return block;
}

// `alignment` is 0 for the usual one. libc also allocates while the thread is inside the runtime,
// as pthread_create does.
static void *allocate(size_t size, size_t alignment, bool must_be_zero) {
    struct task *self = task_self;
    if (!self)
        return allocate_next(size, alignment, must_be_zero);
    if (UNLIKELY(allocator_stays))
        return allocate_in_theirs(size, alignment, must_be_zero);
    bool has_entered = runtime_enter() != NULL;
    void *block = has_entered && is_made_to_fail(self)
                      ? NULL
                      : heap_allocate(self, size, alignment ? alignment : 16, must_be_zero);
    if (has_entered) {
        if (UNLIKELY(misuse_handlers))
            misuse_check_unsafe_call(self);
        if (plan_has(PLAN_CHECK) && block && !task_is_alone())
            implied_allocate(self, (uintptr_t)block, size);
        runtime_leave_quietly(self);
    }
    if (!block)
        errno = ENOMEM;
    else if (UNLIKELY(heap_hook_count) && has_entered)
        heap_hooks_allocated(block, size);
    return block;
}

// Only where the program itself frees: libc may hold a lock around its own calls.
static void offer_turn(struct task *self, const void *block) {
    uint32_t position = __conzz_thread.position;
    struct point *point = task_point(self, position);
    if (!point->is_promoted && !point->has_breakpoint && !promotion_is_general())
        return;
    const char *callee = position_callee(position);
    if (strcmp(callee, "free") != 0 && strcmp(callee, "realloc") != 0 &&
        strncmp(callee, "_Zd", 3) != 0)
        return;
    scheduler_intend(self, position, "free", OP_FREE, (uintptr_t)block);
    if (scheduler_offer(self, promotion_offer(self, point)))
        scheduler_perform(self);
}

static void free_ours(void *block) {
    struct task *self = task_self;
    if (!self) {
        leaks_note_late_free(block);
        return;
    }
    if (UNLIKELY(heap_hook_count) && !self->carrier.in_runtime)
        heap_hooks_freeing(block);
    bool has_entered = runtime_enter() != NULL;
    if (has_entered && !task_is_alone())
        offer_turn(self, block);
    if (UNLIKELY(misuse_handlers) && has_entered)
        misuse_check_unsafe_call(self);
    enum heap_outcome outcome = heap_free(self, block);
    if (UNLIKELY(outcome != HEAP_FREED))
        heap_errors_report_free(self, block, outcome);
    if (has_entered)
        runtime_leave_quietly(self);
}

// Under a sanitizer a pointer never gets here, so one that is not ours is the next allocator's.
EXPORT void free(void *block) {
    if (heap_owns(block))
        free_ours(block);
    else
        next()->free(block);
}

EXPORT void *malloc(size_t size) { return allocate(size, 0, false); }

EXPORT void *calloc(size_t count, size_t size) {
    size_t total = 0;
    return allocate(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total, 0, true);
}

// A block that grows nearly always moves, so that a stale pointer to it shows. A large one stays
// while it fits, or growing it in small steps would take quadratic time.
static void *move_ours(void *block, size_t size) {
    if (block && size && task_self) {
        struct task *self = runtime_enter();
        bool has_stayed = self && heap_resize(block, size);
        if (self)
            runtime_leave_quietly(self);
        if (has_stayed)
            return block;
    }
    void *moved = block && !size ? NULL : allocate(size, 0, false);
    if (block && moved)
        memcpy(moved, block, heap_size(block) < size ? heap_size(block) : size);
    if (block && (moved || !size))
        free_ours(block);
    return moved;
}

EXPORT void *realloc(void *block, size_t size) {
    return block && !heap_owns(block) ? next()->realloc(block, size) : move_ours(block, size);
}

EXPORT void *memalign(size_t alignment, size_t size) {
    size_t power = 16;
    while (power < alignment && power < SIZE_MAX / 2)
        power *= 2;
    return allocate(size, power, false);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

EXPORT void *valloc(size_t size) { return memalign(PAGE_BYTES, size); }

EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return EINVAL;
    void *result = memalign(alignment, size);
    if (result)
        *block = result;
    return result ? 0 : ENOMEM;
}

EXPORT size_t malloc_usable_size(void *block) {
    return heap_owns(block) ? heap_size(block) : REAL(malloc_usable_size)(block);
}

// A program's own free() may end in these, and be given a block from a call that it has left to us.
EXPORT void __libc_free(void *block) {
    if (heap_owns(block))
        free_ours(block);
    else
        REAL(__libc_free)(block);
}

EXPORT void *__libc_realloc(void *block, size_t size) {
    return heap_owns(block) ? move_ours(block, size) : REAL(__libc_realloc)(block, size);
}
