#include "fuzzer/worker/interrupts.h"

static volatile sig_atomic_t is_in_search_run;

static void interrupt(int number) {
    if (number == WORKER_ABANDON_SIGNAL || (number == WORKER_STOP_SIGNAL && is_in_search_run))
        executor_interrupt();
}

void interrupts_begin(void) {
    // The terminal's signals reach the whole group; the supervisor decides what they mean.
    const int numbers[] = {WORKER_STOP_SIGNAL, WORKER_ABANDON_SIGNAL, SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

bool interrupts_run(struct executor *executor, const struct run_request *request, struct run *run,
                    GError **error) {
    is_in_search_run = true;
    bool is_made = executor_run(executor, request, run, error);
    is_in_search_run = false;
    return is_made;
}
