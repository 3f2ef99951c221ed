// A pool's idle worker leaves after a timeout, and is counted until it has tidied up. If the last
// two leave together, a task that comes then is never run.
#include "harness.h"

#include <time.h>
#include <unistd.h>

enum { WORKERS = 3, TASKS = 6 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_task = PTHREAD_COND_INITIALIZER, has_result = PTHREAD_COND_INITIALIZER;
static int workers = WORKERS, waiting, done;
static bool is_closed;

static bool await_task(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += 3000000;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    return pthread_cond_timedwait(&has_task, &lock, &deadline) == 0;
}

static void work(int number) {
    LOCKED(&lock)
    while (!is_closed && (waiting || await_task() || waiting || workers == 1)) {
        done += waiting > 0;
        waiting -= waiting > 0;
        pthread_cond_signal(&has_result);
    }
    LOCKED(&lock)
    workers -= number < WORKERS;
}

int main(void) {
    start(work, WORKERS);
    for (int task = 1; task <= TASKS; task++) {
        usleep(1000);
        LOCKED(&lock) {
            waiting++;
            pthread_cond_signal(&has_task);
            while (done < task)
                pthread_cond_wait(&has_result, &lock);
            is_closed = task == TASKS;
        }
    }
    join_all();
}
