// The fast paths must pass on exactly the accesses that hold a byte which shadow memory lacks.
#include "common/shadow_cell.h"

#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { WORDS = 5, OWN = 5, ROUNDS = 3000, CHUNK_BYTES = 1 << SHADOW_CHUNK_SHIFT };

_Thread_local struct abi_thread __conzz_thread __attribute__((tls_model("initial-exec")));
static bool was_passed_on;

#define SIZED_HOOK(name)                                                                           \
    void __conzz_near_##name(const void *address, uint32_t position);                              \
    void __conzz_##name(const void *address, uint32_t position) { was_passed_on = true; }
#define HOOKS(kind)                                                                                \
    SIZED_HOOK(kind##1)                                                                            \
    SIZED_HOOK(kind##2)                                                                            \
    SIZED_HOOK(kind##4)                                                                            \
    SIZED_HOOK(kind##8)                                                                            \
    void __conzz_near_##kind(const void *address, uint32_t position, size_t size);                 \
    void __conzz_##kind(const void *address, uint32_t position, size_t size) {                     \
        was_passed_on = true;                                                                      \
    }                                                                                              \
    static bool passes_on_##kind(uintptr_t address, uint32_t position, size_t size) {              \
        static void (*const sized[WORDS * 8])(const void *,                                        \
                                              uint32_t) = {[1] = __conzz_near_##kind##1,           \
                                                           [2] = __conzz_near_##kind##2,           \
                                                           [4] = __conzz_near_##kind##4,           \
                                                           [8] = __conzz_near_##kind##8};          \
        was_passed_on = false;                                                                     \
        if (sized[size] != NULL)                                                                   \
            sized[size]((void *)address, position);                                                \
        else                                                                                       \
            __conzz_near_##kind((void *)address, position, size);                                  \
        return was_passed_on;                                                                      \
    }

HOOKS(read)
HOOKS(write)

void __conzz_boundary(const void *callee, uint32_t position) {}

static uint64_t random_cell(void) {
    uint64_t untouched = rand() % 2 ? 0 : (uint64_t)(rand() & rand() >> 8 & 0xff);
    uint64_t segment = rand() % 4 ? OWN : OWN + 1;
    return (uint64_t)rand() << 32 | segment << CELL_SEGMENT_SHIFT | untouched |
           (uint64_t)(rand() & (CELL_READ | CELL_SPILLED));
}

// One cell of each word must hold all of that word's bytes.
static bool is_new(const uint64_t *cells, size_t start, size_t size, bool is_write) {
    bool fails[2 * WORDS] = {false};
    for (size_t byte = start; byte < start + size; byte++) {
        size_t first = byte / 8 * 2;
        for (size_t at = first; at < first + 2; at++)
            fails[at] |= (uint32_t)cells[at] >> CELL_SEGMENT_SHIFT != OWN ||
                         (cells[at] >> byte % 8 & 1) || (is_write && (cells[at] & CELL_READ));
        if (fails[first] && fails[first + 1])
            return true;
    }
    return false;
}

#define REQUIRE(condition)                                                                         \
    if (!(condition)) {                                                                            \
        fprintf(stderr, "%s fails for %zu bytes at %zu\n", #condition, size, start);               \
        return 1;                                                                                  \
    }

int main(void) {
    static uint64_t *chunks[SHADOW_CHUNKS], cells[2 * WORDS];
    chunks[1] = cells;
    __conzz_thread = (struct abi_thread){.shadow = chunks, .segment = OWN};
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t at = 0; at < 2 * WORDS; at++)
            cells[at] = random_cell();
        for (size_t start = 0; start < 8; start++) {
            for (size_t size = 1; size <= 32; size++) {
                uintptr_t address = CHUNK_BYTES + start;
                REQUIRE(passes_on_read(address, ABI_FULL_BODY, size) ==
                        is_new(cells, start, size, false));
                REQUIRE(passes_on_write(address, ABI_FULL_BODY, size) ==
                        is_new(cells, start, size, true));
                REQUIRE(passes_on_read(address, ABI_FULL_BODY | ABI_ARMED, size));
                REQUIRE(passes_on_read(address + CHUNK_BYTES, ABI_FULL_BODY, size));
                REQUIRE(!passes_on_write(address, 0, size));
            }
        }
    }
    return 0;
}
