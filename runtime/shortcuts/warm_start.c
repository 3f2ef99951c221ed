#include "runtime/shortcuts/warm_start.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/base/shortcut.h"
#include "runtime/core/events.h"
#include "runtime/core/outside.h"
#include "runtime/entry/fork_server.h"
#include "runtime/memory/arena.h"
#include "runtime/models/libc/peers.h"
#include "runtime/processes/shared_memory.h"
#include "runtime/program/real.h"
#include "runtime/shortcuts/in_place/in_place.h"

enum { STANDARD_DESCRIPTORS = 3, DESCRIPTORS_SEARCHED = 1024 };

struct bytes {
    void *start;
    size_t size;
};

static struct {
    long warming_process; // A fork of it is not the one.
    ino_t standard_files[STANDARD_DESCRIPTORS];
    // What the set-up left outside the process's memory.
    struct bytes trace, output;
    uint64_t moved_descriptors; // One bit for each that has an offset to put back.
    long offsets[FORK_SOCKET_FD];
} warm;

static struct stat status_of(int descriptor) {
    struct stat status = {0};
    RAW_SYSCALL(SYS_fstat, descriptor, &status);
    return status;
}

static bool is_warming(void) {
    return UNLIKELY(warm.warming_process) && warm.warming_process == RAW_SYSCALL(SYS_getpid);
}

static void give_up(const char *cause) {
    if (is_warming())
        fork_server_decline(cause);
}

// Runs share each open file, so it must have no state but its offset.
static bool is_shareable(int descriptor) {
    long flags = RAW_SYSCALL(SYS_fcntl, descriptor, F_GETFL);
    if (descriptor < STANDARD_DESCRIPTORS)
        return flags >= 0 && status_of(descriptor).st_ino == warm.standard_files[descriptor];
    if (flags < 0 || descriptor == FORK_SOCKET_FD)
        return true;
    mode_t mode = status_of(descriptor).st_mode;
    return descriptor < FORK_SOCKET_FD && (flags & O_ACCMODE) == O_RDONLY &&
           (S_ISREG(mode) || S_ISDIR(mode));
}

static bool has_had_children(void) {
    struct rusage usage = {0};
    RAW_SYSCALL(SYS_getrusage, RUSAGE_CHILDREN, &usage);
    return peers_are_related() || usage.ru_maxrss;
}

static const char *find_obstacle(const struct task *self) {
    if (tasks.all.count > 1 || tasks.expects_handlers || carriers_are_unknown())
        return "a thread that pthread_create did not make";
    if (self->lock_count) // A mutex knows its owner by an id that a fork changes.
        return "a lock that is held while the first thread is made";
    if (has_had_children() || outside.wait_count)
        return "a set-up that deals with other processes";
    if (shared_memory.count)
        return "shared memory";
    for (int descriptor = 0; descriptor < DESCRIPTORS_SEARCHED; descriptor++)
        if (!is_shareable(descriptor))
            return "a set-up that leaves a pipe, a socket or a writable file open";
    return NULL;
}

static void keep_effects(void) {
    warm.trace.size = this_run.channel->state.trace_used;
    warm.output.size = (size_t)status_of(STDOUT_FILENO).st_size;
    if (warm.trace.size > CHANNEL_TRACE_SIZE || warm.output.size > CHANNEL_OUTPUT_SIZE)
        fork_server_decline("a set-up with much output");
    warm.trace.start =
        memcpy(arena_allocate(warm.trace.size), this_run.channel->trace, warm.trace.size);
    warm.output.start = arena_allocate(warm.output.size);
    RAW_SYSCALL(SYS_pread64, STDOUT_FILENO, warm.output.start, warm.output.size, 0);
    for (int descriptor = 0; descriptor < FORK_SOCKET_FD; descriptor++) {
        warm.offsets[descriptor] = RAW_SYSCALL(SYS_lseek, descriptor, 0, SEEK_CUR);
        bool is_own = descriptor >= STANDARD_DESCRIPTORS && warm.offsets[descriptor] >= 0;
        if (is_own || (descriptor == STDIN_FILENO && warm.offsets[descriptor] > 0))
            warm.moved_descriptors |= 1ULL << descriptor;
    }
}

static void repeat_effects(void) {
    memcpy(this_run.channel->trace, warm.trace.start, warm.trace.size);
    this_run.channel->state.trace_used = warm.trace.size;
    this_run.channel->state.programs_started = 1;
    if (warm.output.size)
        RAW_SYSCALL(SYS_write, STDOUT_FILENO, warm.output.start, warm.output.size);
    // The fast path gives up at the first use of any of them but the input.
    uint64_t left =
        warm.moved_descriptors & (shortcut_is_in_place() ? 1U << STDIN_FILENO : UINT64_MAX);
    for (; left; left &= left - 1)
        RAW_SYSCALL(SYS_lseek, __builtin_ctzll(left), warm.offsets[__builtin_ctzll(left)],
                    SEEK_SET);
}

// Returns at the start of each run, with its plan in force.
static void before_thread(struct task *self) {
    if (!is_warming())
        return;
    warm.warming_process = 0;
    int saved_errno = errno;
    const char *obstacle = find_obstacle(self);
    if (obstacle)
        fork_server_decline(obstacle);
    keep_effects();
    // Unlike fork, this runs none of the program's handlers.
    if (fork_server_serve_warm(REAL(_Fork)) == FORK_IN_PLACE)
        in_place_serve();
    self->carrier.tid = (int)RAW_SYSCALL(SYS_gettid);
    repeat_effects();
    event_new_plan(self);
    errno = saved_errno;
}

void warm_start_begin(void) {
    shortcut.before_thread = before_thread;
    shortcut.give_up = give_up;
    warm.warming_process = RAW_SYSCALL(SYS_getpid);
    for (int i = 0; i < STANDARD_DESCRIPTORS; i++)
        warm.standard_files[i] = status_of(i).st_ino;
}
