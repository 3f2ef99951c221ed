// `shapes NAME` exits with 1 if its threads ran in the order of that name, which a random walk all
// but never gives.
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

// A trace counts a loop's steps only to a power of two, which is what `surw` and `period` go by.
enum { STEPS = 1025, TWINS = 48 };

static atomic_int count, is_done, is_open;
static int seen;

static void *count_then_finish(void *unused) {
    for (int i = 0; i < STEPS; i++)
        count++;
    is_done = 1;
    return unused;
}

static void *see_end(void *unused) {
    seen = is_done;
    return unused;
}

static void *see_late_count(void *unused) {
    int now = count;
    seen = now > STEPS * 5 / 8 && now < STEPS * 7 / 8;
    return unused;
}

NOINLINE static void open_window(void) { is_open = 1; }
NOINLINE static void close_window(void) { is_open = 0; }
NOINLINE static void look(void) { seen = is_open; }

static void *count_then_open(void *unused) {
    count_then_finish(NULL);
    open_window();
    close_window();
    return unused;
}

static void *see_window(void *unused) {
    look();
    return unused;
}

static void *arrive_then_leave(void *unused) {
    count++;
    if (atomic_exchange(&is_done, 1) == 0)
        seen = count == TWINS;
    return unused;
}

static const struct shape {
    const char *name;
    void *(*first)(void *), *(*others)(void *);
    int threads;
} shapes[] = {
    {"starved", see_end, count_then_finish, 2},     // The first waits out all the other's work.
    {"late", see_late_count, count_then_finish, 2}, // It cuts in well past the middle.
    {"window", see_window, count_then_open, 2},     // It cuts in at one step near the end.
    {"together", arrive_then_leave, arrive_then_leave, TWINS}, // All arrive before any leaves.
};

int main(__attribute__((unused)) int argc, char **argv) {
    const struct shape *shape = shapes;
    while (strcmp(shape->name, argv[1]) != 0)
        shape++;
    pthread_t threads[TWINS];
    for (int i = 0; i < shape->threads; i++)
        pthread_create(&threads[i], NULL, i ? shape->others : shape->first, NULL);
    for (int i = 0; i < shape->threads; i++)
        pthread_join(threads[i], NULL);
    return seen;
}
