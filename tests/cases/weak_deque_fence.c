// EXPECT: assertion
// NEEDS: weak
// ABOUT: The owner of a work-stealing deque lowers its end and reads the thieves' end with no
// seq_cst fence between, so a task can run twice.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum { TASKS = 3, SLOTS = 4, NONE = -1 };
static struct { atomic_int oldest, end, slots[SLOTS]; } deque;
static atomic_int times_run[TASKS];

static void push(int task) {
    int end = atomic_load_explicit(&deque.end, memory_order_relaxed);
    atomic_store_explicit(&deque.slots[end % SLOTS], task, memory_order_relaxed);
    atomic_store_explicit(&deque.end, end + 1, memory_order_release);
}

static int claim(int oldest) {
    return atomic_compare_exchange_strong(&deque.oldest, &oldest, oldest + 1);
}

static int pop(void) {
    int last = atomic_load_explicit(&deque.end, memory_order_relaxed) - 1;
    atomic_store_explicit(&deque.end, last, memory_order_release);
#ifdef FIXED
    atomic_thread_fence(memory_order_seq_cst);
#endif
    int oldest = atomic_load_explicit(&deque.oldest, memory_order_acquire);
    int task = oldest <= last
                   ? atomic_load_explicit(&deque.slots[last % SLOTS], memory_order_relaxed)
                   : NONE;
    if (oldest < last)
        return task;
    if (oldest == last && !claim(oldest))
        task = NONE;
    atomic_store_explicit(&deque.end, last + 1, memory_order_release);
    return task;
}

static int steal(void) {
    int oldest = atomic_load_explicit(&deque.oldest, memory_order_acquire);
    atomic_thread_fence(memory_order_seq_cst);
    if (oldest >= atomic_load_explicit(&deque.end, memory_order_acquire))
        return NONE;
    int task = atomic_load_explicit(&deque.slots[oldest % SLOTS], memory_order_relaxed);
    return claim(oldest) ? task : NONE;
}

static void run(int task) {
    if (task != NONE)
        atomic_fetch_add_explicit(&times_run[task], 1, memory_order_relaxed);
}

static void *thief(void *arg) {
    for (int i = 0; i < TASKS; i++)
        run(steal());
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, thief, NULL);
    for (int task = 0; task < TASKS; task++)
        push(task);
    for (int i = 0; i < TASKS; i++)
        run(pop());
    pthread_join(thread, NULL);
    for (int task = 0; task < TASKS; task++)
        assert(atomic_load(&times_run[task]) == 1);
    return 0;
}
