#include "runtime/models/weak/atomics.h"

#include <string.h>

#include "runtime/base/run.h"
#include "runtime/choosers/script/script.h"
#include "runtime/core/choose.h"
#include "runtime/core/clock.h"
#include "runtime/core/scheduler.h"
#include "runtime/observers/bugs/steps.h"

// No processor keeps a store to itself for this long, and tests rely on that when they sleep.
#define LONGEST_DELAY_NS NS_PER_MILLISECOND

// A load after a store to another atomic is where a fence is most often missing. An early place for
// a store mostly comes to the same as another schedule.
enum { PROMISE = 2 };

// An operation in progress.
struct making {
    const struct atomic *atomic;
    struct location *location;
    struct thread_views *own;
    unsigned age; // Of the store that it sees, or comes just after.
    bool loads, stores;
    unsigned order;
};

// A debugger may stop here, just before an operation that passes over the newest store.
EXPORT __attribute__((noinline)) void conzz_stale_value(const void *address, uint64_t seen,
                                                        uint64_t newest) {
    __asm__ volatile("" : : "r"(address), "r"(seen), "r"(newest));
}

static bool would_store(const struct atomic *atomic, const struct store *source) {
    return atomic->kind == ABI_SITE_ATOMIC_COMPARE ? source->value == atomic->expected
                                                   : atomic->kind != ABI_SITE_ATOMIC_LOAD;
}

// Whether the store is seq_cst, or a seq_cst fence has followed it.
static bool binds_seq_cst(const struct store *store) {
    unsigned slot = task_views(store->writer)->own->slot;
    return store->seen.times[VIEW_TOTAL_ORDER] ||
           store->seen.times[slot] <= views.fenced.times[slot];
}

// The age of the oldest store that an operation of that order may see.
static unsigned oldest_visible(const struct making *making, unsigned order) {
    bool is_seq_cst = (order & ABI_SEQUENTIAL) && run_model() == MODEL_C11;
    unsigned age = 0;
    for (; age + 1 < making->location->count; age++) {
        const struct store *store = location_store(making->location, age);
        if (view_covers_any(&making->own->now, &store->seen) ||
            (is_seq_cst && binds_seq_cst(store)) ||
            (!run_is_exhaustive() && store->made_ns + LONGEST_DELAY_NS < virtual_clock.now_ns))
            break;
    }
    return age;
}

static bool may_take(const struct making *making, unsigned age, const unsigned oldest[2]) {
    bool stores = would_store(making->atomic, location_store(making->location, age));
    return age <= oldest[stores] &&
           !(stores && age && location_store(making->location, age - 1)->is_update);
}

static unsigned choose_age(const struct making *making) {
    const struct atomic *atomic = making->atomic;
    const struct location *location = making->location;
    bool is_load = atomic->kind == ABI_SITE_ATOMIC_LOAD;
    bool may_be_stale = run_model() == MODEL_C11 || (run_model() == MODEL_X86 && is_load);
    if (location->count == 1 || !(may_be_stale || chooser.knows_model))
        return 0;
    unsigned oldest[2]; // If it only loads, and if it stores.
    oldest[0] = oldest[1] = oldest_visible(making, atomic->order);
    if (atomic->kind == ABI_SITE_ATOMIC_COMPARE)
        oldest[0] = oldest_visible(making, atomic->failure_order);
    struct options *options = options_begin();
    for (unsigned age = 0; age < location->count; age++)
        if (chooser.knows_model || may_take(making, age, oldest))
            options_add(options, location_store(location, age)->key);
    this_run.has_seen_stale |= options->count > 1;
    uintptr_t stored = making->own->last_stored;
    bool follows_store = stored && stored != (uintptr_t)atomic->address;
    options->promise = !is_load ? -PROMISE : follows_store ? PROMISE : 0;
    enum choice_kind kind = atomic->kind == ABI_SITE_ATOMIC_STORE ? CHOICE_PLACE : CHOICE_STORE;
    uint64_t key = options->values[choose(kind, choose_place(atomic->task), options)];
    unsigned age = 0;
    while (location_store(location, age)->key != key)
        age++;
    return age;
}

static bool may_fail_spuriously(const struct making *making) {
    return (making->atomic->failure_order & ABI_MAY_FAIL) && making->stores &&
           run_model() == MODEL_C11;
}

static bool fails_spuriously(const struct making *making) {
    uint64_t values[] = {0, 1};
    this_run.has_seen_stale = true;
    return choose(CHOICE_SPURIOUS, choose_place(making->atomic->task),
                  &(struct options){.values = values, .count = 2});
}

static void mark(const struct making *making, struct store *store, bool is_in_total_order) {
    uint32_t *times = store->seen.times;
    if (!times[making->own->slot])
        times[making->own->slot] = views.now;
    if (is_in_total_order && !times[VIEW_TOTAL_ORDER])
        times[VIEW_TOTAL_ORDER] = views.now;
}

static void load(const struct making *making, struct store *source) {
    struct thread_views *own = making->own;
    if (run_model() == MODEL_X86) {
        // Its own stores a processor sees early, so they tell it nothing of the others'.
        uint32_t *known = &own->now.times[VIEW_TOTAL_ORDER];
        uint32_t time = source->seen.times[VIEW_TOTAL_ORDER];
        *known = source->writer != making->atomic->task && time > *known ? time : *known;
        view_join(&own->now, &views.unseen);
        return;
    }
    mark(making, source, false);
    struct view *into = making->order & ABI_ACQUIRE ? &own->now : &own->before_acquire_fence;
    view_join(into, &source->released);
    view_join(into, &views.unseen);
}

static void copy_clocks(struct released *into, const struct released *from) {
    vector_clock_join(&into->clock, &from->clock, EDGE_HAPPENS);
    into->writers = from->writers;
}

// A later store of the same thread goes on with a release sequence, as an update of any does.
static struct view released_by(const struct making *making, const struct store *source) {
    const struct thread_views *own = making->own;
    struct view view = making->order & ABI_RELEASE ? own->now : own->at_release_fence;
    if (making->loads)
        view_join(&view, &source->released);
    for (unsigned age = making->age; age < making->location->count; age++) {
        const struct store *earlier = location_store(making->location, age);
        if (earlier->writer == making->atomic->task) {
            view_join(&view, &earlier->released);
            break;
        }
    }
    return view;
}

static struct store *store(const struct making *making, struct store *source) {
    const struct atomic *atomic = making->atomic;
    if (!making->age)
        copy_clocks(&source->clocks, released_over((uintptr_t)atomic->address, atomic->size));
    struct view released = released_by(making, source);
    struct store *made = location_add(making->location, making->age);
    made->value = source->value;
    made->key = choose_place(atomic->task);
    made->made_ns = virtual_clock.now_ns;
    made->writer = atomic->task;
    made->position = atomic->position;
    made->is_update = making->loads;
    made->released = released;
    if (making->age)
        copy_clocks(&made->clocks, &source->clocks);
    mark(making, made, (making->order & ABI_SEQUENTIAL) || run_model() == MODEL_X86);
    making->own->last_stored = making->loads ? 0 : (uintptr_t)atomic->address;
    return made;
}

static bool is_locked_instruction(const struct atomic *atomic) {
    return atomic->kind == ABI_SITE_ATOMIC_STORE ? atomic->order & ABI_SEQUENTIAL
                                                 : atomic->kind != ABI_SITE_ATOMIC_LOAD;
}

static void tell_of_stale(const struct making *making) {
    const struct atomic *atomic = making->atomic;
    const struct store *missed = location_store(making->location, making->age - 1);
    uint64_t seen = location_store(making->location, making->age)->value;
    struct actor stale = {.role = ROLE_STALE,
                          .task = atomic->task,
                          .position = atomic->position,
                          .address = (uintptr_t)atomic->address,
                          .size = atomic->size,
                          .value = seen,
                          .flags = ACTOR_ATOMIC | (making->loads ? 0 : ACTOR_WRITES)};
    struct actor newer = stale;
    newer.role = ROLE_MISSED;
    newer.task = missed->writer;
    newer.position = missed->position;
    newer.value = missed->value;
    if (plan_has(PLAN_DESCRIBE))
        steps_note_memory(&stale, &newer);
    if (plan_has(PLAN_DEBUGGED))
        conzz_stale_value(atomic->address, seen, location_store(making->location, 0)->value);
}

static void tell_of_spurious(const struct atomic *atomic) {
    steps_note_memory(&(struct actor){.role = ROLE_SPURIOUS,
                                      .task = atomic->task,
                                      .position = atomic->position,
                                      .address = (uintptr_t)atomic->address,
                                      .size = atomic->size,
                                      .value = atomic->expected,
                                      .flags = ACTOR_ATOMIC},
                      NULL);
}

static struct move describe(const struct making *making) {
    const struct atomic *atomic = making->atomic;
    return (struct move){.kind = (uint8_t)(MOVE_LOAD + atomic->kind - ABI_SITE_ATOMIC_LOAD),
                         .newest = location_store(making->location, 0)->value,
                         .seen = location_store(making->location, making->age)->value,
                         .expected = atomic->expected,
                         .age = (uint16_t)making->age,
                         .options = (uint16_t)making->location->count,
                         .order = (uint8_t)atomic->order,
                         .failure_order = (uint8_t)(atomic->failure_order & ABI_ORDERS),
                         .flags = may_fail_spuriously(making) ? MOVE_MAY_BE_SPURIOUS : 0};
}

static struct atomic_outcome carry_out(struct making *making) {
    static uint64_t spare; // On which a compare-and-swap that is to fail does no harm.
    const struct atomic *atomic = making->atomic;
    struct store *source = location_store(making->location, making->age);
    making->loads = atomic->kind != ABI_SITE_ATOMIC_STORE;
    making->stores = would_store(atomic, source);
    struct move move = UNLIKELY(moves.is_listing) ? describe(making) : (struct move){0};
    struct atomic_outcome outcome = {.place = atomic->address,
                                     .is_spurious =
                                         may_fail_spuriously(making) && fails_spuriously(making)};
    making->stores &= !outcome.is_spurious;
    bool has_failed = atomic->kind == ABI_SITE_ATOMIC_COMPARE && !making->stores;
    making->order = has_failed ? atomic->failure_order : atomic->order;
    if (making->age)
        tell_of_stale(making);
    if (making->loads)
        load(making, source);
    struct store *worked_on = making->stores ? store(making, source) : source;
    if (making->age) {
        outcome.place = &worked_on->value;
        outcome.clocks = &worked_on->clocks;
    }
    if (outcome.is_spurious) {
        spare = atomic->expected;
        outcome.place = &spare;
        move.flags |= MOVE_SPURIOUS;
        if (plan_has(PLAN_DESCRIBE))
            tell_of_spurious(atomic);
    }
    if (run_model() == MODEL_X86 && is_locked_instruction(atomic))
        making->own->now.times[VIEW_TOTAL_ORDER] = views.now;
    if (UNLIKELY(moves.is_listing))
        script_note_atomic(atomic->task, move, (uintptr_t)atomic->address, outcome.place,
                           atomic->size);
    return outcome;
}

OUT_OF_LINE void atomics_perform_unseen(struct task *self, uintptr_t address, size_t size) {
    locations_give_up(address, size);
    views_sync_all(self);
    moves_give_up(OBSTACLE_ODD_ATOMICS);
}

static struct atomic_outcome perform(const struct atomic *atomic, bool may_choose) {
    struct making making = {.atomic = atomic,
                            .location = location_at((uintptr_t)atomic->address, atomic->size)};
    if (UNLIKELY(!making.location)) {
        atomics_perform_unseen(atomic->task, (uintptr_t)atomic->address, atomic->size);
        return (struct atomic_outcome){.place = atomic->address};
    }
    making.own = views_tick(atomic->task);
    memcpy(&location_store(making.location, 0)->value, atomic->address, atomic->size);
    making.age = may_choose ? choose_age(&making) : 0;
    return carry_out(&making);
}

OUT_OF_LINE struct atomic_outcome atomics_perform(const struct atomic *atomic) {
    return perform(atomic, true);
}

OUT_OF_LINE void atomics_fence(struct task *self, unsigned order) {
    if (run_model() != MODEL_X86 || (order & ABI_SEQUENTIAL))
        views_fence(self, order);
    if (moves.is_listing)
        script_note_atomic(self, (struct move){.kind = MOVE_FENCE, .order = (uint8_t)order}, 0,
                           NULL, 0);
}

uint32_t atomics_load_futex(struct task *self, const volatile uint32_t *word) {
    struct atomic atomic = {.task = self,
                            .address = (void *)word,
                            .size = sizeof *word,
                            .position = self->intent.point->position,
                            .kind = ABI_SITE_ATOMIC_LOAD,
                            .order = ABI_ORDERS};
    if (run_is_exhaustive()) {
        scheduler_intend(self, atomic.position, NULL, OP_READ, (uintptr_t)word);
        self->intent.size = sizeof *word;
        self->intent.is_atomic = true;
        scheduler_offer(self, OFFER_TURN);
    }
    return *(const uint32_t *)perform(&atomic, run_is_exhaustive()).place;
}

void atomics_release_byte(struct task *self, void *byte) {
    perform(&(struct atomic){.task = self,
                             .address = byte,
                             .size = 1,
                             .position = __conzz_thread.position & POSITION_MASK,
                             .kind = ABI_SITE_ATOMIC_STORE,
                             .order = ABI_RELEASE},
            false);
}
