// fuzzer/output/unstarted.h: the outputs of a command that searched nothing itself.
#pragma once

#include "fuzzer/options/options.h"

// Makes an existing output folder say that the command failed with `cause`, or with NULL that its
// work is under way elsewhere. The findings and the counts stay. Leaves alone a folder that is
// missing, in use or not ours.
void unstarted_record(const struct options *options, const GError *cause);
