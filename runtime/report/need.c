#include "runtime/report/need.h"

#include <stdatomic.h>

#include "common/format/hash.h"
#include "runtime/base/arena.h"
#include "runtime/process.h"
#include "runtime/report/bug.h"
#include "runtime/report/trace_writer.h"

enum { RECENT_NAMES = 1024 };

// Only saves room in the trace: a name that has lost its slot is written again.
static _Atomic uint64_t recent[RECENT_NAMES] SPARSE;

void need_note(enum need_kind kind, const char *name, bool exists) {
    if (!plan_has(PLAN_DESCRIBE) || !process_is_active)
        return;
    uint64_t key = hash_roll(hash_text(name), kind);
    if (atomic_exchange(&recent[key % RECENT_NAMES], key) != key)
        trace_write_text(TRACE_NEED, &(struct trace_need){.kind = kind, .exists = exists},
                         sizeof(struct trace_need), name, NULL);
}

void need_note_code(const void *address) {
    uintptr_t bias = 0;
    need_note(NEED_CODE, bug_module_path(address, &bias), true);
}
