// runtime/models/io/transfer.h: the one model behind every read and write.
#pragma once

#include <sys/socket.h>

#include "runtime/core/task.h"

enum transfer_way { TRANSFER_IN, TRANSFER_OUT };

// As recvmsg or sendmsg. Returns the count, or -1 with errno.
ssize_t transfer_message(struct task *self, const char *call, enum transfer_way way, int fd,
                         struct msghdr *message, int flags);

// As readv or writev, on any kind of descriptor.
ssize_t transfer_bytes(struct task *self, const char *call, enum transfer_way way, int fd,
                       const struct iovec *parts, int count);

// Whether the plan makes this call on a file fail. If so, errno is set.
bool transfer_fails(struct task *self, const char *call, enum transfer_way way);
