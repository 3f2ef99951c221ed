#include "runtime/check/recent.h"

uint64_t recent_slots[RECENT_SLOTS];
uint64_t recent_last_epoch;
unsigned recent_narrow_misses;
