// fuzzer/cluster/merge.h: conzz-fuzz --merge, which makes one output folder of several.
#pragma once

#include "fuzzer/options/options.h"

// Adds the folders' findings, inputs and searches to the output folder, which can then be resumed.
// Its counts become the sum of theirs, so merging the same folders again counts nothing twice.
// The folders are only read, and may be in use.
bool merge_folders(const struct options *options, size_t *findings, GError **error);
