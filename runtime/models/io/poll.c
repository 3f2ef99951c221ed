// Calls that wait for any of several descriptors: poll, select and epoll.
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/span.h"
#include "runtime/core/wait.h"
#include "runtime/memory/arena.h"
#include "runtime/models/io/descriptor.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/signal/signal.h"

// A system call that asks what is ready, with no wait.
struct query {
    const char *call;
    struct pollfd *watched;
    nfds_t count;
    long (*ask)(const struct query *query);
    void *answers;
    int room;
    long result;
};

static bool attempt(void *state) {
    struct query *query = state;
    query->result = query->ask(query);
    return query->result != 0 && query->result != -EINTR;
}

static int await(struct task *self, struct query *query, const struct timespec *span,
                 const sigset_t *mask) {
    if (span && !span_is_valid(span))
        return fail_with_errno(EINVAL);
    virtual_clock.now_ns += DESCRIPTOR_CALL_NS;
    struct wait wait = {.call = query->call,
                        .operation = query->count ? OP_WAIT : OP_SLEEP,
                        .object =
                            query->count == 1 ? descriptor_get(query->watched->fd).conduit : NULL,
                        .attempt = attempt,
                        .is_ready = peers_never_ready,
                        .state = query,
                        .deadline_ns = clock_deadline_after(span),
                        .flags = WAIT_NEVER_RESTARTS | WAIT_NO_POINT,
                        .descriptors = query->watched,
                        .descriptor_count = query->count};
    if (query->count == 0)
        wait.flags |= peers_pace_sleep();
    signal_point(self, &wait);
    signal_set old_mask = mask ? signal_change_mask(self, SIG_SETMASK, signal_set_of(mask)) : 0;
    int error = descriptors_wait(self, &wait);
    if (mask)
        signal_change_mask(self, SIG_SETMASK, old_mask);
    if (error == ETIMEDOUT && span_is_zero(span))
        descriptors_note_failure(self, &wait);
    else
        peers_note_progress();
    for (nfds_t i = 0; error && i < query->count; i++)
        query->watched[i].revents = 0;
    if (error)
        return error == ETIMEDOUT ? 0 : fail_with_errno(error);
    conduit_acquire(self, NULL);
    return (int)descriptor_result(query->result);
}

// NULL for a negative time, which means for ever.
static const struct timespec *from_milliseconds(int milliseconds, struct timespec *span) {
    *span = (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L};
    return milliseconds < 0 ? NULL : span;
}

static long ask_poll(const struct query *query) {
    return RAW_SYSCALL(SYS_ppoll, query->watched, query->count, &(struct timespec){0});
}

INTERPOSE(int, poll, (struct pollfd * watched, nfds_t count, int milliseconds),
          (watched, count, milliseconds)) {
    struct query query = {.call = "poll", .watched = watched, .count = count, .ask = ask_poll};
    return await(self, &query, from_milliseconds(milliseconds, &(struct timespec){0}), NULL);
}

INTERPOSE(int, ppoll,
          (struct pollfd * watched, nfds_t count, const struct timespec *span,
           const sigset_t *mask),
          (watched, count, span, mask)) {
    struct query query = {.call = "ppoll", .watched = watched, .count = count, .ask = ask_poll};
    return await(self, &query, span, mask);
}

_Noreturn void __chk_fail(void);

EXPORT int __poll_chk(struct pollfd *watched, nfds_t count, int milliseconds, size_t room) {
    if (room / sizeof *watched < count)
        __chk_fail();
    return poll(watched, count, milliseconds);
}

EXPORT int __ppoll_chk(struct pollfd *watched, nfds_t count, const struct timespec *span,
                       const sigset_t *mask, size_t room) {
    if (room / sizeof *watched < count)
        __chk_fail();
    return ppoll(watched, count, span, mask);
}

// For the three sets of select: what each asks of poll, and which answers count for it.
enum { SETS = 3 };
static const short asked[SETS] = {POLLIN, POLLOUT, POLLPRI};
static const short counted[SETS] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

static bool is_selected(const struct pollfd *watched, int set) {
    return (watched->events & asked[set]) && (watched->revents & counted[set]);
}

static long ask_select(const struct query *query) {
    long result = ask_poll(query), ready = 0;
    for (nfds_t i = 0; result > 0 && i < query->count; i++) {
        struct pollfd *watched = &query->watched[i];
        if (watched->revents & POLLNVAL)
            return -EBADF;
        long before = ready;
        for (int set = 0; set < SETS; set++)
            ready += is_selected(watched, set);
        if (watched->revents && ready == before)
            watched->fd = -1; // A hang-up that nobody asked about would wake us for ever.
    }
    return result < 0 ? result : ready;
}

// The FD_ macros stop at FD_SETSIZE, and programs do not.
static unsigned char *byte_of(fd_set *set, int fd) { return (unsigned char *)set + fd / CHAR_BIT; }

// How many descriptors the kernel has room for. It looks at no bit beyond, so a program may pass
// its limit on descriptors with sets of the usual size.
static int table_size(void) {
    char status[2048];
    long file = RAW_SYSCALL(SYS_openat, AT_FDCWD, "/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
    long size = RAW_SYSCALL(SYS_read, file, status, sizeof status - 1);
    RAW_SYSCALL(SYS_close, file);
    status[size > 0 ? size : 0] = 0;
    const char *field = strstr(status, "\nFDSize:");
    return field ? (int)strtol(field + strlen("\nFDSize:"), NULL, 10) : FD_SETSIZE;
}

static int select_among(struct task *self, const char *call, int limit, fd_set *sets[SETS],
                        const struct timespec *span, const sigset_t *mask) {
    if (limit < 0)
        return fail_with_errno(EINVAL);
    int room = limit > FD_SETSIZE ? table_size() : limit;
    limit = limit < room ? limit : room;
    struct query query = {.call = call, .ask = ask_select};
    unsigned capacity = 0;
    for (int fd = 0; fd < limit; fd++) {
        int events = 0;
        for (int set = 0; set < SETS; set++)
            if (sets[set] && *byte_of(sets[set], fd) >> fd % CHAR_BIT & 1)
                events |= asked[set];
        if (!events)
            continue;
        query.watched =
            arena_grow(query.watched, sizeof *query.watched, &capacity, (unsigned)query.count + 1);
        query.watched[query.count++] = (struct pollfd){.fd = fd, .events = (short)events};
    }
    int result = await(self, &query, span, mask);
    for (int set = 0; set < SETS && result >= 0; set++) {
        if (sets[set])
            memset(sets[set], 0, (size_t)(limit + NFDBITS - 1) / NFDBITS * sizeof(fd_mask));
        for (nfds_t i = 0; i < query.count && result > 0; i++) {
            int fd = query.watched[i].fd;
            if (fd >= 0 && is_selected(&query.watched[i], set))
                *byte_of(sets[set], fd) |= (unsigned char)(1 << fd % CHAR_BIT);
        }
    }
    if (query.watched)
        arena_recycle(query.watched, capacity * sizeof *query.watched);
    return result;
}

INTERPOSE(int, select,
          (int limit, fd_set *restrict reads, fd_set *restrict writes, fd_set *restrict errors,
           struct timeval *restrict time),
          (limit, reads, writes, errors, time)) {
    fd_set *sets[SETS] = {reads, writes, errors};
    if (!time)
        return select_among(self, "select", limit, sets, NULL, NULL);
    struct timespec span = span_from_timeval(*time);
    if (!span_is_valid(&span))
        return fail_with_errno(EINVAL);
    uint64_t deadline_ns = clock_deadline_after(&span);
    int result = select_among(self, "select", limit, sets, &span, NULL);
    *time = span_to_timeval(span_until(deadline_ns));
    return result;
}

INTERPOSE(int, pselect,
          (int limit, fd_set *restrict reads, fd_set *restrict writes, fd_set *restrict errors,
           const struct timespec *restrict span, const sigset_t *restrict mask),
          (limit, reads, writes, errors, span, mask)) {
    return select_among(self, "pselect", limit, (fd_set *[]){reads, writes, errors}, span, mask);
}

static int note_epoll(int fd) {
    if (fd >= 0)
        conduit_make_private(descriptor_opened(fd, DESCRIPTOR_OTHER, NULL));
    return fd;
}

INTERPOSE(int, epoll_create, (int size), (size)) { return note_epoll(REAL(epoll_create)(size)); }
INTERPOSE(int, epoll_create1, (int flags), (flags)) {
    return note_epoll(REAL(epoll_create1)(flags));
}

INTERPOSE(int, epoll_ctl, (int set, int command, int fd, struct epoll_event *event),
          (set, command, fd, event)) {
    struct conduit *conduit = descriptor_get(set).conduit;
    wait_point_using(self, "epoll_ctl", OP_SIGNAL, conduit, descriptor_as_used(set));
    if (REAL(epoll_ctl)(set, command, fd, event) != 0)
        return -1;
    conduit_release(self, conduit);
    if (conduit && command != EPOLL_CTL_MOD) {
        struct conduit *member = command == EPOLL_CTL_ADD ? descriptor_get(fd).conduit : NULL;
        table_slot(&conduit->members, (uint64_t)fd + 1)->pointer = member;
        wait_wake(conduit); // The set may have become outside, or stopped being so.
    }
    wait_poll();
    return 0;
}

static long ask_epoll(const struct query *query) {
    return RAW_SYSCALL(SYS_epoll_pwait, query->watched->fd, query->answers, query->room, 0);
}

static int await_events(struct task *self, const char *call, int set, struct epoll_event *events,
                        int room, const struct timespec *span, const sigset_t *mask) {
    struct query query = {.call = call,
                          .watched = &(struct pollfd){.fd = set, .events = POLLIN},
                          .count = 1,
                          .ask = ask_epoll,
                          .answers = events,
                          .room = room};
    return await(self, &query, span, mask);
}

INTERPOSE(int, epoll_wait, (int set, struct epoll_event *events, int room, int milliseconds),
          (set, events, room, milliseconds)) {
    return await_events(self, "epoll_wait", set, events, room,
                        from_milliseconds(milliseconds, &(struct timespec){0}), NULL);
}

INTERPOSE(int, epoll_pwait,
          (int set, struct epoll_event *events, int room, int milliseconds, const sigset_t *mask),
          (set, events, room, milliseconds, mask)) {
    return await_events(self, "epoll_pwait", set, events, room,
                        from_milliseconds(milliseconds, &(struct timespec){0}), mask);
}

INTERPOSE(int, epoll_pwait2,
          (int set, struct epoll_event *events, int room, const struct timespec *span,
           const sigset_t *mask),
          (set, events, room, span, mask)) {
    return await_events(self, "epoll_pwait2", set, events, room, span, mask);
}
