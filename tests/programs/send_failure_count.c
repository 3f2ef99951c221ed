// The count of errors has no lock, which shows only when a send fails.
// EXPECT: race
// NEEDS: faults
#include <pthread.h>
#include <sys/socket.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];
int errors, seen;

static void *report(void *unused) {
    if (send(ends[1], "x", 1, MSG_NOSIGNAL) == 1)
        return unused;
#ifdef FIXED
    pthread_mutex_lock(&lock);
#endif
    errors++; // RACE
#ifdef FIXED
    pthread_mutex_unlock(&lock);
#endif
    return unused;
}

int main(void) {
    pthread_t thread;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
        pthread_create(&thread, NULL, report, NULL) != 0)
        return 0;
    pthread_mutex_lock(&lock);
    seen = errors; // RACE
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
