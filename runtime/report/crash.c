#include "runtime/report/crash.h"

#include <ucontext.h>

#include "common/hash.h"
#include "runtime/coverage/context.h"
#include "runtime/process.h"
#include "runtime/report/bug.h"

enum { NEAR_BYTES = 64 };

// Gets the turn if the thread can have one. NULL for a thread that we do not schedule.
static struct thread *enter(void) {
    static atomic_flag is_reporting = ATOMIC_FLAG_INIT;
    if (thread_self)
        runtime_enter();
    if (atomic_flag_test_and_set(&is_reporting))
        process_stop(); // The report itself has crashed.
    return thread_self;
}

static _Noreturn void report(enum bug_kind kind, int signal, const struct actor *actor,
                             const char *message) {
    bug_begin(kind, PROOF_OBSERVED, signal);
    bug_add_actor(actor);
    if (actor->thread)
        bug_add_thread(actor->thread, actor->thread->locks, actor->thread->lock_count);
    if (message)
        bug_add_message(message);
    uint64_t key = hash_roll(position_line_key(actor->position), (uint64_t)signal);
    bug_commit((struct identity){key, key});
    process_stop();
}

// The first access to a bad address always takes the slow path, which notes its position.
static bool was_last_access(const struct thread *self, const siginfo_t *info) {
    uintptr_t last = self->history.last_address;
    if (!self->history.last_position)
        return false;
    if (info->si_code == SI_KERNEL) // The kernel does not say which address was not canonical.
        return last >> 47 != 0;
    return (uintptr_t)info->si_addr - last < NEAR_BYTES;
}

void crash_report(int signal, const siginfo_t *info, const void *context) {
    bool was_in_runtime = thread_self && thread_self->in_runtime;
    const struct thread *self = enter();
    struct actor actor = {
        .role = ROLE_FAILING, .thread = self, .position = __conzz_thread.position};
    bool is_fault = info && context && info->si_code > 0;
    bool is_bad_address = is_fault && (signal == SIGSEGV || signal == SIGBUS);
    if (is_bad_address)
        actor.address = (uintptr_t)info->si_addr;
    if (is_bad_address && self && was_last_access(self, info)) {
        actor.position = self->history.last_position;
        actor.address = self->history.last_address;
    } else if (is_fault && !was_in_runtime) {
        actor.program_counter =
            (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
        actor.operation = "";
    }
    report(BUG_CRASH, signal, &actor, NULL);
}

void crash_report_assertion(const char *message) {
    struct actor actor = {.role = ROLE_FAILING,
                          .thread = enter(),
                          .position = __conzz_thread.position,
                          .operation = "assert"};
    report(BUG_ASSERTION, SIGABRT, &actor, message);
}

void crash_report_abort(const char *message) {
    struct actor actor = {
        .role = ROLE_FAILING, .thread = enter(), .position = __conzz_thread.position};
    report(BUG_CRASH, SIGABRT, &actor, message);
}

extern void *__asan_get_report_address(void) __attribute__((weak));

void crash_report_sanitizer(const char *report_text) {
    const struct thread *self = enter();
    struct actor actor = {
        .role = ROLE_FAILING, .thread = self, .position = __conzz_thread.position};
    if (__asan_get_report_address)
        actor.address = (uintptr_t)__asan_get_report_address();
    if (self && self->history.last_position &&
        actor.address - self->history.last_address < NEAR_BYTES)
        actor.position = self->history.last_position;
    report(BUG_CRASH, SIGABRT, &actor, report_text);
}
