// EXPECT: deadlock
// NEEDS: libc
// ABOUT: A thread joins another that wants its lock. The main thread never waits, and just exits.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *pass_lock(void *unused) {
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *supervise(void *unused) {
    pthread_t helper;
    pthread_mutex_lock(&lock);
    pthread_create(&helper, NULL, pass_lock, NULL);
#ifdef FIXED
    pthread_mutex_unlock(&lock);
#endif
    pthread_join(helper, NULL);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, supervise, NULL);
    pthread_detach(thread);
    usleep(1000);
    return 0;
}
