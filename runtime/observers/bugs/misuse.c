#include "runtime/observers/bugs/misuse.h"

#include <string.h>

#include "common/format/hash.h"
#include "runtime/core/wait.h"
#include "runtime/observers/bugs/bug.h"

unsigned misuse_handlers;

// Where the thread was when the handler that it runs was called; 0 if it runs none.
static THREAD_LOCAL uint32_t interrupted_at;

// Returns false if the run has shown this one before.
static bool begin(enum misuse misuse, uint64_t place, struct identity *identity) {
    static struct table reported;
    identity->key = identity->innermost = hash_roll(place, misuse);
    if (!table_add(&reported, identity->key | 1))
        return false;
    bug_begin(BUG_MISUSE, PROOF_OBSERVED, 0);
    bug_set_misuse(misuse);
    return true;
}

static struct actor culprit(const struct task *task, uint32_t position, const void *object) {
    return (struct actor){.role = ROLE_FAILING,
                          .task = task,
                          .position = position,
                          .address = (uintptr_t)object,
                          .deed = DEED_ACCESS};
}

OUT_OF_LINE void misuse_report(const struct task *self, enum misuse misuse, const void *object,
                               const struct task *other) {
    uint32_t position = __conzz_thread.position & POSITION_MASK;
    struct identity identity;
    if ((other && other->has_vanished) || !begin(misuse, identity_of_access(position), &identity))
        return;
    struct actor actor = culprit(self, position, object);
    actor.other = other != self ? other : NULL;
    actor.flags = actor.other && misuse != MISUSE_DESTROY_OF_AWAITED ? ACTOR_OTHER_HOLDS : 0;
    bug_add_actor(&actor);
    if (other && misuse == MISUSE_DESTROY_OF_AWAITED)
        bug_add_actor(&(struct actor){.role = ROLE_WAITING,
                                      .task = other,
                                      .position = other->intent.point->position,
                                      .address = (uintptr_t)object,
                                      .operation = other->wait->call});
    bug_add_task(self);
    bug_add_task(other);
    bug_commit(identity);
}

void misuse_report_unjoined(const struct task *ended) {
    struct identity identity;
    if (!begin(MISUSE_NEVER_JOINED, identity_of_access(ended->created_at), &identity))
        return;
    struct actor actor = culprit(ended->parent, ended->created_at, NULL);
    actor.other = ended;
    bug_add_actor(&actor);
    bug_commit(identity);
}

uint32_t misuse_before_handler(void) {
    uint32_t outer = interrupted_at;
    interrupted_at = __conzz_thread.position & POSITION_MASK;
    misuse_handlers++;
    return outer;
}

void misuse_after_handler(uint32_t outer) {
    interrupted_at = outer;
    misuse_handlers--;
}

// The position in the handler's own function from which `position` was reached, or 0. A handler
// may have left by longjmp, and the call that it interrupted may then be made in earnest.
static uint32_t place_in_handler(uint32_t position) {
    const struct context *context = context_of(position);
    for (; context->caller && (context->caller & POSITION_MASK) != interrupted_at;
         context = context_of(position))
        position = context->caller & POSITION_MASK;
    struct stack_walk entry = {.position = context->base};
    if (!context->caller || !stack_next(&entry))
        return 0;
    const char *callee = position_callee(interrupted_at);
    bool was_call = position_site(interrupted_at)->kind == ABI_SITE_CALL;
    return (*callee || !was_call) &&
                   strcmp(callee, entry.module->strings + entry.frame->function) != 0
               ? position
               : 0;
}

OUT_OF_LINE void misuse_check_unsafe_call(const struct task *self) {
    uint32_t position = __conzz_thread.position & POSITION_MASK;
    uint32_t place = interrupted_at ? place_in_handler(position) : 0;
    interrupted_at = 0; // One report for each signal, since a call such as exit() makes many.
    struct identity identity;
    if (!place || !begin(MISUSE_UNSAFE_IN_HANDLER, position_line_key(place), &identity))
        return;
    struct actor actor = culprit(self, position, NULL);
    bug_add_actor(&actor);
    bug_add_task(self);
    bug_commit(identity);
}

// The handler has returned, so it is known only by its address and its signal.
void misuse_report_errno(const struct task *self, int signal, const void *handler) {
    struct identity identity;
    if (!module_is_instrumented(handler) ||
        !begin(MISUSE_ERRNO_IN_HANDLER, (uint64_t)signal, &identity))
        return;
    struct actor actor = culprit(self, 0, NULL);
    actor.program_counter = (uintptr_t)handler + 1;
    bug_add_actor(&actor);
    bug_add_task(self);
    bug_commit(identity);
}
