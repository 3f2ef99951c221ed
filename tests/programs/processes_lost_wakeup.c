// A child tests its flag outside the process-shared lock, and so may wait after the only signal.
// EXPECT: deadlock
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct page {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_int is_ready;
};

static void await_parent(struct page *page) {
#ifdef FIXED
    pthread_mutex_lock(&page->lock);
    while (!page->is_ready)
        pthread_cond_wait(&page->changed, &page->lock);
#else
    int is_ready = page->is_ready;
    pthread_mutex_lock(&page->lock);
    if (!is_ready)
        pthread_cond_wait(&page->changed, &page->lock);
#endif
    pthread_mutex_unlock(&page->lock);
}

int main(void) {
    struct page *page =
        mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t lock_sort;
    pthread_condattr_t condition_sort;
    pthread_mutexattr_init(&lock_sort);
    pthread_condattr_init(&condition_sort);
    pthread_mutexattr_setpshared(&lock_sort, PTHREAD_PROCESS_SHARED);
    pthread_condattr_setpshared(&condition_sort, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&page->lock, &lock_sort);
    pthread_cond_init(&page->changed, &condition_sort);
    if (fork() == 0) {
        await_parent(page);
        _exit(0);
    }
    pthread_mutex_lock(&page->lock);
    page->is_ready = 1;
    pthread_cond_signal(&page->changed);
    pthread_mutex_unlock(&page->lock);
    return wait(NULL) < 0;
}
