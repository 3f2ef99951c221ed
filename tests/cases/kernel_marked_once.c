// EXPECT: race
// NEEDS: core
// OPTIONS: --race-rules kernel
// ABOUT: Under the Linux kernel's rules, two volatile accesses never race. The stop flag is marked
// on both sides and must not be reported; the byte count is plain and must be.
#include <pthread.h>
#include <stddef.h>

#define LOAD_MARKED(x) (*(volatile __typeof__(x) *)&(x))
#define STORE_MARKED(x, value) (*(volatile __typeof__(x) *)&(x) = (value))

int stop;
long written;

static void *flusher(void *arg) {
    for (long pass = 1; pass <= 4 && !LOAD_MARKED(stop); pass++) {
#ifdef FIXED
        STORE_MARKED(written, pass * 4096);
#else
        written = pass * 4096; // RACE
#endif
    }
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, flusher, NULL);
#ifdef FIXED
    long so_far = LOAD_MARKED(written);
#else
    long so_far = written;     // RACE
#endif
    STORE_MARKED(stop, 1);
    pthread_join(thread, NULL);
    return so_far % 4096 != 0;
}
