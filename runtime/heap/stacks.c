#include "runtime/heap/stacks.h"

#include <sys/mman.h>

#include "runtime/arch/address.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/memory/arena.h"
#include "runtime/memory/budget.h"
#include "runtime/memory/region.h"

struct spare {
    uintptr_t base;
    size_t size;
};

static struct {
    struct region region;
    struct spare *spares;
    unsigned spare_count, spare_capacity;
} stacks;

void stacks_init(void) { region_reserve(&stacks.region, 0, 1ULL << 37); }

static uintptr_t take_fresh(size_t size) {
    budget_expect(size);
    void *guard = region_take(&stacks.region, PAGE_BYTES + size, PAGE_BYTES);
    if (!guard) {
        // Without a limit the region is full, and libc can find a stack elsewhere.
        if (budget_address_limit() != UINT64_MAX && !budget_is_refused_natively(size))
            budget_stop_for_room();
        return 0;
    }
    RAW_SYSCALL(SYS_mprotect, guard, PAGE_BYTES, PROT_NONE);
    return (uintptr_t)guard + PAGE_BYTES;
}

static uintptr_t take_spare(size_t size) {
    for (unsigned i = stacks.spare_count; i--;) {
        if (stacks.spares[i].size == size) {
            uintptr_t base = stacks.spares[i].base;
            stacks.spares[i] = stacks.spares[--stacks.spare_count];
            return base;
        }
    }
    return 0;
}

uintptr_t stack_take(size_t size) {
    uintptr_t base = take_spare(size);
    if (!base)
        base = take_fresh(size);
    stacks.region.wanted += base ? size - STACK_EXTRA_BYTES : 0;
    return base;
}

void stack_return(uintptr_t base, size_t size) {
    stacks.region.wanted -= size - STACK_EXTRA_BYTES;
    stacks.spares = arena_grow(stacks.spares, sizeof *stacks.spares, &stacks.spare_capacity,
                               stacks.spare_count + 1);
    stacks.spares[stacks.spare_count++] = (struct spare){base, size};
}
