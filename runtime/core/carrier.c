#include "runtime/core/carrier.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/events.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"

int __pthread_key_create(pthread_key_t *key, void (*destructor)(void *)); // Past our model.

static THREAD_LOCAL bool was_bound;

static struct {
    pthread_key_t key;
    bool has_key;
} ending;

// Destructors of thread-local data run after a thread's routine, and are the program's code. So
// the thread ends in the last round of key destructors.
static void on_destructor_round(void *value) {
    struct task *task = value;
    if (++task->carrier.destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(ending.key, task);
        return;
    }
    event_last_destructors(ending.key);
    struct task *self = runtime_enter();
    if (!self)
        return;
    // The kernel must not pick this thread for a signal that it can no longer handle.
    uint64_t all_signals = ~0ULL;
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &all_signals, NULL, sizeof all_signals);
    event_ending(self);
    task_retire(self);
    task_self = NULL;
    scheduler_end(self);
}

void carrier_bind(struct task *self) {
    if (!ending.has_key)
        ending.has_key = __pthread_key_create(&ending.key, on_destructor_round) == 0;
    self->carrier.in_runtime = true;
    self->carrier.tid = (int)RAW_SYSCALL(SYS_gettid);
    self->carrier.handle = pthread_self();
    self->carrier.hooks = &__conzz_thread;
    task_self = self;
    was_bound = true;
    pthread_setspecific(ending.key, self);
}

struct task *carrier_adopt(void) {
    if (was_bound)
        return NULL;
    long memory = RAW_SYSCALL(SYS_mmap, 0, sizeof(struct task), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory < 0)
        return NULL;
    struct task *self = (struct task *)memory;
    self->state = TASK_LOOSE;
    self->runs_unseen_code = true;
    carrier_bind(self);
    scheduler_rejoin(self);
    return self;
}

static bool has_more_threads_than_tasks(void) {
    // The folder has a link for each thread, and two more. A first thread that has ended stays.
    struct stat folder = {0};
    if (RAW_SYSCALL(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &folder) != 0)
        return false;
    const struct task *first = tasks.all.items[0];
    bool has_zombie = first->state == TASK_ENDED && first->carrier.tid == RAW_SYSCALL(SYS_getpid);
    bool has_caller_ended = !task_self && first->carrier.tid != RAW_SYSCALL(SYS_gettid);
    return folder.st_nlink > 2 + task_own_live_count() + has_zombie + has_caller_ended;
}

bool carriers_are_unknown(void) {
    // A thread that has just ended needs a moment to leave the kernel too.
    for (unsigned tries = 0; tries < 4 && has_more_threads_than_tasks(); tries++)
        RAW_SYSCALL(SYS_sched_yield);
    return has_more_threads_than_tasks();
}
