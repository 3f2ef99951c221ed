#include "runtime/log/stop.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/base/shortcut.h"
#include "runtime/base/text.h"
#include "runtime/log/trace_writer.h"

void run_stop(void) {
    if (this_run.channel)
        atomic_store(&this_run.channel->state.stopped, 1);
    for (;;)
        RAW_SYSCALL(SYS_exit_group, EXIT_FAILURE);
}

// The process waits to be killed, because a parent that saw it exit might fail for that.
void run_stop_over_memory(void) {
    if (!this_run.channel || plan_has(PLAN_DEBUGGED))
        run_refuse("the runtime has run out of memory\n  fuzz a smaller test");
    if (shortcut.give_up)
        shortcut.give_up("too much memory");
    uint64_t all_signals = UINT64_MAX;
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &all_signals, NULL, sizeof all_signals);
    atomic_store(&this_run.channel->state.stopped, FORK_STOPPED_OVER_MEMORY);
    for (;;)
        RAW_SYSCALL(SYS_ppoll, NULL, 0, NULL);
}

void run_refuse(const char *text) {
    if (this_run.channel)
        trace_write_text(TRACE_REFUSAL, NULL, 0, text, NULL);
    else
        RAW_SYSCALL(SYS_write, STDERR_FILENO, text, strlen(text));
    run_stop();
}

void run_stop_broken(const char *what) {
    char bytes[512];
    struct text text = text_in(bytes, sizeof bytes);
    text_add(&text, "conzz's runtime has failed: ");
    text_add(&text, what);
    text_add(&text,
             "\n  this is a bug in conzz, unless a wild write of the program has reached our "
             "memory; please report it with this message");
    run_refuse(bytes);
}
