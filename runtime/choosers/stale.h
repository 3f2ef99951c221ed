// runtime/choosers/stale.h: how a search picks among the values that weak memory allows.
#pragma once

#include "runtime/core/choose.h"

// As chooser.pick.
unsigned stale_pick(enum choice_kind kind, uint64_t place, const struct options *options);
