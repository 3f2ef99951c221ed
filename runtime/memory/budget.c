#include "runtime/memory/budget.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "runtime/arch/address.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/base/shortcut.h"
#include "runtime/log/stop.h"
#include "runtime/memory/region.h"

enum { LOOKS_PER_LIMIT = 32 }; // So the limit is passed by a few percent at most.

static uint64_t expected_bytes; // Since the last look.

static uint64_t peak_bytes(void) {
    struct rusage usage = {0};
    RAW_SYSCALL(SYS_getrusage, RUSAGE_THREAD,
                &usage); // The same peak, with no walk of all threads.
    return (uint64_t)usage.ru_maxrss * 1024;
}

// The fast path has a bound of its own, in snapshot.c.
static __attribute__((noinline)) void look(void) {
    uint64_t limit = this_run.memory_limit;
    expected_bytes = 0;
    if (limit && !shortcut_is_in_place() && peak_bytes() > limit)
        run_stop_over_memory();
}

void budget_expect(size_t size) {
    expected_bytes += size;
    if (expected_bytes >= this_run.memory_limit / LOOKS_PER_LIMIT)
        look();
}

static uint64_t limit_on(int resource) {
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    RAW_SYSCALL(SYS_prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur;
}

uint64_t budget_address_limit(void) {
    uint64_t all = limit_on(RLIMIT_AS), data = limit_on(RLIMIT_DATA);
    return all < data ? all : data;
}

// What the process would have mapped without conzz; 0 if /proc does not say.
static uint64_t native_bytes(void) {
    char pages[32] = "";
    long file = RAW_SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/statm", O_RDONLY | O_CLOEXEC);
    RAW_SYSCALL(SYS_read, file, pages, sizeof pages - 1);
    RAW_SYSCALL(SYS_close, file);
    uint64_t all = strtoull(pages, NULL, 10) * PAGE_BYTES;
    uint64_t ours = regions_overhead() + sizeof *this_run.channel;
    return all > ours ? all - ours : 0;
}

bool budget_is_refused_natively(size_t size) {
    uint64_t limit = budget_address_limit();
    if (limit != UINT64_MAX)
        return size > limit || native_bytes() > limit - size;
    // As libc would ask for it, so that the kernel's policy on overcommitting decides.
    long trial =
        RAW_SYSCALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trial >= 0)
        RAW_SYSCALL(SYS_munmap, trial, size);
    return trial < 0;
}

void budget_stop_for_room(void) {
    if (budget_address_limit() == UINT64_MAX)
        run_stop_over_memory();
    run_refuse("the limit on address space leaves no room for conzz's runtime\n"
               "  raise the limit of `ulimit -v` or `ulimit -d`, or fuzz a smaller test");
}
