// common/fork_protocol.h: how the executor and the fork server in the target talk.
//
// The server says FORK_READY once. For each byte that it is sent, it forks one run and answers
// FORK_ENDED when that process ends; if others of the run live on, FORK_ALL_ENDED follows later.
#pragma once

#include <stdint.h>

// The descriptors that the first process starts with. A run's processes do not have them. They
// are below 64 because a larger table makes every fork slower.
enum {
    FORK_SOCKET_FD = 60,  // Its owner (F_GETOWN) is the one process that is to serve.
    FORK_CHANNEL_FD = 61, // What CHANNEL_VARIABLE leads to.
    FORK_RUNTIME_FD = 62, // What LD_PRELOAD leads to, if the runtime's own path is unfit for it.
    FORK_INPUT_FD = 63,   // Only under a debugger, which keeps the terminal as its own stdin.
};

// Under a debugger: the program that is to read FORK_INPUT_FD as its stdin.
#define FORK_DEBUGGED_VARIABLE "CONZZ_DEBUGGED"

enum fork_event {
    FORK_READY,
    FORK_MISMATCH, // Instead of FORK_READY: the runtime cannot use this channel.
    FORK_FAILED,   // `status` is the errno value of fork().
    FORK_ENDED,
    FORK_ALL_ENDED,
};

struct fork_message {
    uint32_t event; // enum fork_event
    int32_t status; // As from wait().
    uint32_t others_live;
    uint32_t unused;
    uint64_t cpu_ns, peak_memory_bytes; // Of the run's processes that have ended.
};
