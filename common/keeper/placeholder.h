// common/keeper/placeholder.h: copies one file in two steps. On failure, each sets errno.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

// Makes an empty folder or FIFO, or a file that has the original's size but takes no room.
bool placeholder_make(const char *path, const struct stat *original);

// Gives such a file the contents of `source`, whose access time stays as it is.
bool placeholder_fill(const char *path, const char *source);
