// common/keeper/lookup.h: finds the file that a path means to another process.
#pragma once

#include <sys/stat.h>

#include "common/keeper/file_calls.h"

struct place {
    // Absolute, and free of links. A file without a name, such as a pipe, has its link in /proc.
    char path[PATH_MAX];
    struct stat status;
    bool exists;     // If not, its folder does.
    bool is_foreign; // Reached through /proc, in a mount namespace that is not ours.
};

// Called with each path on the way, before that is looked at.
typedef void lookup_visitor(void *context, const char *path);

// Returns 0, or the errno value that ended the walk.
int lookup(pid_t thread, const struct file_operand *operand, lookup_visitor *visit, void *context,
           struct place *place);
