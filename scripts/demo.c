// A job queue whose statistics are read without the lock. In nearly every ordinary run the lock
// happens to order the two accesses, so the race stays hidden until a schedule is searched for.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int jobs_waiting = 3;
static int jobs_done;

static void *worker(void *unused) {
    pthread_mutex_lock(&lock);
    for (; jobs_waiting > 0; jobs_waiting--)
        jobs_done++;
    pthread_mutex_unlock(&lock);
    return unused;
}

static void print_status(void) {
    pthread_mutex_lock(&lock);
    int waiting = jobs_waiting;
    pthread_mutex_unlock(&lock);
    printf("%d waiting, %d done\n", waiting, jobs_done);
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    usleep(10000);
    print_status();
    return pthread_join(thread, NULL);
}
