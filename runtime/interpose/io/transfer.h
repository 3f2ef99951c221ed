// runtime/interpose/io/transfer.h: the one model behind every read and write.
#pragma once

#include <sys/socket.h>

#include "runtime/thread.h"

enum transfer_way { TRANSFER_IN, TRANSFER_OUT };

// As recvmsg or sendmsg. Returns the count, or -1 with errno.
ssize_t transfer_message(struct thread *self, const char *call, enum transfer_way way, int fd,
                         struct msghdr *message, int flags);

// As readv or writev, on any kind of descriptor.
ssize_t transfer_bytes(struct thread *self, const char *call, enum transfer_way way, int fd,
                       const struct iovec *parts, int count);

// Whether the plan makes this call on a file fail. If so, errno is set.
bool transfer_fails(struct thread *self, const char *call, enum transfer_way way);
