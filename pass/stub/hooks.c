// pass/stub/hooks.c: the hooks of common/format/abi.h for a program that runs without the runtime.
//
// Every context is 0, which picks the light body.
#include "common/format/abi.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

// All threads share it. A slot is written once, so that they do not fight over its cache line.
static struct abi_cache_slot cache[ABI_CACHE_SLOTS];

_Thread_local struct abi_thread __conzz_thread
    __attribute__((tls_model("initial-exec"))) = {.fuel = INT32_MAX, .cache = cache};

uint32_t __conzz_enter(const struct abi_function *function) {
    uint64_t mixed = (uint64_t)__conzz_thread.position * ABI_CACHE_MULTIPLIER + (uintptr_t)function;
    uint64_t *tag = &cache[(mixed & ABI_CACHE_OFFSET_MASK) / sizeof *cache].tag;
    if (__atomic_load_n(tag, __ATOMIC_RELAXED) == 0)
        __atomic_store_n(tag, mixed, __ATOMIC_RELAXED);
    return 0;
}

void __conzz_quantum(uint32_t position) { __conzz_thread.fuel = INT32_MAX; }

void __conzz_cycles(void) {
    __conzz_thread.cycles = __builtin_ia32_rdtscp(&__conzz_thread.processor);
}

void __conzz_module_load(const struct abi_module *module) {}
void __conzz_module_unload(const struct abi_module *module) {}
void __conzz_spin(uint32_t position) {}
void __conzz_atomic(const void *address, uint32_t position, size_t size) {}
void __conzz_compared(const void *address, uint32_t position, size_t size, uint32_t swapped) {}
void *__conzz_atomic_at(void *address, uint32_t position, size_t size, uint64_t expected) {
    return address;
}
uint32_t __conzz_compared_at(const void *address, uint32_t position, size_t size,
                             uint32_t swapped) {
    return swapped;
}
void __conzz_fence(uint32_t position) {}
void __conzz_assembly(uint32_t position) {}
void __conzz_library_lock(const void *lock, uint32_t step) {}
void __conzz_allocator_enter(const void *old, uint32_t frees) {}
void __conzz_allocator_leave(const void *block, size_t size) {}
void __conzz_boundary(const void *callee, uint32_t position) {}
void __conzz_read1(const void *address, uint32_t position) {}
void __conzz_read2(const void *address, uint32_t position) {}
void __conzz_read4(const void *address, uint32_t position) {}
void __conzz_read8(const void *address, uint32_t position) {}
void __conzz_read(const void *address, uint32_t position, size_t size) {}
void __conzz_write1(const void *address, uint32_t position) {}
void __conzz_write2(const void *address, uint32_t position) {}
void __conzz_write4(const void *address, uint32_t position) {}
void __conzz_write8(const void *address, uint32_t position) {}
void __conzz_write(const void *address, uint32_t position, size_t size) {}
void __conzz_compare(uint64_t left, uint64_t right, uint32_t size) {}
void __conzz_compare_cases(uint64_t value, const uint64_t *cases, uint32_t count, uint32_t size) {}
void __conzz_compare_bytes(const char *left, const char *right, size_t limit, uint32_t is_text) {}
void __conzz_kernel_step(uint32_t step) {}
void __conzz_list_operation(const char *name, const char *file, uint32_t line, uint32_t thread) {}
uint32_t __conzz_end_set_up(void) { return 0; }
void __conzz_begin_scenario(uint32_t is_fixed) {}
void __conzz_begin_call(const struct scenario_call *call, const char *name) {}
void __conzz_note_argument(uint32_t lane, int64_t low, int64_t high, int64_t value) {}
void __conzz_end_call(uint32_t lane, int64_t result) {}
void __conzz_end_scenario(void) {}
void __conzz_refuse_scenario(const char *text) {}
