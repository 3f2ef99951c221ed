// common/keeper/scratch_copy.h: stands in for a directory where an overlay is not to be had.
//
// The copy has a bounded size. What the command names comes first, then what is nearest the top.
// The rest, and compiled programs, are symbolic links to the originals. So are the neighbours of
// the directory and of its parents, so that "../data" still leads somewhere.
#pragma once

#include "common/error.h"
#include "common/target.h"

struct scratch_copy;

// An inotify descriptor, or -1; and how to make it report changes in a folder.
int changes_open(GError **error);
bool changes_watch(int changes, const char *folder, GError **error);

struct scratch_copy *scratch_copy_open(const char *directory, const char *scratch,
                                       const struct target *target, int changes, GError **error);

const char *scratch_copy_path(const struct scratch_copy *copy);

// What the user should know about its limits.
char *scratch_copy_describe(const struct scratch_copy *copy);

// As sandbox_keep() and sandbox_restore(). The first may be called once.
bool scratch_copy_keep(struct scratch_copy *copy, GError **error);
bool scratch_copy_restore(struct scratch_copy *copy, bool *has_moved, GError **error);
