// common/keeper/protection.h: keeps runs from the user's files where their stand-in does not.
//
// An overlay covers only the directory's own path, and a copy not even that. A change that gets
// round them is failed before it is made, and becomes an error: the run's result would be false.
#pragma once

#include "common/keeper/guard.h"
#include "common/keeper/real_tree.h"
#include "common/keeper/sandbox.h"

// Fails if the files cannot be kept safe on this system.
bool protection_begin(struct sandbox *sandbox, GError **error);
