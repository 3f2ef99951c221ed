// A cancellation breaks a cycle of waits, and a thread that has left a futex uses up no wake.
// EXPECT: clean
// NEEDS: libc
#include <assert.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t helper;
static sem_t has_begun;
static atomic_int word;

static void *pass_lock(void *unused) {
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

static void unlock(void *mutex) { pthread_mutex_unlock(mutex); }

static void *join_with_lock(void *unused) {
    pthread_mutex_lock(&lock);
    pthread_cleanup_push(unlock, &lock);
    pthread_create(&helper, NULL, pass_lock, NULL);
    sem_post(&has_begun);
    pthread_join(helper, NULL);
    pthread_cleanup_pop(1);
    return unused;
}

static void *await_word(void *unused) {
    sem_post(&has_begun);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    while (!word)
        syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
    return unused;
}

static pthread_t start(void *(*routine)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, routine, NULL);
    sem_wait(&has_begun);
    usleep(1000);
    return thread;
}

static void cancel(pthread_t thread) {
    void *result = NULL;
    pthread_cancel(thread);
    pthread_join(thread, &result);
    assert(result == PTHREAD_CANCELED);
}

int main(void) {
    sem_init(&has_begun, 0, 0);
    cancel(start(join_with_lock));
    pthread_join(helper, NULL);

    cancel(start(await_word));
    pthread_t waiter = start(await_word);
    word = 1;
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
    pthread_join(waiter, NULL);
    return 0;
}
