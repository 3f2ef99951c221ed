// runtime/fork_server.h: joins a process to its run, and makes runs out of the first process.
#pragma once

#include "common/channel.h"

// Call once, from the library's constructor, while the process has one thread. Maps the channel,
// or returns NULL if there is none. In the process that the executor started, it serves forks and
// returns only in each child, by when the channel holds that run's plan.
struct channel *fork_server_attach(void);
