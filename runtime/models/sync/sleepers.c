#include "runtime/models/sync/sleepers.h"

#include "runtime/core/choose.h"
#include "runtime/memory/arena.h"

// Not on the sleeper's stack, which a signal handler may jump away from.
struct sleeper {
    struct task *task;
    const void *address;
    uint32_t bits;
    bool is_woken;
    wait_attempt *is_ready;
    void *state;
    struct sleeper *next;
};

static struct table queues; // From an address to its first sleeper.

static struct sleeper **queue_of(const void *address) {
    return (struct sleeper **)&table_slot(&queues, (uintptr_t)address)->pointer;
}

static void push(struct sleeper *sleeper, const void *address) {
    struct sleeper **queue = queue_of(address);
    sleeper->address = address;
    sleeper->next = *queue;
    *queue = sleeper;
}

static void unlink_sleeper(const struct sleeper *sleeper) {
    struct sleeper **link = queue_of(sleeper->address);
    while (*link && *link != sleeper)
        link = &(*link)->next;
    if (*link)
        *link = sleeper->next;
}

static bool is_woken(void *state) {
    const struct sleeper *sleeper = state;
    const struct wait *wait = sleeper->task->wait;
    return sleeper->is_woken || (wait && wait->is_woken) ||
           (sleeper->is_ready && sleeper->is_ready(sleeper->state));
}

int sleepers_wait(struct task *self, struct wait *wait, uint32_t bits) {
    struct sleeper *sleeper = arena_allocate(sizeof *sleeper);
    *sleeper = (struct sleeper){
        .task = self, .bits = bits, .is_ready = wait->is_ready, .state = wait->state};
    push(sleeper, wait->object);
    wait->flags |= WAIT_OUTLIVES_OBJECT;
    wait->attempt = is_woken;
    wait->is_ready = wait->is_ready ? is_woken : NULL;
    wait->state = sleeper;
    int error = wait_for(self, wait);
    if (sleeper->is_woken)
        error = 0; // The waker has counted us.
    else
        unlink_sleeper(sleeper);
    arena_recycle(sleeper, sizeof *sleeper);
    return error;
}

// A thread that runs a signal handler, or that a jump or a cancellation has taken away, must not
// use up a wake. It gets one for nothing, as if spuriously.
static void release_absent(struct sleeper **link) {
    while (*link) {
        struct sleeper *sleeper = *link;
        if (sleeper->task->wait && sleeper->task->wait->state == sleeper) {
            link = &sleeper->next;
        } else {
            *link = sleeper->next;
            sleeper->is_woken = true;
        }
    }
}

// How many of the matching sleepers to pass over, so that `count` are left.
static unsigned choose_spared(const struct task *self, const struct sleeper *sleeper,
                              uint32_t count, uint32_t bits) {
    struct options *firsts = options_begin();
    for (; sleeper; sleeper = sleeper->next)
        if (sleeper->bits & bits)
            options_add(firsts, sleeper->task->key);
    if (!count || firsts->count <= count)
        return 0;
    firsts->count -= count - 1;
    return choose(CHOICE_WAITER, choose_place(self), firsts);
}

unsigned sleepers_wake(struct task *self, const void *address, uint32_t count, uint32_t bits) {
    if (!address || !table_find(&queues, (uintptr_t)address))
        return 0;
    struct sleeper **link = queue_of(address);
    release_absent(link);
    unsigned spared = choose_spared(self, *link, count, bits), woken = 0;
    while (*link && woken < count) {
        struct sleeper *sleeper = *link;
        bool matches = sleeper->bits & bits;
        if (!matches || spared > 0) {
            spared -= matches;
            link = &sleeper->next;
            continue;
        }
        *link = sleeper->next;
        sleeper->is_woken = true;
        wait_wake_task(sleeper->task);
        woken++;
    }
    return woken;
}

unsigned sleepers_move(const void *from, const void *to, uint32_t count) {
    unsigned moved = 0;
    for (struct sleeper *sleeper; from != to && moved < count && (sleeper = *queue_of(from));
         moved++) {
        unlink_sleeper(sleeper);
        push(sleeper, to);
    }
    return moved;
}

void sleepers_forked(void) { queues = (struct table){0}; }
