// Handlers run with the right mask and details, interrupt or restart a read, and may jump away.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_int calls, value, reader_done;
static sigjmp_buf escape;
static int ends[2];

static int is_blocked(int signal) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, signal);
}

static void count(int signal, siginfo_t *info, void *context) {
    assert(context && info->si_signo == signal && is_blocked(signal));
    value = info->si_code == SI_QUEUE ? info->si_value.sival_int : -1;
    calls++;
}

static void jump(int signal) { siglongjmp(escape, signal); }

static void handle(int signal, int flags) {
    struct sigaction action = {.sa_sigaction = count, .sa_flags = SA_SIGINFO | flags}, seen;
    assert(sigaction(signal, &action, NULL) == 0 && sigaction(signal, NULL, &seen) == 0);
    assert(seen.sa_sigaction == count);
}

static void *read_byte(void *unused) {
    char byte;
    long result = read(ends[0], &byte, 1) == 1 ? 0 : errno;
    reader_done = 1;
    return (void *)result;
}

static void test_pending(void) {
    handle(SIGUSR1, 0);
    assert(raise(SIGUSR1) == 0 && calls == 1 && !is_blocked(SIGUSR1));
    sigset_t set, pending;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    sigqueue(getpid(), SIGUSR1, (union sigval){.sival_int = 7});
    assert(calls == 1 && sigpending(&pending) == 0 && sigismember(&pending, SIGUSR1));
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    assert(calls == 2 && value == 7);

    handle(SIGUSR2, SA_RESETHAND);
    raise(SIGUSR2);
    assert(calls == 3 && signal(SIGUSR2, SIG_IGN) == SIG_DFL && raise(SIGUSR2) == 0);
    assert(signal(SIGKILL, jump) == SIG_ERR && errno == EINVAL);
}

static void test_interruption(void) {
    pthread_t reader;
    void *result;
    pthread_create(&reader, NULL, read_byte, NULL);
    while (!reader_done) {
        pthread_kill(reader, SIGUSR1);
        usleep(1000);
    }
    pthread_join(reader, &result);
    assert((long)result == EINTR);

    handle(SIGUSR1, SA_RESTART);
    int before = calls;
    pthread_create(&reader, NULL, read_byte, NULL);
    pthread_kill(reader, SIGUSR1);
    while (calls == before) {
    }
    assert(write(ends[1], "x", 1) == 1);
    pthread_join(reader, &result);
    assert(result == NULL);
}

static void test_jumps(void) {
    signal(SIGALRM, jump);
    if (!sigsetjmp(escape, 1)) {
        ualarm(1000, 0);
        read_byte(NULL);
        assert(!"the handler jumps past this");
    }
    assert(!is_blocked(SIGALRM));

    volatile char *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, jump);
    if (!sigsetjmp(escape, 1)) {
        *page = 1;
        assert(!"the handler jumps past this");
    }
}

static void test_broken_pipe(void) {
    handle(SIGPIPE, 0);
    int before = calls;
    close(ends[0]);
    assert(write(ends[1], "x", 1) == -1 && errno == EPIPE && calls == before + 1);
}

int main(void) {
    assert(pipe(ends) == 0);
    test_pending();
    test_interruption();
    test_jumps();
    test_broken_pipe();
}
