#include "runtime/check/watch.h"

#include "runtime/check/race.h"
#include "runtime/check/segment.h"
#include "runtime/coverage/context.h"
#include "runtime/report/limit.h"

// A known race also ends its segment, or the next line to touch the same bytes would go unseen.
// Only so often for each parked thread, since a loop may poll them.
enum { MOST_REPEATS = 256 };

// Threads are listed by these, so that an access need not look at a crowd that it cannot race with.
enum { SORT_WRITES = 1, SORT_ATOMIC = 2, SORTS = 4 };

static unsigned repeats;
static struct thread_list watched[SORTS];
static unsigned watched_count;
static uint64_t watched_words; // One bit for each word's address modulo 64; may have stale ones.
static uint32_t epoch;

static uint64_t word_bits(uintptr_t address, size_t size) {
    if (size > 8)
        return ~0ULL;
    return 1ULL << (address / 8 % 64) | 1ULL << ((address + size - 1) / 8 % 64);
}

static struct thread_list *list_for(const struct intent *intent) {
    return &watched[(intent->operation == OP_WRITE ? SORT_WRITES : 0) |
                    (intent->is_atomic ? SORT_ATOMIC : 0)];
}

void watch_renew(void) { epoch++; }

void watch_add(struct thread *thread) {
    if (!thread->intent.size || thread->state == THREAD_BLOCKED)
        return;
    struct thread_list *list = list_for(&thread->intent);
    thread_list_append(list, thread);
    thread->history.watch_place = list->count;
    watched_count++;
    repeats = 0;
    watched_words |= word_bits(thread->intent.object, thread->intent.size);
    // Otherwise a thread that has touched these bytes before would stay on the fast path.
    if (!thread->intent.is_atomic)
        watch_renew();
}

void watch_remove(struct thread *thread) {
    if (thread->history.watch_epoch != epoch) {
        thread->history.watch_epoch = epoch;
        segment_close(thread);
    }
    if (!thread->history.watch_place)
        return;
    struct thread_list *list = list_for(&thread->intent);
    struct thread *last = list->items[--list->count];
    last->history.watch_place = thread->history.watch_place;
    list->items[last->history.watch_place - 1] = last;
    thread->history.watch_place = 0;
    if (!--watched_count)
        watched_words = 0;
}

void watch_reset(void) {
    for (unsigned sort = 0; sort < SORTS; sort++)
        watched[sort].count = 0;
    watched_count = 0;
    watched_words = 0;
}

static struct access parked_access(struct thread *thread) {
    const struct intent *intent = &thread->intent;
    uint32_t position = intent->point->position;
    // A compare-and-swap that has not run yet may turn out to write nothing.
    bool is_write =
        intent->operation == OP_WRITE && position_site(position)->kind != ABI_SITE_ATOMIC_COMPARE;
    return (struct access){.thread = thread,
                           .address = intent->object,
                           .size = intent->size,
                           .position = position,
                           .is_write = is_write,
                           .is_atomic = intent->is_atomic};
}

bool watch_may_cover(uintptr_t address) { return watched_words & word_bits(address, 1); }

static bool may_repeat(void) {
    if (repeats == MOST_REPEATS) {
        limit_reached_in_run(LIMIT_RACE_REPEATS);
        return false;
    }
    repeats++;
    return true;
}

static bool check_list(const struct thread_list *list, const struct access *access) {
    bool has_raced = false;
    for (unsigned i = 0; i < list->count; i++) {
        const struct intent *intent = &list->items[i]->intent;
        if (intent->object >= access->address + access->size ||
            access->address >= intent->object + intent->size)
            continue;
        struct access parked = parked_access(list->items[i]);
        if (parked.is_write || access->is_write)
            has_raced |= race_report_adjacent(&parked, access) || may_repeat();
    }
    return has_raced;
}

bool watch_check(const struct access *access) {
    if (LIKELY(!(watched_words & word_bits(access->address, access->size))))
        return false;
    bool has_raced = false;
    for (unsigned sort = 0; sort < SORTS; sort++)
        if (((sort & SORT_WRITES) || access->is_write) &&
            !((sort & SORT_ATOMIC) && access->is_atomic))
            has_raced |= check_list(&watched[sort], access);
    return has_raced;
}
