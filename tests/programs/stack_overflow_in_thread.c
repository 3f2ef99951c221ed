// The worker recurses without end if it starts before the limit is set.
// EXPECT: crash
// NEEDS: libc
#include <pthread.h>
#include <stdatomic.h>

static atomic_int limit = -1;

static int descend(int left) {
    volatile char frame[1024];
    frame[0] = 1;
    return left == 0 ? 0 : descend(left - 1) + frame[0];
}

static void *work(void *unused) { return descend(limit) >= 0 ? unused : NULL; }

int main(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
#ifdef FIXED
    limit = 10;
#endif
    pthread_create(&thread, &attributes, work, NULL);
    limit = 10;
    return pthread_join(thread, NULL);
}
