// The ways out of a process that skip exit handlers, and failed assertions.
#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/interpose/interpose.h"
#include "runtime/interpose/peers.h"
#include "runtime/process.h"
#include "runtime/report/crash.h"
#include "runtime/schedule/scheduler.h"

EXPORT void _exit(int status) {
    struct thread *self = thread_self ? runtime_enter() : NULL;
    if (self) {
        scheduler_before_exit(self);
        process_finish();
    }
    for (;;)
        RAW_SYSCALL(SYS_exit_group, status);
}

EXPORT void _Exit(int status) { _exit(status); }

// With NDEBUG, <assert.h> leaves it out.
_Noreturn void __assert_fail(const char *condition, const char *file, unsigned line,
                             const char *function);

EXPORT void __assert_fail(const char *condition, const char *file, unsigned line,
                          const char *function) {
    // A forked child with one thread may be a death test, whose parent expects this.
    if (process_is_active && !(peers_is_forked_child && threads_live.count < 2))
        crash_report_assertion(condition);
    REAL(__assert_fail)(condition, file, line, function);
    abort();
}
