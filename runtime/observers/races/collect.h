// runtime/observers/races/collect.h: takes back the numbers of segments that no cell names any
// more.
//
// The others keep their order. If too many are left, the threads that have the most lose their
// oldest, which counts as LIMIT_HISTORY.
#pragma once

// Ends every thread's present segment.
void collect_segments(void);
