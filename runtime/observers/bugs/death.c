#include "runtime/observers/bugs/death.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/base/text.h"
#include "runtime/core/task.h"
#include "runtime/processes/status.h"
#include "runtime/program/real.h"

static struct { bool is_forked, is_parent; } family;

// A shell may stand in between.
bool death_may_be_awaited(void) {
    long eldest = this_run.channel->state.eldest_parent;
    for (long pid = eldest ? RAW_SYSCALL(SYS_getppid) : 0; pid > 0;
         pid = status_of((int)pid).parent)
        if (pid == eldest)
            return true;
    return false;
}

void death_note_parent(void) {
    if (!family.is_parent && !death_may_be_awaited())
        this_run.channel->state.eldest_parent = (int32_t)RAW_SYSCALL(SYS_getpid);
    family.is_parent = true;
}

void death_note_forked(void) {
    family.is_forked = true;
    family.is_parent = false;
}

void death_note_status_read(void) { this_run.channel->state.has_read_status = true; }

// A run begins with one file for both.
static bool is_error_output_captured(void) {
    struct stat output = {0}, errors = {0};
    RAW_SYSCALL(SYS_fstat, STDOUT_FILENO, &output);
    RAW_SYSCALL(SYS_fstat, STDERR_FILENO, &errors);
    return output.st_dev != errors.st_dev || output.st_ino != errors.st_ino;
}

enum bug_death death_classify(void) {
    if (family.is_forked && task_own_live_count() < 2)
        return DEATH_STAGED;
    // A client's result says nothing of what its server expects.
    if (this_run.channel->has_client || !death_may_be_awaited())
        return DEATH_NONE;
    return is_error_output_captured() ? DEATH_STAGED : DEATH_PLAIN;
}

void death_by_signal(int signal) {
    uint64_t set = 1ULL << (signal - 1);
    REAL(sigaction)(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, NULL, sizeof set);
    RAW_SYSCALL(SYS_tgkill, RAW_SYSCALL(SYS_getpid), RAW_SYSCALL(SYS_gettid), signal);
    for (;;) // The first process of a namespace ignores its own signals.
        RAW_SYSCALL(SYS_exit_group, 128 + signal);
}
