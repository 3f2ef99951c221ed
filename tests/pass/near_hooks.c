// The fast paths may keep an access from the runtime only if it repeats one of the same epoch.
#include "common/format/abi.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    PLACES = 40,
    SIZES = 20,
    SLOTS = 64,
    EPOCHS = 50,
    ACCESSES = 4000,
    BASE = 0x7f1234560000 >> 20
};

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
        static void (*const sized[SIZES])(const void *,                                            \
                                          uint32_t) = {[1] = __conzz_near_##kind##1,               \
                                                       [2] = __conzz_near_##kind##2,               \
                                                       [4] = __conzz_near_##kind##4,               \
                                                       [8] = __conzz_near_##kind##8};              \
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

#define REQUIRE(condition)                                                                         \
    if (!(condition)) {                                                                            \
        fprintf(stderr, "%s fails for %zu bytes at %zu\n", #condition, size, start);               \
        return 1;                                                                                  \
    }

int main(void) {
    static uint64_t slots[SLOTS];
    static bool was_made[PLACES][SIZES][2];
    __conzz_thread.recent = slots;
    for (unsigned epoch = 1; epoch <= EPOCHS; epoch++) {
        __conzz_thread.epoch = epoch * 0x9e3779b97f4a7c15ULL;
        __conzz_thread.recent_mask = epoch % 5 ? (SLOTS - 1) * sizeof *slots : 0;
        memset(was_made, 0, sizeof was_made);
        for (int round = 0; round < ACCESSES; round++) {
            size_t start = (size_t)rand() % PLACES, size = (size_t)rand() % SIZES;
            uintptr_t address = ((uintptr_t)BASE << 20) + start;
            bool is_write = rand() % 2;
            bool (*passes_on)(uintptr_t, uint32_t, size_t) =
                is_write ? passes_on_write : passes_on_read;
            REQUIRE(!passes_on(address, 0, size));
            REQUIRE(passes_on(address, ABI_FULL_BODY, size) || was_made[start][size][is_write]);
            was_made[start][size][is_write] = true;
            REQUIRE(!passes_on(address, ABI_FULL_BODY, size));
            REQUIRE(passes_on(address, ABI_FULL_BODY | ABI_ARMED, size));
        }
    }
    return 0;
}
