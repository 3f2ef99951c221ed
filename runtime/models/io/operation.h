// runtime/models/io/operation.h: a call on one descriptor that blocks unless told not to.
#pragma once

#include "runtime/core/turn.h"

struct io_operation {
    struct task *self;
    const char *call;
    int fd;
    short events;     // POLLIN or POLLOUT.
    bool never_waits; // The call's own flags say so.
    bool continues;   // Goes on from the caller's last scheduling point.
    // Makes the system call without blocking. Returns its result or -errno.
    long (*attempt)(struct io_operation *operation);
};

// Attempts it until the result is not -EAGAIN, within O_NONBLOCK and the socket's time limit.
long io_perform(struct io_operation *operation);

// Sets O_NONBLOCK for one call that has no flag for it. Returns what io_restore_flags() takes.
long io_forbid_blocking(int fd);
void io_restore_flags(int fd, long flags);

// Acts on a pending cancellation, for calls that are not scheduling points.
static inline void io_test_cancel(struct task *self) {
    if (UNLIKELY(task_is_cancelled(self)))
        task_exit_cancelled(self);
}
