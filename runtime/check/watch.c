#include "runtime/check/watch.h"

#include "runtime/check/race.h"
#include "runtime/check/segment.h"
#include "runtime/coverage/context.h"

// A known race also ends its segment, or the next line to touch the same bytes would go unseen.
// Only so often for each parked thread, since a loop may poll them.
enum { MOST_REPEATS = 256 };

static unsigned repeats;
static struct thread_list watched;
static uint64_t watched_words; // One bit for each word's address modulo 64; may have stale ones.
static uint32_t epoch;

static uint64_t word_bits(uintptr_t address, size_t size) {
    if (size > 8)
        return ~0ULL;
    return 1ULL << (address / 8 % 64) | 1ULL << ((address + size - 1) / 8 % 64);
}

void watch_renew(void) { epoch++; }

void watch_add(struct thread *thread) {
    if (!thread->intent.size || thread->state == THREAD_BLOCKED)
        return;
    thread_list_append(&watched, thread);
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
    for (unsigned i = 0; thread->intent.size && i < watched.count; i++)
        if (watched.items[i] == thread)
            watched.items[i] = watched.items[--watched.count];
    if (!watched.count)
        watched_words = 0;
}

void watch_reset(void) {
    watched.count = 0;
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

bool watch_check(const struct access *access) {
    if (LIKELY(!(watched_words & word_bits(access->address, access->size))))
        return false;
    bool has_raced = false;
    for (unsigned i = 0; i < watched.count; i++) {
        const struct intent *intent = &watched.items[i]->intent;
        if (intent->object >= access->address + access->size ||
            access->address >= intent->object + intent->size ||
            (intent->is_atomic && access->is_atomic))
            continue;
        struct access parked = parked_access(watched.items[i]);
        if (parked.is_write || access->is_write)
            has_raced |= race_report_adjacent(&parked, access) || repeats++ < MOST_REPEATS;
    }
    return has_raced;
}
