// Two threads are in a SA_ONSTACK fault handler at once, and neither has set an alternate stack.
// EXPECT: clean
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

static pthread_barrier_t both_inside;

static void unprotect(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    pthread_barrier_wait(&both_inside);
    mprotect(info->si_addr, PAGE, PROT_READ | PROT_WRITE);
}

static void *touch(void *unused) {
    volatile char *page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = 7;
    assert(*page == 7);
    return unused;
}

int main(void) {
    struct sigaction action = {.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    pthread_barrier_init(&both_inside, NULL, 2);
    pthread_t thread;
    pthread_create(&thread, NULL, touch, NULL);
    touch(NULL);
    return pthread_join(thread, NULL);
}
