// EXPECT: non-linearizable
// NEEDS: operations
// ABOUT: size() reads each end of a queue under that end's lock, so it can return a length that the
// queue never had. Nothing races or asserts.
#include <conzz.h>
#include <pthread.h>
#include <stdatomic.h>

enum { SLOTS = 64 };
static pthread_mutex_t head_lock = PTHREAD_MUTEX_INITIALIZER, tail_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_long head, tail;
static long slots[SLOTS];

CONZZ_OPERATION(push) {
    long value = conzz_choose(1, 3);
    pthread_mutex_lock(&tail_lock);
    int fits = tail - head < SLOTS;
    if (fits)
        slots[tail % SLOTS] = value, tail++;
    pthread_mutex_unlock(&tail_lock);
    return fits;
}

CONZZ_OPERATION(pop) {
    long value = 0;
    pthread_mutex_lock(&head_lock);
    if (head < tail)
        value = slots[head % SLOTS], head++;
    pthread_mutex_unlock(&head_lock);
    return value;
}

CONZZ_OPERATION(size) {
    pthread_mutex_lock(&head_lock);
    long taken = head;
#ifndef FIXED
    pthread_mutex_unlock(&head_lock);
#endif
    pthread_mutex_lock(&tail_lock);
    long length = tail - taken;
    pthread_mutex_unlock(&tail_lock);
#ifdef FIXED
    pthread_mutex_unlock(&head_lock);
#endif
    return length;
}
