// common/keeper/launch.h: starts a process in the state that every run begins from.
#pragma once

#include "common/keeper/sandbox.h"

struct launch_settings {
    struct target *target;
    char *program, *runtime;
    char **interpreter; // If the program is a script.
    char **debugger;    // Or NULL.
    int descriptors[KEEPER_MAX_DESCRIPTORS];
};

// Each returns the child's id, or -1 with errno set. A child that cannot go on says why in its
// output, and exits with status 127.

// The program with the runtime preloaded: as a fork server, or under the debugger.
pid_t launch_target(const struct launch_settings *settings, const struct sandbox *sandbox,
                    bool bind_early);

// A client or a fixture, without the runtime.
pid_t launch_helper(const struct target *helper, const struct launch_settings *settings,
                    const struct sandbox *sandbox, bool is_client);
