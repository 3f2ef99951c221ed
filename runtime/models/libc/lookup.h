// runtime/models/libc/lookup.h: for calls of other families that look for a file.
#pragma once

#include <stdbool.h>

// Call right after the look, with its errno.
void lookup_note_file(const char *path, bool is_found);
