#include "runtime/program/need.h"

#include <stdatomic.h>

#include "common/format/hash.h"
#include "runtime/base/compiler.h"
#include "runtime/base/run.h"
#include "runtime/log/trace_writer.h"
#include "runtime/program/module.h"

enum { RECENT_NAMES = 1024 };

// Only saves room in the trace: a name that has lost its slot is written again.
static _Atomic uint64_t recent_names[RECENT_NAMES] SPARSE;

void need_note(enum need_kind kind, const char *name, bool exists) {
    if (!plan_has(PLAN_DESCRIBE) || !this_run.is_active)
        return;
    uint64_t key = hash_roll(hash_text(name), kind);
    if (atomic_exchange(&recent_names[key % RECENT_NAMES], key) != key)
        trace_write_text(TRACE_NEED, &(struct trace_need){.kind = kind, .exists = exists},
                         sizeof(struct trace_need), name, NULL);
}

void need_note_code(const void *address) {
    uintptr_t bias = 0;
    need_note(NEED_CODE, module_path_at(address, &bias), true);
}
