#include "runtime/check/recent.h"

#include "runtime/base/arena.h"

uint64_t recent_slots[RECENT_SLOTS] SPARSE;
uint64_t recent_last_epoch, recent_base_epoch;
unsigned recent_narrow_misses;
