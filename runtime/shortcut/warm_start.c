#include "runtime/shortcut/warm_start.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/arena.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/check/sync.h"
#include "runtime/coverage/context.h"
#include "runtime/fork_server.h"
#include "runtime/interpose/interpose.h"
#include "runtime/interpose/peers.h"
#include "runtime/interpose/system/mapping.h"
#include "runtime/process.h"
#include "runtime/schedule/deadlock.h"
#include "runtime/schedule/outside.h"

enum { STANDARD_DESCRIPTORS = 3, DESCRIPTORS_SEARCHED = 1024 };

struct bytes {
    void *start;
    size_t size;
};

static long warming_process; // A fork of it is not the one.
static ino_t standard_files[STANDARD_DESCRIPTORS];

// What the set-up left outside the process's memory.
static struct bytes trace, output;
static uint64_t moved_descriptors; // One bit for each that has an offset to put back.
static long offsets[FORK_SOCKET_FD];

static struct stat status_of(int descriptor) {
    struct stat status = {0};
    RAW_SYSCALL(SYS_fstat, descriptor, &status);
    return status;
}

void warm_start_begin(void) {
    warming_process = RAW_SYSCALL(SYS_getpid);
    for (int i = 0; i < STANDARD_DESCRIPTORS; i++)
        standard_files[i] = status_of(i).st_ino;
}

static bool is_warming(void) {
    return UNLIKELY(warming_process) && warming_process == RAW_SYSCALL(SYS_getpid);
}

void warm_start_decline(const char *cause) {
    if (is_warming())
        fork_server_decline(cause);
}

// Runs share each open file, so it must have no state but its offset.
static bool is_shareable(int descriptor) {
    long flags = RAW_SYSCALL(SYS_fcntl, descriptor, F_GETFL);
    if (descriptor < STANDARD_DESCRIPTORS)
        return flags >= 0 && status_of(descriptor).st_ino == standard_files[descriptor];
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

static const char *find_obstacle(const struct thread *self) {
    if (threads_all.count > 1 || deadlock_has_unknown_threads())
        return "a thread that pthread_create did not make";
    if (self->lock_count) // A mutex knows its owner by an id that a fork changes.
        return "a lock that is held while the first thread is made";
    if (has_had_children() || outside_wait_count)
        return "a set-up that deals with other processes";
    if (mapping_any_is_shared())
        return "shared memory";
    for (int descriptor = 0; descriptor < DESCRIPTORS_SEARCHED; descriptor++)
        if (!is_shareable(descriptor))
            return "a set-up that leaves a pipe, a socket or a writable file open";
    return NULL;
}

static void keep_effects(void) {
    trace.size = process_channel->state.trace_used;
    output.size = (size_t)status_of(STDOUT_FILENO).st_size;
    if (trace.size > CHANNEL_TRACE_SIZE || output.size > CHANNEL_OUTPUT_SIZE)
        fork_server_decline("a set-up with much output");
    trace.start = memcpy(arena_allocate(trace.size), process_channel->trace, trace.size);
    output.start = arena_allocate(output.size);
    RAW_SYSCALL(SYS_pread64, STDOUT_FILENO, output.start, output.size, 0);
    for (int descriptor = 0; descriptor < FORK_SOCKET_FD; descriptor++) {
        offsets[descriptor] = RAW_SYSCALL(SYS_lseek, descriptor, 0, SEEK_CUR);
        bool is_own = descriptor >= STANDARD_DESCRIPTORS && offsets[descriptor] >= 0;
        if (is_own || (descriptor == STDIN_FILENO && offsets[descriptor] > 0))
            moved_descriptors |= 1ULL << descriptor;
    }
}

static void repeat_effects(void) {
    memcpy(process_channel->trace, trace.start, trace.size);
    process_channel->state.trace_used = trace.size;
    process_channel->state.programs_started = 1;
    if (output.size)
        RAW_SYSCALL(SYS_write, STDOUT_FILENO, output.start, output.size);
    // The fast path gives up at the first use of any of them but the input.
    uint64_t left = moved_descriptors & (in_place_is_active ? 1U << STDIN_FILENO : UINT64_MAX);
    for (; left; left &= left - 1)
        RAW_SYSCALL(SYS_lseek, __builtin_ctzll(left), offsets[__builtin_ctzll(left)], SEEK_SET);
}

static void take_new_plan(struct thread *self) {
    process_take_plan();
    module_rearm();
    contexts_rearm();
    thread_rearm(self);
    sync_spawn(NULL, self);
    self->hooks->slice++; // Its cached contexts are the set-up's.
}

void warm_start_arrive(struct thread *self) {
    if (!is_warming())
        return;
    warming_process = 0;
    int saved_errno = errno;
    const char *obstacle = find_obstacle(self);
    if (obstacle)
        fork_server_decline(obstacle);
    keep_effects();
    // Unlike fork, this runs none of the program's handlers.
    if (fork_server_serve_warm(REAL(_Fork)) == FORK_IN_PLACE)
        in_place_serve();
    self->tid = (int)RAW_SYSCALL(SYS_gettid);
    repeat_effects();
    take_new_plan(self);
    errno = saved_errno;
}
