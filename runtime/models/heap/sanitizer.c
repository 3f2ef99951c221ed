#include "runtime/models/heap/sanitizer.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/events.h"
#include "runtime/core/turn.h"
#include "runtime/models/heap/allocator.h"
#include "runtime/observers/bugs/crash.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/program/linkage.h"
#include "runtime/program/module.h"
#include "runtime/program/real.h"

typedef void allocation_hook(const volatile void *block, size_t size);
typedef void release_hook(const volatile void *block);

#pragma GCC visibility push(default)
extern void __asan_set_error_report_callback(void (*callback)(const char *)) __attribute__((weak));
extern int __sanitizer_install_malloc_and_free_hooks(allocation_hook *, release_hook *)
    __attribute__((weak));
extern size_t __sanitizer_get_allocated_size(const volatile void *block) __attribute__((weak));
extern int __sanitizer_get_ownership(const volatile void *block) __attribute__((weak));
#pragma GCC visibility pop

bool sanitizer_owns_heap(void) { return __asan_set_error_report_callback != NULL; }

static bool rebind_to_next(const struct import *import) {
    if (strncmp(import->name, "__sanitizer_", 12) != 0 ||
        !module_is_runtime(dlsym(RTLD_DEFAULT, import->name)))
        return false;
    const void *next = dlsym(RTLD_NEXT, import->name);
    if (next)
        linkage_rebind(import, next);
    return false;
}

void sanitizer_give_way(void) {
    if (linkage_file_at((const void *)REAL(malloc)) !=
        linkage_file_at((const void *)__asan_set_error_report_callback))
        return;
    allocator_stays = true;
    linkage_find_import(rebind_to_next);
    dlerror();
}

static void on_allocation(const volatile void *block, size_t size) {
    struct task *self = task_self ? runtime_enter() : NULL;
    if (!self)
        return;
    event_block_reused((uintptr_t)block, size);
    runtime_leave_quietly(self);
}

// With its cells empty, a use after free takes the slow path, and so is placed exactly.
static void on_release(const volatile void *block) {
    if (__sanitizer_get_ownership(block))
        on_allocation(block, __sanitizer_get_allocated_size(block));
}

void sanitizer_connect(void) {
    if (!sanitizer_owns_heap())
        return;
    __asan_set_error_report_callback(crash_report_sanitizer);
    __sanitizer_install_malloc_and_free_hooks(on_allocation, on_release);
}
