// These make the system calls themselves: an allocator may call them before dlsym() can work.
#include "runtime/processes/shared_memory.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "runtime/arch/address.h"
#include "runtime/base/mix.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/base/text.h"
#include "runtime/core/events.h"
#include "runtime/memory/arena.h"
#include "runtime/memory/budget.h"
#include "runtime/memory/region.h"
#include "runtime/models/libc/fault.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/observers/races/implied.h"
#include "runtime/observers/races/shadow.h"

static const char *name_of_file(int fd) {
    char bytes[32], *name = plan_has(PLAN_DESCRIBE) ? arena_allocate(PATH_MAX) : NULL;
    struct text link = text_in(bytes, sizeof bytes);
    text_add(&link, "/proc/self/fd/");
    text_add_number(&link, (uint64_t)fd);
    if (name)
        RAW_SYSCALL(SYS_readlinkat, AT_FDCWD, bytes, name, PATH_MAX - 1);
    return name ? name : "";
}

// Anonymous memory, and a device such as /dev/zero, are new with each mapping.
static struct shared_mapping what_is_mapped(int flags, int fd, off_t offset) {
    static uint32_t new_objects;
    struct stat file = {0};
    if (!(flags & MAP_ANONYMOUS) && RAW_SYSCALL(SYS_fstat, fd, &file) == 0 && S_ISREG(file.st_mode))
        return (struct shared_mapping){
            .first = {mix(file.st_dev, file.st_ino) | 1, (uint64_t)offset},
            .file = name_of_file(fd)};
    return (struct shared_mapping){
        .first = {mix((uint64_t)RAW_SYSCALL(SYS_getpid) << 32, ++new_objects) | 1, 0}, .file = ""};
}

// `shared` is all zero for private memory.
static void note_mapped(uintptr_t start, size_t size, struct shared_mapping shared) {
    event_block_reused(start, size);
    size_t whole_size = (size + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
    shared_memory_remove(start, whole_size);
    if (plan_has(PLAN_CHECK) && !task_is_alone() && !shared.file)
        implied_allocate(task_self, start, size);
    shared.start = start;
    shared.size = whole_size;
    if (shared.file)
        shared_memory_add(shared);
}

// After a call for `size` more bytes: whether it failed for want of room that we have now made.
// Ends the run if it failed for want of room that we need.
static bool has_made_room(const struct task *self, long result, size_t size) {
    if (!self || result != -ENOMEM || budget_address_limit() == UINT64_MAX ||
        budget_is_refused_natively(size))
        return false;
    if (regions_trim())
        return true;
    struct region trial = region_map(0, size);
    if (!trial.size)
        budget_stop_for_room();
    RAW_SYSCALL(SYS_munmap, trial.base, size); // So the call has another fault.
    return false;
}

static void *finish(struct task *self, long result) {
    if (self)
        runtime_leave(self);
    return result < 0 ? (void *)(intptr_t)fail_with_errno((int)-result) : (void *)result;
}

EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    struct task *self = runtime_enter();
    if (self && fault_strikes(self, "mmap", NULL))
        return finish(self, -ENOMEM);
    long result = 0;
    do
        result = RAW_SYSCALL(SYS_mmap, address, size, protection, flags, fd, offset);
    while (has_made_room(self, result, size));
    if (self && result >= 0) {
        budget_expect(size);
        note_mapped((uintptr_t)result, size,
                    flags & MAP_SHARED ? what_is_mapped(flags, fd, offset)
                                       : (struct shared_mapping){0});
    }
    return finish(self, result);
}

EXPORT void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
    __attribute__((alias("mmap")));

EXPORT int munmap(void *address, size_t size) {
    struct task *self = runtime_enter();
    long result = RAW_SYSCALL(SYS_munmap, address, size);
    if (self && result == 0)
        note_mapped((uintptr_t)address, size, (struct shared_mapping){0});
    return (int)(intptr_t)finish(self, result);
}

EXPORT void *mremap(void *address, size_t old_size, size_t size, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    struct task *self = runtime_enter();
    long result = 0;
    do
        result = RAW_SYSCALL(SYS_mremap, address, old_size, size, flags, wanted);
    while (size > old_size && has_made_room(self, result, size - old_size));
    if (self && result >= 0) {
        const struct shared_mapping *old = shared_memory_find(address);
        struct shared_mapping shared = {.first = shared_memory_name((uintptr_t)address),
                                        .file = old ? old->file : NULL};
        note_mapped((uintptr_t)address, old_size, (struct shared_mapping){0});
        note_mapped((uintptr_t)result, size, shared);
    }
    return finish(self, result);
}

INTERPOSE(void *, shmat, (int id, const void *address, int flags), (id, address, flags)) {
    void *start = REAL(shmat)(id, address, flags);
    struct shmid_ds segment;
    if (start != MAP_FAILED && shmctl(id, IPC_STAT, &segment) == 0)
        note_mapped((uintptr_t)start, segment.shm_segsz,
                    (struct shared_mapping){.first = {mix((uint64_t)id, 0) | 1, 0}, .file = ""});
    return start;
}

// A program that lowers its own limit would otherwise be far over it, and could not even grow its
// stack.
static int after_new_limit(int result) {
    if (result == 0 && budget_address_limit() != UINT64_MAX)
        regions_trim();
    return result;
}

INTERPOSE(int, setrlimit, (__rlimit_resource_t resource, const struct rlimit *limit),
          (resource, limit)) {
    return after_new_limit(REAL(setrlimit)(resource, limit));
}

INTERPOSE(int, setrlimit64, (__rlimit_resource_t resource, const struct rlimit64 *limit),
          (resource, limit)) {
    return after_new_limit(REAL(setrlimit64)(resource, limit));
}
