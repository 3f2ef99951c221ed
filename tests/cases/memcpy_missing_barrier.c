// EXPECT: race
// NEEDS: libc
// ABOUT: No barrier separates a follower's memcpy of one frame from the leader's memcpy of the
// next; a progress lock usually hides it.
#define _GNU_SOURCE
#include <pthread.h>
#include <string.h>

static pthread_barrier_t frame_ready;
static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;
size_t frame_size = 96;
unsigned char frame[128], received[2][128];
int progress;

static void report(void) {
    pthread_mutex_lock(&progress_lock);
    progress++;
    pthread_mutex_unlock(&progress_lock);
}

static void end_round(void) {
#ifdef FIXED
    pthread_barrier_wait(&frame_ready);
#endif
}

static void *leader(void *arg) {
    unsigned char draft[128];
    for (int round = 0; round < 2; round++) {
        for (volatile int ray = 0; ray < 1500000 * round; ray++) {
        } /* private work */
        memset(draft, 'a' + round, sizeof draft);
        report();
        memcpy(frame, draft, frame_size); // RACE
        pthread_barrier_wait(&frame_ready);
        end_round();
    }
    return arg;
}

static void *follower(void *arg) {
    for (int round = 0; round < 2; round++) {
        pthread_barrier_wait(&frame_ready);
        memcpy(received[round], frame, frame_size); // RACE
        report();
        end_round();
    }
    return arg;
}

int main(void) {
    pthread_barrier_init(&frame_ready, NULL, 2);
    pthread_t a, b;
    pthread_create(&a, NULL, leader, NULL);
    pthread_create(&b, NULL, follower, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    pthread_barrier_destroy(&frame_ready);
    return progress == 4 && received[1][95] == 'b' ? 0 : 1;
}
