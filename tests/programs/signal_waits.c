// sigwait, sigtimedwait, sigsuspend and signalfd each receive a signal that another thread sends.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t set;
static volatile sig_atomic_t handled;
static int message;

static void note(int signal) { handled = signal; }

static void *with_sigwait(void *unused) {
    int signal = 0;
    assert(sigwait(&set, &signal) == 0 && signal == SIGUSR1 && message == 1);
    return unused;
}

static void *with_sigwaitinfo(void *unused) {
    siginfo_t info;
    assert(sigwaitinfo(&set, &info) == SIGUSR1 && info.si_pid == getpid());
    return unused;
}

static void *with_sigsuspend(void *unused) {
    sigset_t none;
    sigemptyset(&none);
    assert(sigsuspend(&none) == -1 && errno == EINTR && handled == SIGUSR1);
    return unused;
}

static void *with_signalfd(void *unused) {
    struct signalfd_siginfo info;
    int fd = signalfd(-1, &set, 0);
    assert(read(fd, &info, sizeof info) == sizeof info && info.ssi_signo == SIGUSR1);
    close(fd);
    return unused;
}

int main(void) {
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    signal(SIGUSR1, note);
    assert(sigtimedwait(&set, NULL, &(struct timespec){0, 1000}) == -1 && errno == EAGAIN);

    void *(*waiters[])(void *) = {with_sigwait, with_sigwaitinfo, with_sigsuspend, with_signalfd};
    for (int i = 0; i < 8; i++) {
        pthread_t waiter;
        message = handled = 0;
        pthread_create(&waiter, NULL, waiters[i / 2], NULL);
        message = 1;
        assert((i % 2 ? pthread_kill(waiter, SIGUSR1) : kill(getpid(), SIGUSR1)) == 0);
        pthread_join(waiter, NULL);
    }
}
