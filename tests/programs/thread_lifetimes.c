// Threads that start in a constructor, run key destructors, load a library, jump, reuse mapped
// memory, are cancelled in a read, or are still running at exit.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t key;
static pthread_t early;
static int destroyed;

static void destroy(void *value) {
    pthread_mutex_lock(&lock);
    destroyed++;
    pthread_mutex_unlock(&lock);
    free(value);
}

static void descend(jmp_buf top, int depth) {
    if (depth == 0)
        longjmp(top, 1);
    descend(top, depth - 1);
}

static void *work(void *unused) {
    pthread_setspecific(key, malloc(1));
    jmp_buf top;
    if (!setjmp(top))
        descend(top, 3);

    // Another thread's mapping may get this address next, and that is no race.
    volatile int *page =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page += 1;
    munmap((void *)page, 4096);

    void *library = dlopen("libm.so.6", RTLD_NOW);
    assert(library && dlsym(library, "cos") && dlclose(library) == 0);
    return unused;
}

static void *read_for_ever(void *unused) {
    int ends[2];
    char byte;
    assert(pipe(ends) == 0);
    pthread_cleanup_push(destroy, NULL);
    assert(read(ends[0], &byte, 1) == 2);
    pthread_cleanup_pop(0);
    return unused;
}

static void *tick_for_ever(void *unused) {
    for (;;)
        usleep(100000);
}

__attribute__((constructor)) static void start_early(void) {
    pthread_key_create(&key, destroy);
    pthread_create(&early, NULL, work, NULL);
}

int main(void) {
    pthread_t late, reader, ticker;
    void *result;
    pthread_create(&late, NULL, work, NULL);
    pthread_create(&reader, NULL, read_for_ever, NULL);
    pthread_create(&ticker, NULL, tick_for_ever, NULL);
    pthread_detach(ticker);
    pthread_cancel(reader);
    pthread_join(early, NULL);
    pthread_join(late, NULL);
    pthread_join(reader, &result);
    assert(result == PTHREAD_CANCELED && destroyed == 3);
}
