#include "runtime/heap/quarantine.h"

#include <string.h>

#include "runtime/base/shortcut.h"
#include "runtime/core/task.h"
#include "runtime/log/check.h"
#include "runtime/log/limit.h"
#include "runtime/memory/arena.h"

enum {
    // These three decide the addresses that witnesses have seen, so they cannot change.
    USUAL_BYTES = 1 << 20,
    USUAL_BLOCKS = 1 << 14,
    LEAST_BLOCKS = 4, // However large they are.

    LONG_BYTES = 32 << 20,
    LONG_DIVISOR = 16, // Of the limit on memory, at most: shadow memory triples it.
    BLOCK_COST = 48,   // Its header, and its entries in the heap's lists.
    CLASS_SHIFT = 56,  // An entry is an address, with the size class from here up.
};

static uintptr_t usual_ring[USUAL_BLOCKS] SPARSE;

static struct {
    uintptr_t *ring;
    size_t mask, first, count, bytes;
} quarantine = {.ring = usual_ring, .mask = USUAL_BLOCKS - 1};

void quarantine_add(struct chunk *chunk, unsigned size_class, size_t size) {
    quarantine.ring[(quarantine.first + quarantine.count++) & quarantine.mask] =
        (uintptr_t)chunk | (uintptr_t)size_class << CLASS_SHIFT;
    quarantine.bytes += size;
}

// The ring is full. With its entries in both halves, each is where the new mask looks for it.
static void grow_ring(void) {
    size_t size = quarantine.count * sizeof *quarantine.ring;
    char *larger = arena_keep(2 * size);
    memcpy(larger, quarantine.ring, size);
    memcpy(larger + size, quarantine.ring, size);
    quarantine.ring = (uintptr_t *)larger;
    quarantine.mask = 2 * quarantine.count - 1;
}

static OUT_OF_LINE bool is_over_long(void) {
    // The fast path would have to put all those pages back after every later run.
    if (shortcut_is_in_place())
        shortcut.give_up("frees of more than 1 MiB");
    uint64_t share = (this_run.memory_limit - 1) / LONG_DIVISOR;
    if (quarantine.bytes + quarantine.count * BLOCK_COST <=
        (share < LONG_BYTES ? share : LONG_BYTES)) {
        if (quarantine.count > quarantine.mask)
            grow_ring();
        return false;
    }
    if (!task_is_alone())
        limit_reached_in_run(LIMIT_QUARANTINE);
    return true;
}

bool quarantine_is_over_full(void) {
    return (quarantine.count >= USUAL_BLOCKS ||
            (quarantine.bytes > USUAL_BYTES && quarantine.count > LEAST_BLOCKS)) &&
           (LIKELY(!plan_has(PLAN_LONG_QUARANTINE)) || is_over_long());
}

struct chunk *quarantine_oldest(unsigned *size_class) {
    uintptr_t entry = quarantine.ring[quarantine.first & quarantine.mask];
    *size_class = (unsigned)(entry >> CLASS_SHIFT);
    return (struct chunk *)(entry % (1ULL << CLASS_SHIFT));
}

void quarantine_remove(size_t size) {
    CHECK(quarantine.count > 0);
    quarantine.first++;
    quarantine.count--;
    quarantine.bytes -= size;
}
