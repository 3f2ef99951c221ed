// Calls that move bytes from one descriptor to another.
#include <fcntl.h>
#include <sys/sendfile.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/wait.h"
#include "runtime/models/io/descriptor.h"
#include "runtime/models/io/operation.h"
#include "runtime/models/io/socket.h"
#include "runtime/models/libc/interpose.h"

struct copy {
    struct io_operation operation; // First, so that an attempt can find the rest.
    int from, to;
    long number, arguments[6];
    bool is_starved; // The last attempt found nothing to read.
};

// Gives -EAGAIN only for the side that is being waited for.
static long attempt(struct io_operation *operation) {
    struct copy *copy = (struct copy *)operation;
    long from_flags = io_forbid_blocking(copy->from), to_flags = io_forbid_blocking(copy->to);
    const long *a = copy->arguments;
    long result = raw_syscall(copy->number, a[0], a[1], a[2], a[3], a[4], a[5]);
    io_restore_flags(copy->to, to_flags);
    io_restore_flags(copy->from, from_flags);
    if (result != -EAGAIN)
        return result;
    copy->is_starved = !descriptor_is_ready(copy->from, POLLIN);
    return copy->is_starved == (operation->events == POLLIN) ? -EAGAIN : -ERESTART;
}

static long move(struct task *self, const char *call, struct copy *copy, bool never_waits) {
    struct conduit *from = descriptor_get(copy->from).conduit;
    struct conduit *to = descriptor_get(copy->to).conduit;
    long result = -ERESTART;
    for (copy->is_starved = !to; result == -ERESTART;) {
        copy->operation = (struct io_operation){.self = self,
                                                .call = call,
                                                .fd = copy->is_starved ? copy->from : copy->to,
                                                .events = copy->is_starved ? POLLIN : POLLOUT,
                                                .never_waits = never_waits,
                                                .attempt = attempt};
        result = from || to ? io_perform(&copy->operation) : attempt(&copy->operation);
    }
    if (result > 0 && (from || to)) {
        conduit_acquire(self, from);
        conduit_release(self, to);
        socket_settle(from, copy->from, false);
        socket_settle(to, copy->to, true);
        wait_poll();
    }
    return result;
}

static ssize_t send_file(struct task *self, int to, int from, off_t *offset, size_t size) {
    size_t done = 0;
    long moved = 0;
    do {
        struct copy copy = {.from = from,
                            .to = to,
                            .number = SYS_sendfile,
                            .arguments = {to, from, (long)offset, (long)(size - done)}};
        moved = move(self, "sendfile", &copy, false);
        done += moved > 0 ? (size_t)moved : 0;
    } while (moved > 0 && done < size && !descriptor_is_nonblocking(to) &&
             descriptor_get(to).kind == DESCRIPTOR_SOCKET);
    return done > 0 ? (ssize_t)done : descriptor_result(moved);
}

INTERPOSE(ssize_t, sendfile, (int to, int from, off_t *offset, size_t size),
          (to, from, offset, size)) {
    return send_file(self, to, from, offset, size);
}

INTERPOSE(ssize_t, sendfile64, (int to, int from, off64_t *offset, size_t size),
          (to, from, offset, size)) {
    return send_file(self, to, from, offset, size);
}

INTERPOSE(ssize_t, splice,
          (int from, off64_t *from_offset, int to, off64_t *to_offset, size_t size, unsigned flags),
          (from, from_offset, to, to_offset, size, flags)) {
    struct copy copy = {.from = from,
                        .to = to,
                        .number = SYS_splice,
                        .arguments = {from, (long)from_offset, to, (long)to_offset, (long)size,
                                      flags | SPLICE_F_NONBLOCK}};
    return descriptor_result(move(self, "splice", &copy, flags & SPLICE_F_NONBLOCK));
}

INTERPOSE(ssize_t, tee, (int from, int to, size_t size, unsigned flags), (from, to, size, flags)) {
    struct copy copy = {.from = from,
                        .to = to,
                        .number = SYS_tee,
                        .arguments = {from, to, (long)size, flags | SPLICE_F_NONBLOCK}};
    return descriptor_result(move(self, "tee", &copy, flags & SPLICE_F_NONBLOCK));
}
