// common/base/files.h: writing and removing files so that a crash never leaves half of one.
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "common/base/error.h"

#define FILE_DRAFT_PREFIX ".draft-" // Of the name of a file that is not yet whole.

// Replaces `path` atomically; on return the bytes and the name are both on disk.
bool file_write(const char *path, const void *bytes, size_t size, GError **error);
bool file_write_bytes(const char *path, GBytes *bytes, GError **error);

// Reads a regular file or a pipe, and refuses one of more than `limit` bytes.
GBytes *file_read(const char *path, size_t limit, GError **error);

// A hash of the file's contents; 0 if it cannot be read.
uint64_t file_hash(const char *path);

// Whether two looks at a path saw the same file, with no change between them.
bool file_is_untouched(const struct stat *before, const struct stat *after);

// Whether both paths lead to one file or folder.
bool file_is_same(const char *one, const char *other);

// Whether it is a regular file that we may execute.
bool file_is_runnable(const char *path);

// Writes all of `bytes` to a descriptor; sets errno if it cannot.
bool descriptor_write(int file, const void *bytes, size_t size);

// Makes a rename or a removal in `directory` durable.
bool directory_sync(const char *directory, GError **error);

// Removes a file or a folder with all in it; a missing path is fine. Follows no symbolic link, and
// fails at a mount point.
bool tree_remove(const char *path, GError **error);

// Opens a file for reading and, if it is ours, leaves its access time alone.
int file_open_unnoticed(const char *path, int flags);

// The names in a folder, which is opened in that way; none if it cannot be read.
char **directory_list(const char *folder);

// The sorted paths of what a folder holds, dot files aside. Empty if it cannot be read.
GPtrArray *directory_paths(const char *directory);

// A path that leads to a folder for as long as this process lives, whatever is mounted on it later.
char *directory_pin(const char *folder);

// Whether `path` is `directory` or lies below it, going by the text of two canonical paths.
bool path_is_within(const char *path, const char *directory);

// The rest of `path` if it lies below `directory`, or NULL. Nothing lies below "".
const char *path_under(const char *directory, const char *path);
