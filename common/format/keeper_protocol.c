#include "common/format/keeper_protocol.h"

#include <glib.h>

#include "common/format/socket_message.h"

G_STATIC_ASSERT((int)KEEPER_MAX_DESCRIPTORS <= (int)SOCKET_MAX_DESCRIPTORS);

bool keeper_send(int socket, const struct keeper_message *message) {
    return socket_send(socket, &(struct iovec){(void *)message, sizeof *message}, 1,
                       message->descriptors, message->descriptor_count);
}

bool keeper_say(int socket, enum keeper_message_type type, int value, const char *text) {
    struct keeper_message message = {.type = type, .value = value};
    g_strlcpy(message.text, text ? text : "", sizeof message.text);
    return keeper_send(socket, &message);
}

bool keeper_receive(int socket, struct keeper_message *message) {
    int count = socket_receive(socket, message, sizeof *message, message->descriptors,
                               KEEPER_MAX_DESCRIPTORS);
    return count >= 0 && (uint32_t)count == message->descriptor_count;
}
