#include "runtime/models/libc/peers.h"

#include <sys/wait.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/core/clock.h"
#include "runtime/core/outside.h"
#include "runtime/core/wait.h"
#include "runtime/observers/bugs/death.h"
#include "runtime/processes/roster.h"
#include "runtime/processes/shared_memory.h"

// A few looks in a row are ordinary, as in draining a socket, and should cost no real time.
enum { POLLS_PER_PAUSE = 16 };

bool peers_is_guest;
static bool is_forked_child, is_executed_child, had_children;
static THREAD_LOCAL unsigned failed_polls;
static THREAD_LOCAL bool has_polled_outside; // Among those.

void peers_begin(void) {
    is_executed_child = !plan_has(PLAN_FIRST_MODELS) && death_may_be_awaited();
}

void peers_note_child(void) {
    had_children = true;
    death_note_parent();
}

static bool has_children(void) {
    siginfo_t info;
    return had_children &&
           RAW_SYSCALL(SYS_waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

bool peers_are_related(void) { return is_forked_child || has_children(); }

// The parent of a run's first process is the fork server, which leads their process group. A
// debugger starts the program in a group of its own, and a snapshot is the keeper's child.
bool peers_started_by_script(void) {
    return !shortcut.at_anchor &&
           RAW_SYSCALL(SYS_getpgid, 0) !=
               RAW_SYSCALL(plan_has(PLAN_DEBUGGED) ? SYS_getpid : SYS_getppid);
}

bool peers_exist(void) {
    return peers_are_related() || (this_run.channel && this_run.channel->has_client) ||
           peers_started_by_script();
}

bool peers_may_act(void) {
    return outside.is_calm ? roster_head()->client_end_ns != 0 : peers_exist();
}

void peers_note_program(void) { roster_head()->programs_spawned++; }

bool peers_wake_by_name(void) {
    const struct roster_head *head = roster_head();
    return outside.has_peers && !head->has_met_strangers &&
           head->programs_spawned < this_run.channel->state.programs_started;
}

void peers_note_operation(const struct task *self) {
    enum operation operation = self->intent.operation;
    if ((operation == OP_UNLOCK || operation == OP_WAIT || operation == OP_SIGNAL) &&
        shared_memory_find((const void *)self->intent.object))
        outside_stir(STIR_MEMORY);
}

void peers_note_poll(struct task *self, const char *call, unsigned flags) {
    has_polled_outside |= !(flags & WAIT_OF_RUN);
    if (++failed_polls % POLLS_PER_PAUSE != 0)
        return;
    struct wait wait = {.call = call,
                        .operation = OP_SLEEP,
                        .is_ready = peers_never_ready,
                        .deadline_ns = virtual_clock.now_ns + NS_PER_MILLISECOND,
                        .flags = flags};
    wait_for(self, &wait);
}

void peers_note_progress(void) {
    failed_polls = 0;
    has_polled_outside = false;
}

unsigned peers_pace_sleep(void) {
    unsigned flags = has_polled_outside                                         ? WAIT_OUTSIDE
                     : failed_polls || is_executed_child || peers_are_related() ? WAIT_FOR_PEERS
                                                                                : 0;
    peers_note_progress();
    return flags;
}

bool peers_never_ready(__attribute__((unused)) void *unused) { return false; }

void peers_forked(void) {
    is_forked_child = true;
    had_children = false;
}
