#include "runtime/models/io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/major.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/core/clock.h"
#include "runtime/core/outside.h"
#include "runtime/memory/arena.h"
#include "runtime/models/io/file_lock.h"
#include "runtime/models/io/socket.h"
#include "runtime/models/libc/peers.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"
#include "runtime/processes/membership.h"

enum { RANDOM_MINOR = 8, URANDOM_MINOR = 9 };
enum { LOWEST_COPY = 768 }; // Above what most programs use, and below the usual limit.

static struct {
    struct descriptor *items;
    unsigned capacity;
    uint32_t generation; // Of private conduits; sharing starts a new one.
    bool has_listener;
} descriptors = {.generation = 1};

static struct descriptor *slot_of(int fd) {
    if ((unsigned)fd >= descriptors.capacity)
        descriptors.items = arena_grow(descriptors.items, sizeof *descriptors.items,
                                       &descriptors.capacity, (unsigned)fd + 1);
    return &descriptors.items[fd];
}

static void forget(int fd) {
    struct conduit *conduit = descriptors.items[fd].conduit;
    descriptors.items[fd] = (struct descriptor){0};
    if (!conduit)
        return;
    for (int end = 0; end < 2; end++)
        if (conduit->ends[end] == fd)
            conduit->ends[end] = -1;
    if (--conduit->references == 0 && conduit->closed)
        conduit->closed(conduit);
}

static struct conduit *record(int fd, enum descriptor_kind kind, struct conduit *conduit) {
    struct descriptor *slot = slot_of(fd);
    if (!conduit && kind >= DESCRIPTOR_SOCKET) {
        conduit = arena_allocate(sizeof *conduit);
        conduit->ends[0] = conduit->ends[1] = -1;
    }
    if (conduit)
        conduit->references++;
    forget(fd);
    *slot = (struct descriptor){kind, conduit};
    return conduit;
}

struct conduit *descriptor_opened(int fd, enum descriptor_kind kind, struct conduit *conduit) {
    if (!task_is_alone() && stand_in_for_descriptor(fd))
        shadow_reset(stand_in_for_descriptor(fd), STAND_IN_BYTES);
    return record(fd, kind, conduit);
}

static enum descriptor_kind kind_of(int fd, const struct stat *status) {
    // Where the run's output goes must not change its schedule.
    if ((fd == STDOUT_FILENO || fd == STDERR_FILENO) && !S_ISSOCK(status->st_mode))
        return DESCRIPTOR_FILE;
    switch (status->st_mode & S_IFMT) {
    case S_IFREG:
        // Newer kernels show eventfds and their like as empty files on no device.
        return major(status->st_dev) == 0 && status->st_size == 0 &&
                       RAW_SYSCALL(SYS_pread64, fd, NULL, 0, 0) == -ESPIPE
                   ? DESCRIPTOR_OTHER
                   : DESCRIPTOR_FILE;
    case S_IFDIR:
    case S_IFBLK:
        return DESCRIPTOR_FILE;
    case S_IFSOCK:
        return DESCRIPTOR_SOCKET;
    case S_IFIFO:
        return DESCRIPTOR_PIPE;
    case S_IFCHR:
        if (major(status->st_rdev) != MEM_MAJOR)
            return DESCRIPTOR_OTHER;
        return minor(status->st_rdev) == RANDOM_MINOR || minor(status->st_rdev) == URANDOM_MINOR
                   ? DESCRIPTOR_RANDOM
                   : DESCRIPTOR_FILE;
    default:
        return DESCRIPTOR_OTHER;
    }
}

struct descriptor descriptor_get(int fd) {
    if ((unsigned)fd < descriptors.capacity && descriptors.items[fd].kind != DESCRIPTOR_UNKNOWN)
        return descriptors.items[fd];
    struct stat status = {0};
    if (RAW_SYSCALL(SYS_fstat, fd, &status) != 0)
        return (struct descriptor){0};
    descriptor_opened(fd, kind_of(fd, &status), NULL);
    return descriptors.items[fd];
}

void descriptor_duplicated(int from, int to) {
    struct descriptor original = descriptor_get(from);
    record(to, original.kind, original.conduit);
}

void descriptor_before_close(struct task *self, const char *call, int fd) {
    const struct conduit *conduit =
        (unsigned)fd < descriptors.capacity ? descriptors.items[fd].conduit : NULL;
    if (conduit || (!task_is_alone() && !plan_has(PLAN_FIRST_MODELS)))
        wait_point_destroying(self, call, OP_SIGNAL,
                              conduit ? (const void *)conduit : descriptor_as_used(fd),
                              descriptor_as_used(fd));
    if (!conduit)
        return;
    conduit_release(self, conduit);
    descriptor_detach_waiters(fd);
}

void descriptor_detach_waiters(int fd) {
    for (unsigned i = 0; i < tasks.live.count && !plan_has(PLAN_FIRST_MODELS); i++) {
        const struct wait *wait = tasks.live.items[i]->wait;
        if (!wait || !(wait->flags & WAIT_KEEPS_FILE) || wait->descriptors->fd != fd)
            continue;
        long copy = RAW_SYSCALL(SYS_fcntl, fd, F_DUPFD_CLOEXEC, LOWEST_COPY);
        if (copy < 0)
            return;
        descriptor_duplicated(fd, (int)copy);
        ((struct pollfd *)wait->descriptors)->fd = (int)copy;
    }
}

void descriptors_closed(unsigned first, unsigned last) {
    bool concerns_others = false;
    for (unsigned fd = first; fd <= last && fd < descriptors.capacity; fd++) {
        concerns_others |= descriptors.items[fd].conduit != NULL;
        forget((int)fd);
    }
    file_locks_wake();
    if (!concerns_others)
        return;
    wait_poll();
    outside_stir(STIR_DESCRIPTORS);
}

int conduit_descriptor(const struct conduit *conduit) {
    for (unsigned fd = 0; fd < descriptors.capacity; fd++)
        if (descriptors.items[fd].conduit == conduit)
            return (int)fd;
    return -1;
}

void conduit_make_private(struct conduit *conduit) {
    conduit->private_since = descriptors.generation;
}

void descriptors_reconsider(void) {
    for (unsigned i = 0; i < tasks.live.count; i++) {
        struct task *task = tasks.live.items[i];
        if (task->state == TASK_BLOCKED && task->wait && task->wait->descriptor_count)
            wait_wake_task(task);
    }
}

void descriptors_share(void) {
    descriptors.generation++;
    descriptors_reconsider();
}

bool descriptor_is_ready(int fd, short events) {
    return RAW_SYSCALL(SYS_ppoll, (&(struct pollfd){.fd = fd, .events = events}), 1,
                       &(struct timespec){0}) > 0;
}

bool descriptor_is_nonblocking(int fd) { return RAW_SYSCALL(SYS_fcntl, fd, F_GETFL) & O_NONBLOCK; }

// A read may make room for a writer.
static void note_use(const struct conduit *conduit) {
    if (conduit && conduit->private_since != descriptors.generation)
        outside_stir(STIR_DESCRIPTORS);
}

void conduit_release(struct task *self, const struct conduit *conduit) {
    note_use(conduit);
    if (conduit)
        sync_release(self, conduit, EDGE_HAPPENS);
    sync_release(self, &descriptors.items, EDGE_HAPPENS);
}

void conduit_acquire(struct task *self, const struct conduit *conduit) {
    bool is_known = conduit && conduit->private_since;
    note_use(conduit);
    if (conduit && conduit->private_since != descriptors.generation && !outside.is_calm)
        clock_catch_up();
    sync_acquire(self, is_known ? (const void *)conduit : &descriptors.items, EDGE_HAPPENS);
}

// Who could make a descriptor ready, from the nearest.
enum reach { REACH_PROCESS, REACH_RUN, REACH_ANYONE };

// The kernel allows no cycle of epoll sets, and nests them only five deep.
static enum reach reach_of(int fd, unsigned depth) {
    struct descriptor descriptor = descriptor_get(fd);
    struct conduit *conduit = descriptor.conduit;
    if (!conduit)
        return descriptor.kind == DESCRIPTOR_FILE && !depth ? REACH_ANYONE : REACH_PROCESS;
    if (depth > 5)
        return REACH_ANYONE;
    enum reach reach = REACH_PROCESS;
    if (conduit->private_since != descriptors.generation) {
        conduit->is_of_run |=
            conduit->private_since || descriptor.kind == DESCRIPTOR_PIPE ||
            (outside.has_peers && descriptor.kind == DESCRIPTOR_SOCKET && socket_stays_in_run(fd));
        reach = conduit->is_of_run ? REACH_RUN : REACH_ANYONE;
    }
    const struct table *members = &conduit->members;
    for (uint32_t i = 0; members->slots && i <= members->mask && reach != REACH_ANYONE; i++) {
        const struct table_slot *member = &members->slots[i];
        enum reach theirs = member->key && member->pointer
                                ? reach_of((int)member->key - 1, depth + 1)
                                : REACH_PROCESS;
        reach = theirs > reach ? theirs : reach;
    }
    return reach;
}

// A relative can make even a private pipe ready, through a signal handler.
static unsigned flags_of(const struct wait *wait) {
    unsigned flags = 0;
    for (nfds_t i = 0; i < wait->descriptor_count; i++) {
        int fd = wait->descriptors[i].fd;
        enum reach reach = fd < 0 ? REACH_PROCESS : reach_of(fd, 0);
        if (reach == REACH_ANYONE)
            return WAIT_OUTSIDE;
        flags |= reach == REACH_RUN ? WAIT_FOR_PEERS : 0;
    }
    return flags || peers_are_related() ? WAIT_FOR_PEERS : 0;
}

void descriptors_note_listener(void) { descriptors.has_listener = true; }

static void invite_client(void) {
    descriptors.has_listener = false;
    if (!this_run.channel || !this_run.channel->has_client)
        return;
    membership_open();
    if (atomic_exchange(&this_run.channel->state.listening, 1))
        return;
    RAW_SYSCALL(SYS_futex, &this_run.channel->state.listening, FUTEX_WAKE, INT_MAX);
    membership_await_client();
}

struct watch {
    const struct wait *wait;
    unsigned flags;
    bool must_restart;
};

static bool attempt_or_restart(void *state) {
    struct watch *watch = state;
    if (watch->wait->attempt(watch->wait->state))
        return true;
    watch->must_restart = flags_of(watch->wait) != watch->flags;
    return watch->must_restart;
}

static bool is_watch_ready(void *state) {
    const struct wait *wait = ((struct watch *)state)->wait;
    return wait->is_ready(wait->state);
}

int descriptors_wait(struct task *self, struct wait *wait) {
    if (descriptors.has_listener)
        invite_client();
    for (unsigned flags = WAIT_CANCELLABLE | WAIT_INTERRUPTIBLE;; flags |= WAIT_NO_POINT) {
        struct watch watch = {.wait = wait, .flags = flags_of(wait)};
        struct wait round = *wait;
        round.attempt = attempt_or_restart;
        round.is_ready = wait->is_ready ? is_watch_ready : NULL;
        round.state = &watch;
        round.flags |= flags | watch.flags;
        int error = wait_for(self, &round);
        if (error || !watch.must_restart)
            return error;
    }
}

void descriptors_note_failure(struct task *self, const struct wait *wait) {
    wait_note_failure(self, wait->object);
    unsigned flags = flags_of(wait);
    if (flags)
        peers_note_poll(self, wait->call, flags);
}

long descriptor_result(long raw) {
    if (raw >= 0)
        return raw;
    errno = (int)-raw;
    return -1;
}
