// The signal can come between the test of the flag and pause(), which then never returns.
// EXPECT: deadlock
// NEEDS: libc
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int is_told;

static void tell(int signal) { is_told = signal; }

static void *await(void *unused) {
    sigset_t set;
    sigfillset(&set);
    sigdelset(&set, SIGUSR1);
#ifdef FIXED
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    while (!is_told)
        sigsuspend(&set);
#else
    pthread_sigmask(SIG_SETMASK, &set, NULL);
    while (!is_told)
        pause();
#endif
    return unused;
}

int main(void) {
    pthread_t thread;
    signal(SIGUSR1, tell);
    pthread_create(&thread, NULL, await, NULL);
    pthread_kill(thread, SIGUSR1);
    return pthread_join(thread, NULL);
}
