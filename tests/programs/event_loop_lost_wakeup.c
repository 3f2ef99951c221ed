// The loop drains its eventfd after it has looked at the queue, and so can swallow a wake-up.
// EXPECT: deadlock
// NEEDS: libc
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

enum { JOBS = 2 };

static atomic_int queued;
static int bell;

static void *submit(void *unused) {
    for (int i = 0; i < JOBS; i++) {
        queued++;
        eventfd_write(bell, 1);
    }
    return unused;
}

int main(void) {
    struct epoll_event event = {.events = EPOLLIN};
    int set = epoll_create1(0);
    bell = eventfd(0, EFD_NONBLOCK);
    epoll_ctl(set, EPOLL_CTL_ADD, bell, &event);
    pthread_t thread;
    pthread_create(&thread, NULL, submit, NULL);
    for (int done = 0; done < JOBS;) {
        epoll_wait(set, &event, 1, -1);
#ifdef FIXED
        eventfd_read(bell, &(eventfd_t){0});
        done += atomic_exchange(&queued, 0);
#else
        done += atomic_exchange(&queued, 0);
        eventfd_read(bell, &(eventfd_t){0});
#endif
    }
    return pthread_join(thread, NULL);
}
