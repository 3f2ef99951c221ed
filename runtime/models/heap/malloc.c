// The allocator. Threads that we do not schedule get libc's, and their frees of our blocks are
// dropped: they run at times that the plan does not control.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/arch/address.h"
#include "runtime/choosers/promotion.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"
#include "runtime/heap/heap.h"
#include "runtime/models/libc/fault.h"
#include "runtime/observers/bugs/heap_errors.h"
#include "runtime/program/context.h"
#include "runtime/program/real.h"

// glibc's own names, which need no look-up.
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

// A failed `new` throws, which few programs mean to survive.
static bool is_made_to_fail(struct task *self) {
    return fault_strikes(self, "malloc", NULL) &&
           strncmp(position_callee(__conzz_thread.position), "_Zn", 3) != 0;
}

// libc also allocates while the thread is inside the runtime, as pthread_create does.
static void *allocate(size_t size, size_t alignment, bool must_be_zero) {
    struct task *self = task_self;
    if (!self)
        return must_be_zero ? __libc_calloc(1, size) : __libc_memalign(alignment, size);
    bool has_entered = runtime_enter() != NULL;
    void *block = has_entered && is_made_to_fail(self)
                      ? NULL
                      : heap_allocate(self, size, alignment, must_be_zero);
    if (has_entered)
        runtime_leave_quietly(self);
    if (!block)
        errno = ENOMEM;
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

// Under a sanitizer a pointer never gets here, so one that is not ours is libc's.
EXPORT void free(void *block) {
    struct task *self = task_self;
    if (!heap_owns(block)) {
        __libc_free(block);
    } else if (self) {
        bool has_entered = runtime_enter() != NULL;
        if (has_entered && !task_is_alone())
            offer_turn(self, block);
        enum heap_outcome outcome = heap_free(self, block);
        if (UNLIKELY(outcome != HEAP_FREED))
            heap_errors_report_free(self, block, outcome);
        if (has_entered)
            runtime_leave_quietly(self);
    }
}

EXPORT void *malloc(size_t size) { return allocate(size, 16, false); }

EXPORT void *calloc(size_t count, size_t size) {
    size_t total = 0;
    return allocate(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total, 16, true);
}

// A block that grows nearly always moves, so that a stale pointer to it shows. A large one stays
// while it fits, or growing it in small steps would take quadratic time.
EXPORT void *realloc(void *block, size_t size) {
    if (block && !heap_owns(block))
        return __libc_realloc(block, size);
    if (block && size && task_self) {
        struct task *self = runtime_enter();
        bool has_stayed = self && heap_resize(block, size);
        if (self)
            runtime_leave_quietly(self);
        if (has_stayed)
            return block;
    }
    void *moved = block && !size ? NULL : allocate(size, 16, false);
    if (block && moved)
        memcpy(moved, block, heap_size(block) < size ? heap_size(block) : size);
    if (moved || !size)
        free(block);
    return moved;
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
