#include "runtime/observers/races/recent.h"

uint64_t recent_slots[RECENT_SLOTS] SPARSE;
struct recent recent;
