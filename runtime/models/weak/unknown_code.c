#include "runtime/models/weak/unknown_code.h"

#include <string.h>

#include "runtime/choosers/script/spins.h"
#include "runtime/program/context.h"
#include "runtime/program/module.h"
#include "runtime/weak/views.h"

enum callee { CALLEE_NEW, CALLEE_INSTRUMENTED, CALLEE_KNOWN, CALLEE_UNKNOWN };

static struct table callees;       // To an enum callee.
static struct table unknown_calls; // Positions.

static bool is_known_library(const char *path) {
    static const char *const names[] = {"libc.so",   "libm.so",      "libstdc++.so",
                                        "libc++.so", "libc++abi.so", "libgcc_s.so",
                                        "ld-linux",  "linux-vdso"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strncmp(basename(path), names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static enum callee classify(const void *callee) {
    uint64_t *known = &table_slot(&callees, (uintptr_t)callee)->number;
    if (*known == CALLEE_NEW && module_is_instrumented(callee))
        *known = CALLEE_INSTRUMENTED;
    else if (*known == CALLEE_NEW)
        *known =
            module_is_runtime(callee) || is_known_library(module_path_at(callee, &(uintptr_t){0}))
                ? CALLEE_KNOWN
                : CALLEE_UNKNOWN;
    return (enum callee) * known;
}

OUT_OF_LINE void unknown_code_runs(const struct task *self) {
    views_sync_all(self);
    moves_give_up(OBSTACLE_UNKNOWN_CODE);
}

void unknown_code_boundary(const struct task *self, const void *callee, uint32_t position) {
    // With no callee it is assembly, or an exception lands that any callee may have thrown.
    enum callee kind = callee ? classify(callee)
                       : position_site(position)->kind == ABI_SITE_ASSEMBLY || unknown_calls.count
                           ? CALLEE_UNKNOWN
                           : CALLEE_KNOWN;
    if (kind == CALLEE_KNOWN && moves.is_listing && !(callee && module_is_runtime(callee)))
        spins_note_effect(self);
    if (kind != CALLEE_UNKNOWN)
        return;
    table_add(&unknown_calls, (position & POSITION_MASK) + 1ULL);
    unknown_code_runs(self);
}

OUT_OF_LINE bool unknown_code_entry(const struct task *self, uint32_t caller) {
    caller &= POSITION_MASK;
    bool is_unknown =
        caller ? table_find(&unknown_calls, caller + 1ULL) != NULL : self->runs_unseen_code;
    if (is_unknown)
        unknown_code_runs(self);
    return is_unknown;
}

OUT_OF_LINE void unknown_code_around_switch(const struct task *self) {
    uint32_t call = __conzz_thread.position & POSITION_MASK;
    if (!call || self->intent.point->position == call)
        unknown_code_entry(self, call);
}
