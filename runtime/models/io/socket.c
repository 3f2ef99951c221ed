// Making and connecting sockets. A connection to the process's own listener is private.
#include "runtime/models/io/socket.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "common/format/hash.h"
#include "runtime/base/mix.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/outside.h"
#include "runtime/memory/arena.h"
#include "runtime/models/io/operation.h"
#include "runtime/models/libc/fault.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/processes/roster.h"

enum { SETTLE_LIMIT_MS = 250 }; // Longer than the kernel holds back corked data.

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
};

// A connection that one of our threads has made, and none has accepted yet.
struct caller {
    struct conduit *conduit;
    in_port_t port;
    struct caller *next;
};

struct listener {
    union address address;
    struct conduit *conduit;
    struct caller *callers;
    struct listener *next;
};

static struct listener *listeners;

static int get_option(int fd, int level, int option) {
    int value = 0;
    RAW_SYSCALL(SYS_getsockopt, fd, level, option, &value, &(socklen_t){sizeof value});
    return value;
}

static void enable_option(int fd, int level, int option) {
    RAW_SYSCALL(SYS_setsockopt, fd, level, option, &(int){1}, sizeof(int));
}

bool socket_is_stream(int fd) { return get_option(fd, SOL_SOCKET, SO_TYPE) == SOCK_STREAM; }

static void await_kernel(int fd, short events) {
    struct timespec limit = clock_span(SETTLE_LIMIT_MS * NS_PER_MILLISECOND);
    RAW_SYSCALL(SYS_ppoll, (&(struct pollfd){.fd = fd, .events = events}), 1, &limit);
}

// What the kernel holds back reaches another process in real time.
static void note_unsent(int fd) {
    int unsent = 0;
    if (RAW_SYSCALL(SYS_ioctl, fd, SIOCOUTQNSD, &unsent) == 0 && unsent > 0)
        roster_head()->restless_until = clock_real_ns() + SETTLE_LIMIT_MS * NS_PER_MILLISECOND;
}

void socket_settle(const struct conduit *conduit, int fd, bool has_written) {
    if (UNLIKELY(outside.has_peers) && has_written && descriptor_get(fd).kind == DESCRIPTOR_SOCKET)
        note_unsent(fd);
    if (!conduit || !conduit->is_tcp || (fd != conduit->ends[0] && fd != conduit->ends[1]))
        return;
    int peer = conduit->ends[fd == conduit->ends[0]], unsent = 0;
    if (peer >= 0 && has_written)
        await_kernel(peer, POLLIN);
    else if (peer >= 0 && RAW_SYSCALL(SYS_ioctl, peer, SIOCOUTQNSD, &unsent) == 0 && unsent > 0)
        await_kernel(fd, POLLIN);
}

// `call` is SYS_getsockname or SYS_getpeername.
static union address address_of(int fd, long call) {
    union address address = {0};
    RAW_SYSCALL(call, fd, &address, &(socklen_t){sizeof address});
    return address;
}

static bool is_internet(const union address *address) {
    return address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6;
}

static in_port_t port_of(const union address *address) {
    return is_internet(address) ? address->v4.sin_port : 0; // Both families keep it there.
}

static bool is_wildcard(const union address *address) {
    return address->any.sa_family == AF_INET ? address->v4.sin_addr.s_addr == INADDR_ANY
                                             : IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

static bool is_loopback(const union address *address) {
    return address->any.sa_family == AF_INET
               ? ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

static bool reaches(const union address *peer, const union address *bound) {
    if (is_internet(peer) && is_internet(bound) && is_wildcard(bound))
        return port_of(peer) == port_of(bound) && is_loopback(peer) &&
               (bound->any.sa_family == AF_INET6 || peer->any.sa_family == AF_INET);
    return memcmp(&peer->local, &bound->local, sizeof peer->local) == 0; // The largest member.
}

static uint64_t name_of(const union address *address) {
    return is_internet(address) ? mix(port_of(address), 0)
                                : hash_bytes(&address->local, sizeof address->local);
}

// Datagrams may come from anywhere.
bool socket_stays_in_run(int fd) {
    if (get_option(fd, SOL_SOCKET, SO_ACCEPTCONN))
        return true;
    union address peer = address_of(fd, SYS_getpeername), own = address_of(fd, SYS_getsockname);
    if (is_internet(&peer))
        return socket_is_stream(fd) &&
               (roster_has_name(name_of(&own)) || roster_has_name(name_of(&peer)));
    bool has_no_name = !peer.local.sun_path[0] && !peer.local.sun_path[1];
    return peer.any.sa_family == AF_UNIX && (has_no_name || roster_has_name(name_of(&peer)));
}

// Nagle's algorithm waits in real time.
static void hurry_between_processes(int fd) {
    if (outside.has_peers && socket_stays_in_run(fd))
        enable_option(fd, IPPROTO_TCP, TCP_NODELAY);
}

static struct listener *find_listener(const union address *peer) {
    for (struct listener *listener = listeners; listener; listener = listener->next)
        if (listener->conduit->references > 0 && reaches(peer, &listener->address))
            return listener;
    return NULL;
}

static void join(struct conduit *conduit, int end, int fd) {
    conduit->ends[end] = fd;
    if (conduit->is_tcp)
        enable_option(fd, IPPROTO_TCP, TCP_NODELAY); // Nagle's algorithm waits in real time.
}

// A listener that only its own process has called is taken to have no other callers.
static void note_connection(int fd) {
    union address peer = address_of(fd, SYS_getpeername), own = address_of(fd, SYS_getsockname);
    struct listener *listener = find_listener(&peer);
    struct conduit *conduit = descriptor_get(fd).conduit;
    if (!listener || !conduit || conduit->private_since || peers_exist() ||
        get_option(fd, SOL_SOCKET, SO_TYPE) == SOCK_DGRAM)
        return;
    conduit->is_tcp = is_internet(&peer);
    join(conduit, 0, fd);
    conduit_make_private(conduit);
    conduit_make_private(listener->conduit);
    struct caller **link = &listener->callers;
    while (*link)
        link = &(*link)->next;
    *link = arena_allocate(sizeof **link);
    **link = (struct caller){.conduit = conduit, .port = port_of(&own)};
    descriptors_reconsider();
}

static struct conduit *take_caller(const struct conduit *listening, int accepted) {
    struct listener *listener = listening ? listening->details : NULL;
    if (!listener || !listener->callers || peers_exist())
        return NULL;
    union address peer = address_of(accepted, SYS_getpeername);
    for (struct caller **link = &listener->callers; *link; link = &(*link)->next) {
        const struct caller *caller = *link;
        if (caller->port == port_of(&peer)) {
            *link = caller->next;
            join(caller->conduit, 1, accepted);
            return caller->conduit;
        }
    }
    return NULL;
}

INTERPOSE(int, socket, (int domain, int type, int protocol), (domain, type, protocol)) {
    shared_call_point(self, "socket", NO_DESCRIPTOR);
    if (fault_strikes(self, "socket", NULL))
        return fail_with_errno(EMFILE);
    int fd = REAL(socket)(domain, type, protocol);
    if (fd >= 0)
        descriptor_opened(fd, DESCRIPTOR_SOCKET, NULL);
    return fd;
}

// The last run's connections may still hold the port. A live listener refuses us all the same.
INTERPOSE(int, bind, (int fd, __CONST_SOCKADDR_ARG address, socklen_t size), (fd, address, size)) {
    long result = RAW_SYSCALL(SYS_bind, fd, address.__sockaddr__, size);
    if (result == -EADDRINUSE && socket_is_stream(fd)) {
        enable_option(fd, SOL_SOCKET, SO_REUSEADDR);
        result = RAW_SYSCALL(SYS_bind, fd, address.__sockaddr__, size);
    }
    return (int)descriptor_result(result);
}

INTERPOSE(int, listen, (int fd, int backlog), (fd, backlog)) {
    struct conduit *conduit = descriptor_get(fd).conduit;
    wait_point_using(self, "listen", OP_SIGNAL, conduit, descriptor_as_used(fd));
    enable_option(fd, SOL_SOCKET, SO_REUSEADDR);
    if (REAL(listen)(fd, backlog) != 0)
        return -1;
    descriptors_note_listener();
    if (conduit && !conduit->details) {
        struct listener *listener = arena_allocate(sizeof *listener);
        *listener = (struct listener){
            .address = address_of(fd, SYS_getsockname), .conduit = conduit, .next = listeners};
        conduit->details = listeners = listener;
        roster_add_name(name_of(&listener->address));
    }
    return 0;
}

struct acceptance {
    struct io_operation operation; // First, so that an attempt can find the rest.
    struct sockaddr *peer;
    socklen_t *peer_size;
    int flags;
};

static long try_accept(struct io_operation *operation) {
    const struct acceptance *it = (struct acceptance *)operation;
    int fd = operation->fd;
    if (!descriptor_is_ready(fd, POLLIN) && get_option(fd, SOL_SOCKET, SO_ACCEPTCONN))
        return -EAGAIN;
    // Another process may take the connection first.
    return UNGUARDED(operation->self,
                     RAW_SYSCALL(SYS_accept4, fd, it->peer, it->peer_size, it->flags));
}

static int accept_one(struct task *self, const char *call, int fd, struct sockaddr *peer,
                      socklen_t *peer_size, int flags) {
    uint32_t variant = 0;
    if (fault_strikes(self, call, &variant))
        return fail_with_errno(variant % 2 ? EMFILE : ECONNABORTED);
    struct acceptance acceptance = {
        {.self = self, .call = call, .fd = fd, .events = POLLIN, .attempt = try_accept},
        peer,
        peer_size,
        flags};
    int accepted = (int)descriptor_result(io_perform(&acceptance.operation));
    if (accepted >= 0) {
        struct conduit *shared = take_caller(descriptor_get(fd).conduit, accepted);
        conduit_acquire(self, descriptor_opened(accepted, DESCRIPTOR_SOCKET, shared));
        hurry_between_processes(accepted);
        outside_stir(STIR_KERNEL);
        wait_poll();
    }
    return accepted;
}

INTERPOSE(int, accept, (int fd, __SOCKADDR_ARG peer, socklen_t *restrict size), (fd, peer, size)) {
    return accept_one(self, "accept", fd, peer.__sockaddr__, size, 0);
}

INTERPOSE(int, accept4, (int fd, __SOCKADDR_ARG peer, socklen_t *restrict size, int flags),
          (fd, peer, size, flags)) {
    return accept_one(self, "accept4", fd, peer.__sockaddr__, size, flags);
}

struct connection {
    int fd;
    const struct sockaddr *peer;
    socklen_t size;
    long result;
};

// A local socket whose listener's backlog is full gives no sign of when to try again.
static bool try_connect(void *state) {
    struct connection *it = state;
    long flags = io_forbid_blocking(it->fd);
    it->result = RAW_SYSCALL(SYS_connect, it->fd, it->peer, it->size);
    io_restore_flags(it->fd, flags);
    return it->result != -EAGAIN || (flags & O_NONBLOCK);
}

static long try_finish(struct io_operation *operation) {
    if (!descriptor_is_ready(operation->fd, POLLOUT))
        return -EAGAIN;
    return -get_option(operation->fd, SOL_SOCKET, SO_ERROR);
}

INTERPOSE(int, connect, (int fd, __CONST_SOCKADDR_ARG peer, socklen_t size), (fd, peer, size)) {
    if (fault_strikes(self, "connect", NULL))
        return fail_with_errno(ECONNREFUSED);
    struct conduit *conduit = descriptor_get(fd).conduit;
    struct connection connection = {.fd = fd, .peer = peer.__sockaddr__, .size = size};
    struct wait wait = {.call = "connect",
                        .operation = OP_SIGNAL,
                        .object = conduit,
                        .used = descriptor_as_used(fd),
                        .attempt = try_connect,
                        .state = &connection,
                        .deadline_ns = WAIT_NEVER,
                        .flags = WAIT_CANCELLABLE | WAIT_INTERRUPTIBLE | WAIT_OUTSIDE};
    int error = wait_for(self, &wait);
    if (error)
        return fail_with_errno(error);
    conduit_release(self, conduit);
    long result = connection.result;
    if ((result == -EINPROGRESS || result == -EALREADY) && !descriptor_is_nonblocking(fd)) {
        result = io_perform(&(struct io_operation){.self = self,
                                                   .call = "connect",
                                                   .fd = fd,
                                                   .events = POLLOUT,
                                                   .continues = true,
                                                   .attempt = try_finish});
        // Only a second call marks the socket as connected.
        if (result == 0)
            try_connect(&connection);
        if (result == -EAGAIN)
            result = -EINPROGRESS;
    }
    if (listeners && (result == 0 || result == -EINPROGRESS))
        note_connection(fd);
    hurry_between_processes(fd);
    outside_stir(STIR_DESCRIPTORS);
    wait_poll();
    return (int)descriptor_result(result);
}

INTERPOSE(int, shutdown, (int fd, int how), (fd, how)) {
    const struct conduit *conduit = descriptor_get(fd).conduit;
    wait_point_using(self, "shutdown", OP_SIGNAL, conduit, descriptor_as_used(fd));
    conduit_release(self, conduit);
    long result = RAW_SYSCALL(SYS_shutdown, fd, how);
    if (result == 0 && how != SHUT_RD)
        socket_settle(conduit, fd, true);
    wait_poll();
    return (int)descriptor_result(result);
}

EXPORT int getaddrinfo_a(int mode, struct gaicb *list[restrict], int count,
                         struct sigevent *restrict event) {
    outside.has_helpers = true;
    return REAL(getaddrinfo_a)(mode, list, count, event);
}
