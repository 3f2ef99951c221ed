// common/keeper/overlay.h: covers a directory so that changes to it go to memory.
//
// The mounts are in a namespace of this process's own, so only what it starts can see them. The
// cost does not depend on the directory's size.
#pragma once

#include <stdint.h>

#include "common/base/error.h"

struct overlay;

// Also mounts a file system of `max_bytes` on `scratch`. The error is a bare reason.
struct overlay *overlay_open(const char *directory, const char *scratch, uint64_t max_bytes,
                             GError **error);

// False once a run has unmounted it, or mounting it afresh has failed.
bool overlay_is_in_place(const struct overlay *overlay);

// As sandbox_keep() and sandbox_restore(). The first may be called once.
bool overlay_keep(struct overlay *overlay, GError **error);
bool overlay_restore(struct overlay *overlay, bool *has_moved, GError **error);
