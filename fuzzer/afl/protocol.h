// fuzzer/afl/protocol.h: what the mutator and the bridge, inside afl-fuzz's processes, say to the
// worker that started afl-fuzz. They share one inherited stream socket, and speak one at a time.
#pragma once

#include <stdint.h>

#include "common/format/socket_message.h"

enum {
    AFL_SOCKET_FD = 190,  // Clear of those that afl-fuzz opens, and of its pipes.
    AFL_MUTATOR_FD = 191, // The mutator's file. AFL++ would split a path at a colon or a comma.
    AFL_CONTROL_FD = 198, // AFL++'s fork-server pipes.
    AFL_STATUS_FD = 199,
    AFL_MAX_ENTRY_SIZE = 1 << 20, // AFL++'s MAX_FILE.
};

enum afl_request_type {
    REQUEST_ATTACH, // From the bridge, with the two pipes; then struct afl_attachment. No reply.
    REQUEST_COUNT,  // The reply has only a header, whose size is how many entries to ask for.
    REQUEST_MUTATE, // Then the queue entry that AFL++ chose. The reply is a new entry.
};

// Starts each request and each reply. A reply sets only `size`.
struct afl_header {
    uint32_t type; // enum afl_request_type
    uint32_t size; // Of what follows.
    uint64_t queue_entries, queue_bytes;
};

struct afl_attachment {
    int32_t bridge_pid;
    int32_t map_id, entry_id; // System V segments.
};

// Both return false once the other side has gone.
static inline bool afl_receive(int socket, void *bytes, size_t size) {
    return socket_receive(socket, bytes, size, NULL, 0) >= 0;
}

static inline bool afl_send(int socket, const struct afl_header *header, const void *body) {
    struct iovec parts[] = {{(void *)header, sizeof *header}, {(void *)body, header->size}};
    return socket_send(socket, parts, 2, NULL, 0);
}
