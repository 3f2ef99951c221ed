// common/files.h: writing and removing files so that a crash never leaves half of one.
#pragma once

#include "common/error.h"

// Replaces `path` atomically; on return the bytes and the name are both on disk.
bool file_write(const char *path, const void *bytes, size_t size, GError **error);

// Reads a regular file or a pipe, and refuses one of more than `limit` bytes.
GBytes *file_read(const char *path, size_t limit, GError **error);

// Makes a rename or a removal in `directory` durable.
bool directory_sync(const char *directory, GError **error);

// Removes a file or a folder with all in it. Follows no symbolic link; a missing path is fine.
bool tree_remove(const char *path, GError **error);
