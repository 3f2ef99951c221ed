// common/keeper/scratch_copy.h: stands in for a directory where an overlay is not to be had.
//
// A small directory is copied at once. A large one is copied as runs come to its parts, so its size
// costs nothing: a name appears when it is looked up or its folder is listed, and a file is filled
// when it is opened. The neighbours of the directory and of its parents are symbolic links, so that
// "../data" still leads somewhere.
//
// Contract: the copy hears of every change before it is made, and of every look unless it is whole.
#pragma once

#include "common/base/error.h"
#include "common/keeper/file_calls.h"

struct scratch_copy;

// `given_directory` is another spelling of `directory`.
struct scratch_copy *scratch_copy_open(const char *directory, const char *given_directory,
                                       const char *scratch, GError **error);

const char *scratch_copy_path(const struct scratch_copy *copy);

bool scratch_copy_is_whole(const struct scratch_copy *copy);
bool scratch_copy_make_whole(struct scratch_copy *copy, GError **error);

// Gets `path`, which is absolute and free of links, ready for a call. It may lie outside the copy.
bool scratch_copy_prepare(struct scratch_copy *copy, const char *path, enum effect effect,
                          GError **error);

// As sandbox_keep() and sandbox_restore(). The first may be called once.
bool scratch_copy_keep(struct scratch_copy *copy, GError **error);
bool scratch_copy_restore(struct scratch_copy *copy, bool *has_moved, GError **error);
