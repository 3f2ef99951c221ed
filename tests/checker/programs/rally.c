// The bug takes several forced switches, none of which the fixed program has a place for.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int ball;

static void *play(void *side) {
#ifdef FIXED
    ball += side != NULL;
#else
    for (int stroke = side != NULL; stroke < 6; stroke += 2)
        atomic_compare_exchange_strong(&ball, &(int){stroke}, stroke + 1);
#endif
    return NULL;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, play, &other);
    play(NULL);
    pthread_join(other, NULL);
    assert(ball < 6);
}
