// A thread blocks in a call that conzz leaves to the watchdog. A signal still reaches it there.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int handled, has_returned;

static void note(int signal) { handled = signal; }

static void *block(void *unused) {
    assert(syscall(SYS_pselect6, 0, NULL, NULL, NULL, NULL, NULL) == -1 && errno == EINTR);
    assert(handled == SIGUSR1);
    has_returned = 1;
    return unused;
}

int main(void) {
    pthread_t thread;
    signal(SIGUSR1, note);
    pthread_create(&thread, NULL, block, NULL);
    while (!has_returned) {
        pthread_kill(thread, SIGUSR1);
        usleep(1000);
    }
    return pthread_join(thread, NULL);
}
