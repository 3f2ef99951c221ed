// runtime/models/io/socket.h: sockets, as reads and writes see them.
#pragma once

#include "runtime/models/io/descriptor.h"

bool socket_is_stream(int fd);

// TCP may deliver late even on loopback. After bytes have moved at `fd` on a connection within the
// process, this waits until the kernel has done its part, so that no thread is thought stuck.
void socket_settle(const struct conduit *conduit, int fd, bool has_written);

// Whether it is a listener, or its other end belongs to a process of the run.
bool socket_stays_in_run(int fd);
