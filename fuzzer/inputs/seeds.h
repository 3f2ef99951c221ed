// fuzzer/inputs/seeds.h: the inputs that the user gives with -i.
#pragma once

#include "common/base/error.h"

enum { MAX_SEED_SIZE = 64 << 20 }; // As much as a whole corpus holds.

// The distinct files in a folder and below it, in order of name, as GBytes; dot files are passed
// over. `path` may also be one file. A folder with no files is an error.
GPtrArray *seeds_load(const char *path, GError **error);
