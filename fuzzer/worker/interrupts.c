#include "fuzzer/worker/interrupts.h"

#include <sys/time.h>

// The timer repeats, in case it fires just before a run begins.
enum { REPEAT_US = 100000 };

static volatile sig_atomic_t is_in_search_run, was_told_to_abandon;
static _Atomic int64_t abandon_from_us = INT64_MAX;

bool interrupts_have_abandoned(void) {
    return was_told_to_abandon || g_get_monotonic_time() >= abandon_from_us;
}

static void interrupt(int number) {
    was_told_to_abandon |= number == WORKER_ABANDON_SIGNAL;
    bool is_stop = number == WORKER_STOP_SIGNAL || number == SIGALRM;
    if (interrupts_have_abandoned() || (is_stop && is_in_search_run))
        executor_interrupt();
}

void interrupts_begin(void) {
    // The terminal's signals reach the whole group; the supervisor decides what they mean.
    const int numbers[] = {
        WORKER_STOP_SIGNAL, WORKER_ABANDON_SIGNAL, SIGALRM, SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

void interrupts_set_deadlines(int64_t stop_us, int64_t abandon_us) {
    abandon_from_us = abandon_us;
    if (stop_us == INT64_MAX)
        return;
    int64_t left_us = MAX(1, stop_us - g_get_monotonic_time());
    struct itimerval timer = {.it_value = {left_us / G_USEC_PER_SEC, left_us % G_USEC_PER_SEC},
                              .it_interval = {0, REPEAT_US}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

bool interrupts_run(struct executor *executor, const struct run_request *request, struct run *run,
                    GError **error) {
    is_in_search_run = true;
    bool is_made = executor_run(executor, request, run, error);
    is_in_search_run = false;
    return is_made;
}
