#include "runtime/heap/quarantine.h"

#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/report/limit.h"
#include "runtime/shortcut/in_place/in_place.h"
#include "runtime/thread.h"

enum {
    // These three decide the addresses that witnesses have seen, so they cannot change.
    USUAL_BYTES = 1 << 20,
    USUAL_BLOCKS = 1 << 14,
    LEAST_BLOCKS = 4, // However large they are.

    LONG_BYTES = 32 << 20,
    LONG_SHARE = 16,  // Of the limit on memory, at most: shadow memory triples it.
    BLOCK_COST = 48,  // Its header, and its entries in the heap's lists.
    CLASS_SHIFT = 56, // An entry is an address, with the size class from here up.
};

static uintptr_t usual_ring[USUAL_BLOCKS] SPARSE;
static uintptr_t *ring = usual_ring;
static size_t mask = USUAL_BLOCKS - 1, first, count, bytes;

void quarantine_add(struct chunk *chunk, unsigned size_class, size_t size) {
    ring[(first + count++) & mask] = (uintptr_t)chunk | (uintptr_t)size_class << CLASS_SHIFT;
    bytes += size;
}

// The ring is full. With its entries in both halves, each is where the new mask looks for it.
static void grow_ring(void) {
    size_t size = count * sizeof *ring;
    char *larger = arena_keep(2 * size);
    memcpy(larger, ring, size);
    memcpy(larger + size, ring, size);
    ring = (uintptr_t *)larger;
    mask = 2 * count - 1;
}

static OUT_OF_LINE bool is_over_long(void) {
    // The fast path would have to put all those pages back after every later run.
    if (in_place_is_active)
        in_place_abandon("frees of more than 1 MiB");
    uint64_t share = (process_settings.memory_limit - 1) / LONG_SHARE;
    if (bytes + count * BLOCK_COST <= (share < LONG_BYTES ? share : LONG_BYTES)) {
        if (count > mask)
            grow_ring();
        return false;
    }
    if (!thread_is_alone())
        limit_reached_in_run(LIMIT_QUARANTINE);
    return true;
}

bool quarantine_is_over_full(void) {
    return (count >= USUAL_BLOCKS || (bytes > USUAL_BYTES && count > LEAST_BLOCKS)) &&
           (LIKELY(!plan_has(PLAN_LONG_QUARANTINE)) || is_over_long());
}

struct chunk *quarantine_oldest(unsigned *size_class) {
    uintptr_t entry = ring[first & mask];
    *size_class = (unsigned)(entry >> CLASS_SHIFT);
    return (struct chunk *)(entry % (1ULL << CLASS_SHIFT));
}

void quarantine_remove(size_t size) {
    first++;
    count--;
    bytes -= size;
}
