// runtime/observers/races/race.h: from two conflicting accesses to a candidate, or to a proven
// race.
//
// Shadow memory only suggests candidates. A proof needs two threads at their accesses at once
// (watch.h), or a PLAN_TRACK_CALLS run, in which every cell is exact and unseen code counts as
// synchronisation.
#pragma once

#include "runtime/observers/bugs/access.h"
#include "runtime/observers/races/segment.h"

// Decides in which of its contexts a candidate is listed. It changes no schedule.
void race_vary_sample(uint64_t salt);

// Two threads' accesses to the same bytes, not both reads, that no creation or join orders.
void race_consider(const struct access *earlier, const struct segment *earlier_segment,
                   const struct access *later, const struct segment *later_segment);

// Returns true the first time that these two positions are seen to race.
bool race_report_adjacent(const struct access *parked, const struct access *running);

struct trace_access race_describe(const struct access *access, const struct segment *segment);
