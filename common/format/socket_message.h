// common/format/socket_message.h: messages, and descriptors with them, over a Unix socket.
//
// It needs only libc, so it serves inside afl-fuzz and the target too. The runtime, which must not
// call the sendmsg() and recvmsg() that it interposes, makes its own call on a struct
// socket_message.
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { SOCKET_MAX_DESCRIPTORS = 5 }; // As many as the keeper is handed.

struct socket_message {
    struct msghdr header;
    _Alignas(struct cmsghdr) char rights[CMSG_SPACE(SOCKET_MAX_DESCRIPTORS * sizeof(int))];
};

// Makes room for exactly `descriptor_count` descriptors. Returns the header for recvmsg().
static inline struct msghdr *socket_message_init(struct socket_message *message,
                                                 struct iovec *parts, size_t part_count,
                                                 size_t descriptor_count) {
    *message = (struct socket_message){.header = {.msg_iov = parts, .msg_iovlen = part_count}};
    if (descriptor_count > 0) {
        message->header.msg_control = message->rights;
        message->header.msg_controllen = CMSG_LEN(descriptor_count * sizeof(int));
    }
    return &message->header;
}

// Before sendmsg(): fills that room, which is for one or more.
static inline void socket_message_attach(struct socket_message *message, const int *descriptors) {
    struct cmsghdr *rights = message->header.msg_control;
    rights->cmsg_len = message->header.msg_controllen;
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    __builtin_memcpy(CMSG_DATA(rights), descriptors, rights->cmsg_len - CMSG_LEN(0));
}

// After recvmsg(): copies out the descriptors that came, and returns their number.
static inline size_t socket_message_detach(const struct socket_message *message, int *descriptors) {
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message->header);
    size_t size = rights ? rights->cmsg_len - CMSG_LEN(0) : 0;
    if (size > 0)
        __builtin_memcpy(descriptors, CMSG_DATA(rights), size);
    return size / sizeof(int);
}

// Sends all of `parts`, which it uses up. Returns false once the other side has gone.
static inline bool socket_send(int socket, struct iovec *parts, size_t part_count,
                               const int *descriptors, size_t descriptor_count) {
    while (part_count > 0) {
        struct socket_message message;
        socket_message_init(&message, parts, part_count, descriptor_count);
        if (descriptor_count > 0)
            socket_message_attach(&message, descriptors);
        ssize_t sent = sendmsg(socket, &message.header, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return false;
        descriptor_count = 0;
        size_t done = (size_t)sent;
        for (; part_count > 0 && done >= parts->iov_len; parts++, part_count--)
            done -= parts->iov_len;
        if (part_count > 0)
            *parts = (struct iovec){(char *)parts->iov_base + done, parts->iov_len - done};
    }
    return true;
}

// Waits for `size` bytes and up to `most` descriptors, which close on exec. Returns how many of
// those came, or -1 once the other side has gone.
static inline int socket_receive(int socket, void *bytes, size_t size, int *descriptors,
                                 size_t most) {
    size_t count = 0;
    for (struct iovec rest = {bytes, size}; rest.iov_len > 0;) {
        struct socket_message message;
        socket_message_init(&message, &rest, 1, count ? 0 : most);
        ssize_t received = recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC);
        // A peer that ends with a message unread causes a reset, which comes before its last words.
        if (received < 0 && (errno == EINTR || errno == ECONNRESET))
            continue;
        if (received <= 0)
            return -1;
        if (descriptors)
            count += socket_message_detach(&message, descriptors);
        rest = (struct iovec){(char *)rest.iov_base + received, rest.iov_len - (size_t)received};
    }
    return (int)count;
}
