// EXPECT: clean
// NEEDS: libc
// ABOUT: A worker lowers its priority, as x264's lookahead does. It sees that; the kernel does not.
#include <assert.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *worker(void *unused) {
    long in_kernel = syscall(SYS_getpriority, PRIO_PROCESS, 0);
    assert(setpriority(PRIO_PROCESS, 0, 5) == 0);
    assert(nice(10) == 15 && getpriority(PRIO_PROCESS, 0) == 15);
    assert(nice(10) == 19);
    assert(syscall(SYS_getpriority, PRIO_PROCESS, 0) == in_kernel);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    return pthread_join(thread, NULL);
}
