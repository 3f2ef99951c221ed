// runtime/observers/races/rules.h: the conflicts that --race-rules does not count as races.
//
// Under `volatile` and `kernel`, two *marked* accesses may meet: atomic or volatile ones. `kernel`
// adds KCSAN's defaults. A plain write of one aligned word is marked, as is each access in a
// seqcount's section; nothing in data_race() counts; and neither does a write of the value that was
// there.
#pragma once

#include "runtime/base/run.h"
#include "runtime/observers/bugs/access.h"

struct task_rules {
    uint32_t region_depth;
    uint32_t reads_until; // In the thread's steps, since a reader may leave without a word; or 0.
};

DEFINE_TASK_PART(rules)

static inline bool rules_are_c11(void) { return this_run.race_rules == RULES_C11; }

// Unless the rules are C11's. `is_standing` says that the first is yet to be made, as the second
// is.
bool rules_allow(const struct access *other, const struct access *present, bool is_standing);

void rules_take_kernel_step(struct task *self, enum abi_kernel_step step);

// A race between these has just been written to the trace. It is taken back, with a call of `undo`,
// if its write turns out to change nothing.
void rules_watch_write(const struct access *parked, const struct access *running,
                       void (*undo)(uint64_t key), uint64_t key);

extern unsigned rules_watched_count;
void rules_settle_writes(const struct task *self);

// The thread is at a scheduling point, or at its end.
static inline void rules_note_step(const struct task *self) {
    if (UNLIKELY(rules_watched_count))
        rules_settle_writes(self);
}
