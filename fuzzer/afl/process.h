// fuzzer/afl/process.h: starting and ending afl-fuzz, with every setting that it needs.
//
// It gets an environment of our own making, so the user's variables change nothing. It runs away
// from the terminal, and ends when the caller dies.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "common/base/error.h"

struct afl_settings {
    const char *program;   // afl-fuzz.
    const char *directory; // Shared by the workers of one test, which synchronise through it.
    unsigned worker;
    bool is_main, has_peers;
    bool trims; // Its entries are inputs, and their runs have one schedule.
    uint64_t seed;
    const GPtrArray *inputs; // Of GBytes; NULL when only schedules are searched.
    const GPtrArray *tokens; // Of GBytes.
};

struct afl_process {
    pid_t pid;
    int core;      // The one that it is bound to, or -1.
    int socket;    // See protocol.h.
    int output;    // Its stdout and stderr.
    GString *tail; // The end of what it has printed.
};

bool afl_process_start(struct afl_process *process, const struct afl_settings *settings,
                       GError **error);

// Binds it to the core that the caller is on now. The two alternate, and that is fastest on one.
void afl_process_follow(struct afl_process *process);

// Reads what it has printed, without waiting. False once it can print no more.
bool afl_process_drain(struct afl_process *process);

// Ends it and waits for that. Returns its last complaint or else how it ended, for a message.
char *afl_process_end(struct afl_process *process);
