// <threads.h> is scheduled like pthreads.
// EXPECT: clean
// NEEDS: libc
#include <assert.h>
#include <threads.h>

static mtx_t lock;
static cnd_t changed;
static once_flag once = ONCE_FLAG_INIT;
static int arrived, base;

static void initialise(void) { base = -10; }

static int work(void *argument) {
    call_once(&once, initialise);
    mtx_lock(&lock);
    arrived++;
    cnd_broadcast(&changed);
    while (arrived < 2)
        cnd_wait(&changed, &lock);
    mtx_unlock(&lock);
    if (argument)
        thrd_exit(base - 1);
    return base;
}

int main(void) {
    thrd_t first, second;
    int result = 0;
    assert(mtx_init(&lock, mtx_timed) == thrd_success && cnd_init(&changed) == thrd_success);
    thrd_create(&first, work, NULL);
    thrd_create(&second, work, &lock);
    thrd_yield();
    assert(thrd_join(first, &result) == thrd_success && result == -10);
    assert(thrd_join(second, &result) == thrd_success && result == -11);

    struct timespec past;
    timespec_get(&past, TIME_UTC);
    assert(thrd_sleep(&(struct timespec){0, 1000}, NULL) == 0);
    assert(mtx_timedlock(&lock, &past) == thrd_success && mtx_trylock(&lock) == thrd_busy);
    while (cnd_timedwait(&changed, &lock, &past) != thrd_timedout) {
    }
    return mtx_unlock(&lock);
}
