// A parent and its child meet at a shared barrier, futex and spin lock. None is a deadlock.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    pthread_barrier_t barrier;
    pthread_spinlock_t lock;
    atomic_int is_done;
    int count;
} * shared;

static void *meet(void *unused) {
    pthread_barrier_wait(&shared->barrier);
    pthread_spin_lock(&shared->lock);
    shared->count++;
    pthread_spin_unlock(&shared->lock);
    return unused;
}

int main(void) {
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_t attributes;
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&shared->barrier, &attributes, 3);
    pthread_spin_init(&shared->lock, PTHREAD_PROCESS_SHARED);
    if (fork() == 0) {
        meet(NULL);
        shared->is_done = 1;
        syscall(SYS_futex, &shared->is_done, FUTEX_WAKE, 1);
        _exit(0);
    }
    pthread_t thread;
    pthread_create(&thread, NULL, meet, NULL);
    meet(NULL);
    while (!shared->is_done)
        syscall(SYS_futex, &shared->is_done, FUTEX_WAIT, 0, NULL);
    pthread_join(thread, NULL);
    siginfo_t ended;
    assert(shared->count == 3 && waitid(P_ALL, 0, &ended, WEXITED) == 0 && ended.si_status == 0);
}
