// Two threads may both see room below the limit. UndefinedBehaviorSanitizer catches the sum.
// EXPECT: crash
// NEEDS: libc
// FLAGS: -fsanitize=undefined
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int level = INT_MAX - 1;

static void *raise_level(void *unused) {
#ifdef FIXED
    int seen = level;
    if (seen < INT_MAX)
        level = seen + 1;
#else
    if (level < INT_MAX)
        level = level + 1;
#endif
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, raise_level, NULL);
    raise_level(NULL);
    return pthread_join(thread, NULL);
}
