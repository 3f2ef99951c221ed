// EXPECT: race
// NEEDS: core
// ABOUT: Two holders of a read lock both update a counter.
#include <pthread.h>

#ifdef FIXED
#define TAKE pthread_rwlock_wrlock
#else
#define TAKE pthread_rwlock_rdlock
#endif
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
int hits;

static void *look_up(void *arg) {
    TAKE(&lock);
    hits++; // RACE
    pthread_rwlock_unlock(&lock);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, look_up, NULL);
    look_up(NULL);
    return pthread_join(thread, NULL);
}
