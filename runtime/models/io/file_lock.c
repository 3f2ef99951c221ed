// flock, lockf and fcntl. Any process may hold a file's lock.
#include "runtime/models/io/file_lock.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/mix.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/outside.h"
#include "runtime/core/wait.h"
#include "runtime/models/io/descriptor.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"
#include "runtime/processes/proxies.h"
#include "runtime/processes/roster.h"

static bool is_in_use; // Its address stands for all file locks.

struct request {
    long number, fd, command, argument; // A system call that never waits.
    long result;
};

void file_locks_wake(void) {
    if (!is_in_use)
        return;
    wait_wake(&is_in_use);
    outside_stir(STIR_KERNEL);
}

static uint64_t name_of_file(long fd) {
    struct stat file = {0};
    RAW_SYSCALL(SYS_fstat, fd, &file);
    return mix(file.st_dev, file.st_ino);
}

static bool try_request(void *state) {
    struct request *request = state;
    request->result =
        RAW_SYSCALL(request->number, request->fd, request->command, request->argument);
    return request->result != -EAGAIN && request->result != -EACCES;
}

static bool belongs_to_process(const struct request *request) {
    return request->number == SYS_fcntl && request->command == F_SETLK;
}

// The kernel names the owner only of a lock that belongs to a process.
static struct task *owner_of(const struct wait *wait) {
    const struct request *request = wait->state;
    if (!tasks.proxy_count || !belongs_to_process(request) || request->result != -EAGAIN)
        return NULL;
    struct flock range = *(const struct flock *)request->argument;
    RAW_SYSCALL(SYS_fcntl, request->fd, F_GETLK, &range);
    return range.l_type == F_UNLCK ? NULL : proxy_by_pid(range.l_pid);
}

static bool closes_cycle(const struct wait *wait) {
    const struct task *owner = owner_of(wait);
    for (unsigned i = 0; owner && owner->is_proxy && i < tasks.live.count; i++) {
        const struct wait *theirs = owner->state == TASK_BLOCKED ? owner->wait : NULL;
        owner = theirs && (theirs->flags & WAIT_LOCKS_FILE) && theirs->blocker
                    ? theirs->blocker(theirs)
                    : NULL;
    }
    return owner && !owner->is_proxy;
}

// Unless a process of the run has locked the file, the holder is outside.
static bool try_waiting_request(void *state) {
    struct request *request = state;
    struct wait *wait = task_self->wait;
    if (try_request(state))
        return true;
    if (roster_has_name(name_of_file(request->fd)))
        wait->flags |= WAIT_OF_RUN;
    if (closes_cycle(wait))
        request->result = -EDEADLK;
    return request->result == -EDEADLK;
}

static int perform(struct task *self, const char *call, struct request request, bool waits) {
    is_in_use = true;
    if (waits) {
        struct wait wait = {.call = call,
                            .operation = OP_WAIT,
                            .object = &is_in_use,
                            .attempt = try_waiting_request,
                            .state = &request,
                            .deadline_ns = WAIT_NEVER,
                            .flags = WAIT_INTERRUPTIBLE | WAIT_OUTSIDE | WAIT_LOCKS_FILE,
                            .blocker = owner_of};
        if (request.number != SYS_flock)
            wait.flags |= WAIT_CANCELLABLE;
        int error = wait_for(self, &wait);
        if (error)
            return fail_with_errno(error);
    } else {
        wait_point(self, call, OP_SIGNAL, &is_in_use);
        if (!try_request(&request))
            wait_note_failure(self, &is_in_use);
    }
    if (request.result == 0) {
        sync_acquire(self, &is_in_use, EDGE_HAPPENS);
        sync_release(self, &is_in_use, EDGE_HAPPENS);
        roster_add_name(name_of_file(request.fd));
        file_locks_wake();
    }
    return (int)descriptor_result(request.result);
}

INTERPOSE(int, flock, (int fd, int operation), (fd, operation)) {
    struct request request = {.number = SYS_flock, .fd = fd, .command = operation | LOCK_NB};
    return perform(self, "flock", request, !(operation & (LOCK_NB | LOCK_UN)));
}

static int lock_range(struct task *self, const char *call, int fd, int command, long range,
                      bool waits) {
    return perform(self, call, (struct request){SYS_fcntl, fd, command, range, 0}, waits);
}

static int lock_from_here(struct task *self, int fd, int command, off_t size) {
    if (command != F_LOCK && command != F_TLOCK && command != F_ULOCK)
        return REAL(lockf)(fd, command, size);
    struct flock range = {
        .l_type = command == F_ULOCK ? F_UNLCK : F_WRLCK, .l_whence = SEEK_CUR, .l_len = size};
    return lock_range(self, "lockf", fd, F_SETLK, (long)&range, command == F_LOCK);
}

INTERPOSE(int, lockf, (int fd, int command, off_t size), (fd, command, size)) {
    return lock_from_here(self, fd, command, size);
}

INTERPOSE(int, lockf64, (int fd, int command, off64_t size), (fd, command, size)) {
    return lock_from_here(self, fd, command, size);
}

static int control(struct task *self, int fd, int command, long argument) {
    switch (command) {
    case F_SETLK:
    case F_SETLKW:
        return lock_range(self, "fcntl", fd, F_SETLK, argument, command == F_SETLKW);
    case F_OFD_SETLK:
    case F_OFD_SETLKW:
        return lock_range(self, "fcntl", fd, F_OFD_SETLK, argument, command == F_OFD_SETLKW);
    case F_DUPFD:
    case F_DUPFD_CLOEXEC: {
        int copy = REAL(fcntl)(fd, command, argument);
        if (copy >= 0)
            descriptor_duplicated(fd, copy);
        return copy;
    }
    default:
        return REAL(fcntl)(fd, command, argument);
    }
}

EXPORT int fcntl(int fd, int command, ...) {
    va_list rest;
    va_start(rest, command);
    long argument = va_arg(rest, long);
    va_end(rest);
    struct task *self = runtime_enter();
    if (!self)
        return REAL(fcntl)(fd, command, argument);
    int result = control(self, fd, command, argument);
    runtime_leave(self);
    return result;
}

EXPORT int fcntl64(int fd, int command, ...) __attribute__((alias("fcntl")));
