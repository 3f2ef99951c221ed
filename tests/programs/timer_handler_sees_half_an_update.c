// A timer's handler reads two volatile words that its thread changes in turn. That is no race.
// EXPECT: assertion
#include <assert.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>
#include <unistd.h>

static volatile sig_atomic_t low, high, ticks;

static void on_tick(int number) {
    assert(low == high);
    ticks = number;
}

int main(void) {
    sigset_t tick, before;
    sigemptyset(&tick);
#ifdef FIXED
    sigaddset(&tick, SIGALRM);
#endif
    signal(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
    for (int round = 1; !ticks; round++) {
        sigprocmask(SIG_BLOCK, &tick, &before);
        low = round;
        high = round;
        sigprocmask(SIG_SETMASK, &before, NULL);
        usleep(300);
    }
}
