#include "runtime/heap/stacks.h"

#include <sys/mman.h>

#include "runtime/base/arena.h"
#include "runtime/base/raw_syscall.h"

static struct region stacks;

static struct spare {
    uintptr_t base;
    size_t size;
} * spares;
static unsigned spare_count, spare_capacity;

void stacks_init(void) { stacks = region_reserve(1ULL << 37); }

uintptr_t stack_take(size_t size) {
    for (unsigned i = spare_count; i--;) {
        if (spares[i].size == size) {
            uintptr_t base = spares[i].base;
            spares[i] = spares[--spare_count];
            return base;
        }
    }
    void *guard = region_take(&stacks, PAGE_BYTES + size, PAGE_BYTES);
    if (!guard)
        return 0;
    RAW_SYSCALL(SYS_mprotect, guard, PAGE_BYTES, PROT_NONE);
    return (uintptr_t)guard + PAGE_BYTES;
}

void stack_return(uintptr_t base, size_t size) {
    spares = arena_grow(spares, sizeof *spares, &spare_capacity, spare_count + 1);
    spares[spare_count++] = (struct spare){base, size};
}
