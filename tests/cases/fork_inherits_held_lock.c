// EXPECT: deadlock
// NEEDS: libc
// ABOUT: One thread forks while another holds the journal lock, so the child blocks on its copy of
// the lock and the parent waits for it for ever.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
int journal[8], journal_length, child_failed;

static void journal_enter(void) { pthread_mutex_lock(&journal_lock); }
static void journal_leave(void) { pthread_mutex_unlock(&journal_lock); }

static void record(int code) {
    journal_enter();
    journal[journal_length++] = code;
    journal_leave();
}

static void *heartbeat(void *arg) {
    for (int beat = 0; beat < 3; beat++)
        record(beat);
    return arg;
}

static void *snapshot(void *arg) {
    pid_t child = fork();
    if (child < 0)
        return arg;
    if (child == 0) {
        record(99);
        _exit(0);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    child_failed = status != 0;
    return arg;
}

int main(void) {
#ifdef FIXED
    pthread_atfork(journal_enter, journal_leave, journal_leave);
#endif
    pthread_t a, b;
    pthread_create(&a, NULL, heartbeat, NULL);
    pthread_create(&b, NULL, snapshot, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    return journal_length == 3 && !child_failed ? 0 : 1;
}
