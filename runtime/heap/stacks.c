#include "runtime/heap/stacks.h"

#include <sys/mman.h>

#include "runtime/base/arena.h"
#include "runtime/base/budget.h"
#include "runtime/base/raw_syscall.h"

static struct region stacks;

static struct spare {
    uintptr_t base;
    size_t size;
} * spares;
static unsigned spare_count, spare_capacity;

void stacks_init(void) { region_reserve(&stacks, 0, 1ULL << 37); }

static uintptr_t take_fresh(size_t size) {
    budget_expect(size);
    void *guard = region_take(&stacks, PAGE_BYTES + size, PAGE_BYTES);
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
    for (unsigned i = spare_count; i--;) {
        if (spares[i].size == size) {
            uintptr_t base = spares[i].base;
            spares[i] = spares[--spare_count];
            return base;
        }
    }
    return 0;
}

uintptr_t stack_take(size_t size) {
    uintptr_t base = take_spare(size);
    if (!base)
        base = take_fresh(size);
    stacks.wanted += base ? size - STACK_EXTRA_BYTES : 0;
    return base;
}

void stack_return(uintptr_t base, size_t size) {
    stacks.wanted -= size - STACK_EXTRA_BYTES;
    spares = arena_grow(spares, sizeof *spares, &spare_capacity, spare_count + 1);
    spares[spare_count++] = (struct spare){base, size};
}
