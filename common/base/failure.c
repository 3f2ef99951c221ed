#include "common/base/failure.h"

#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// g_error() raises SIGTRAP.
static const int crash_signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};

static const char *own_name;
static int own_status;
static void (*own_last_act)(void);

static void exit_after_crash(int number) {
    const char *parts[] = {own_name, ": internal error (", sigdescr_np(number),
                           ")\n  " FAILURE_ADVICE "\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            break;
    _exit(own_status);
}

static void die_after_crash(int number) {
    own_last_act();
    raise(number); // It arrives once we return, and its handler has been reset.
}

static void handle_crashes(void (*handler)(int)) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    // For a stack overflow. The largest signal frame, with AMX's registers, takes 11 KiB.
    static char stack[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)};
    sigfillset(&action.sa_mask);
    sigset_t crashes;
    sigemptyset(&crashes);
    for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++) {
        sigaction(crash_signals[i], &action, NULL);
        sigaddset(&crashes, crash_signals[i]);
    }
    sigprocmask(SIG_UNBLOCK, &crashes, NULL);
}

void failure_catch(const char *name, int status) {
    own_name = name;
    own_status = status;
    handle_crashes(exit_after_crash);
}

void failure_pass_on(void (*last_act)(void)) {
    own_last_act = last_act;
    handle_crashes(die_after_crash);
}

bool failure_is_crash(int wait_status) {
    for (size_t i = 0; WIFSIGNALED(wait_status) && i < G_N_ELEMENTS(crash_signals); i++)
        if (WTERMSIG(wait_status) == crash_signals[i])
            return true;
    return false;
}
