// fuzzer/afl/fork_server.h: the target's side of AFL++'s fork-server protocol, spoken by a worker.
//
// It uses the older handshake, which every release takes, and entries in shared memory. Every run
// is reported as a clean exit, because AFL++ tells crashes apart by bitmap alone and gives up on a
// crashing seed; bugs are the checker's business.
#pragma once

#include <glib.h>

#include "fuzzer/afl/protocol.h"

struct fork_server {
    int control, status; // -1 until it is attached.
    int32_t bridge_pid;
    uint8_t *map;
    const uint8_t *entry; // A 32-bit size, then the bytes.
};

#define FORK_SERVER_DETACHED ((struct fork_server){.control = -1, .status = -1})

// Takes over the bridge's two pipes and makes the handshake. Each of these returns false or NULL
// once afl-fuzz has gone.
bool fork_server_attach(struct fork_server *server, const struct afl_attachment *attachment,
                        const int pipes[2]);
void fork_server_detach(struct fork_server *server);

// Once `control` is readable: the entry that afl-fuzz wants run.
GBytes *fork_server_take(struct fork_server *server);

// Ends that run, with the bitmap's bytes from `start` on.
bool fork_server_answer(struct fork_server *server, const uint8_t *bitmap, size_t start);
