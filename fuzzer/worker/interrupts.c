#include "fuzzer/worker/interrupts.h"

#include <sys/time.h>

// The timer repeats, in case it fires just before a run begins.
enum { REPEAT_US = 100000 };

static volatile sig_atomic_t is_in_search_run;

static void interrupt(int number) {
    bool is_stop = number == WORKER_STOP_SIGNAL || number == SIGALRM;
    if (number == WORKER_ABANDON_SIGNAL || (is_stop && is_in_search_run))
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

void interrupts_set_deadline(int64_t deadline_us) {
    int64_t left_us = MAX(1, deadline_us - g_get_monotonic_time());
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
