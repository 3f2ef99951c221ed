#include "runtime/interpose/outside.h"

#include <sys/wait.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/process.h"
#include "runtime/thread.h"

bool outside_is_forked;
static bool had_children;
static THREAD_LOCAL bool has_polled;

void outside_note_child(void) { had_children = true; }

bool outside_has_children(void) {
    siginfo_t info;
    return had_children &&
           RAW_SYSCALL(SYS_waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool outside_has_relatives(void) { return outside_is_forked || outside_has_children(); }

// The executor makes the run's first process the leader of a process group.
static bool was_started_by_script(void) {
    return RAW_SYSCALL(SYS_getpgrp) != RAW_SYSCALL(SYS_getpid);
}

bool outside_may_signal(void) {
    return outside_has_relatives() || (process_channel && process_channel->has_client) ||
           was_started_by_script();
}

void outside_note_poll(void) { has_polled = true; }

bool outside_paces_sleep(void) {
    bool polled = has_polled;
    has_polled = false;
    return polled || outside_has_relatives();
}

bool outside_never_ready(__attribute__((unused)) void *unused) { return false; }

void outside_forked(void) {
    outside_is_forked = true;
    had_children = false;
}
