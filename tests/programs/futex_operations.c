// Raw futexes: a stale value, a time limit, bit sets and requeueing.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static int first, second;

static long futex(int *word, int command, int value, long time, int *other, int last) {
    return syscall(SYS_futex, word, command | FUTEX_PRIVATE_FLAG, value, time, other, last);
}

static atomic_int spurious_wakes, is_waking;

// A wait may return 0 for no reason, so a wake may find fewer waiters than were moved.
static void *sleep_with(void *bits) {
    assert(futex(&first, FUTEX_WAIT_BITSET, 0, 0, NULL, (int)(long)bits) == 0);
    if (!(is_waking & (int)(long)bits))
        spurious_wakes++;
    return NULL;
}

int main(void) {
    assert(futex(&first, FUTEX_WAIT, 1, 0, NULL, 0) == -1 && errno == EAGAIN);
    assert(futex(&first, FUTEX_WAIT, 0, (long)&(struct timespec){0, 1000}, NULL, 0) == -1);
    assert(errno == ETIMEDOUT && futex(&first, FUTEX_WAKE, 1, 0, NULL, 0) == 0);
    assert(futex(&first, FUTEX_CMP_REQUEUE, 0, 1, &second, 1) == -1 && errno == EAGAIN);

    pthread_t one, two;
    pthread_create(&one, NULL, sleep_with, (void *)1);
    pthread_create(&two, NULL, sleep_with, (void *)2);
    for (long moved = 0; moved < 2 && !spurious_wakes; usleep(100))
        moved += futex(&first, FUTEX_CMP_REQUEUE, 0, INT_MAX, &second, 0);
    if (spurious_wakes)
        return pthread_detach(one) + pthread_detach(two);
    assert(futex(&first, FUTEX_WAKE, INT_MAX, 0, NULL, 0) == 0);
    is_waking = 2;
    assert(futex(&second, FUTEX_WAKE_BITSET, INT_MAX, 0, NULL, 2) <= 1);
    pthread_join(two, NULL);
    is_waking = 1;
    assert(futex(&second, FUTEX_WAKE, INT_MAX, 0, NULL, 0) <= 1);
    return pthread_join(one, NULL);
}
