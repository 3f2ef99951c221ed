// POSIX message queues. Each is a descriptor that the kernel can poll.
#include <fcntl.h>
#include <mqueue.h>
#include <signal.h>
#include <stdarg.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/outside.h"
#include "runtime/core/span.h"
#include "runtime/models/io/descriptor.h"
#include "runtime/models/io/operation.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/signal/signal.h"

// A queue that the process has made itself is taken to have no other users.
EXPORT mqd_t mq_open(const char *name, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    struct mq_attr *attributes = flags & O_CREAT ? va_arg(rest, struct mq_attr *) : NULL;
    va_end(rest);
    mqd_t queue = REAL(mq_open)(name, flags, mode, attributes);
    struct task *self = queue >= 0 ? runtime_enter() : NULL;
    if (!self)
        return queue;
    struct conduit *conduit = descriptor_opened(queue, DESCRIPTOR_OTHER, NULL);
    if ((flags & O_CREAT) && !peers_exist())
        conduit_make_private(conduit);
    runtime_leave(self);
    return queue;
}

INTERPOSE(int, mq_close, (mqd_t queue), (queue)) {
    int result = REAL(mq_close)(queue);
    descriptors_closed((unsigned)queue, (unsigned)queue);
    return result;
}

INTERPOSE(int, mq_notify, (mqd_t queue, const struct sigevent *event), (queue, event)) {
    outside.has_helpers |= event && event->sigev_notify == SIGEV_THREAD;
    return UNGUARDED(self, REAL(mq_notify)(queue, event));
}

struct message {
    struct io_operation operation; // First, so that an attempt can find the rest.
    const char *bytes;
    size_t size;
    long priority; // For a receiver, where it goes.
};

static long attempt(struct io_operation *operation) {
    const struct message *message = (struct message *)operation;
    long result = RAW_SYSCALL(operation->events == POLLIN ? SYS_mq_timedreceive : SYS_mq_timedsend,
                              operation->fd, message->bytes, message->size, message->priority,
                              &(struct timespec){0});
    return result == -ETIMEDOUT ? -EAGAIN : result;
}

static long pass(struct task *self, const char *call, short events, mqd_t queue, const char *bytes,
                 size_t size, long priority, const struct timespec *at) {
    if (at && !span_is_valid(at))
        return fail_with_errno(EINVAL);
    struct message message = {{.self = self,
                               .call = call,
                               .fd = queue,
                               .events = events,
                               .deadline_ns = clock_deadline_at(CLOCK_REALTIME, at),
                               .attempt = attempt},
                              bytes,
                              size,
                              priority};
    long result = io_perform(&message.operation);
    if (result < 0)
        return descriptor_result(result);
    // One queue may have been opened twice, so no conduit stands for it.
    conduit_acquire(self, NULL);
    conduit_release(self, NULL);
    outside_stir(STIR_DESCRIPTORS);
    clock_catch_up();
    signal_release(self);
    signals_collect(); // Of mq_notify.
    wait_poll();
    return result;
}

INTERPOSE(int, mq_send, (mqd_t queue, const char *bytes, size_t size, unsigned priority),
          (queue, bytes, size, priority)) {
    return (int)pass(self, "mq_send", POLLOUT, queue, bytes, size, priority, NULL);
}

INTERPOSE(int, mq_timedsend,
          (mqd_t queue, const char *bytes, size_t size, unsigned priority,
           const struct timespec *at),
          (queue, bytes, size, priority, at)) {
    return (int)pass(self, "mq_timedsend", POLLOUT, queue, bytes, size, priority, at);
}

INTERPOSE(ssize_t, mq_receive, (mqd_t queue, char *bytes, size_t size, unsigned *priority),
          (queue, bytes, size, priority)) {
    return pass(self, "mq_receive", POLLIN, queue, bytes, size, (long)priority, NULL);
}

INTERPOSE(ssize_t, mq_timedreceive,
          (mqd_t queue, char *restrict bytes, size_t size, unsigned *restrict priority,
           const struct timespec *restrict at),
          (queue, bytes, size, priority, at)) {
    return pass(self, "mq_timedreceive", POLLIN, queue, bytes, size, (long)priority, at);
}
