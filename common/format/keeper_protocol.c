#include "common/format/keeper_protocol.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union rights {
    struct cmsghdr header;
    char space[CMSG_SPACE(KEEPER_MAX_DESCRIPTORS * sizeof(int))];
};

bool keeper_send(int socket, const struct keeper_message *message) {
    struct iovec bytes = {(void *)message, sizeof *message};
    struct msghdr packet = {.msg_iov = &bytes, .msg_iovlen = 1};
    union rights rights = {.space = {0}};
    size_t size = message->descriptor_count * sizeof(int);
    if (size > 0) {
        rights.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&rights.header), message->descriptors, size);
        packet.msg_control = &rights;
        packet.msg_controllen = CMSG_SPACE(size);
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &packet, MSG_NOSIGNAL)) == sizeof *message;
}

bool keeper_say(int socket, enum keeper_message_type type, int value, const char *text) {
    struct keeper_message message = {.type = type, .value = value};
    g_strlcpy(message.text, text ? text : "", sizeof message.text);
    return keeper_send(socket, &message);
}

bool keeper_receive(int socket, struct keeper_message *message) {
    struct iovec bytes = {message, sizeof *message};
    union rights rights = {.space = {0}};
    struct msghdr packet = {.msg_iov = &bytes,
                            .msg_iovlen = 1,
                            .msg_control = &rights,
                            .msg_controllen = sizeof rights};
    ssize_t received;
    do // A peer that ends with a message unread causes a reset, which comes before its last words.
        received = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
    while (received < 0 && (errno == EINTR || errno == ECONNRESET));
    if (received != sizeof *message)
        return false;
    size_t size = packet.msg_controllen > 0 ? rights.header.cmsg_len - CMSG_LEN(0) : 0;
    if (size != message->descriptor_count * sizeof(int))
        return false;
    memcpy(message->descriptors, CMSG_DATA(&rights.header), size);
    return true;
}
