#include "runtime/observers/coverage/pairs.h"

#include "runtime/base/mix.h"
#include "runtime/log/coverage.h"
#include "runtime/log/limit.h"
#include "runtime/log/trace_writer.h"
#include "runtime/memory/arena.h"

// Together they take under half of the trace's quota for guidance.
enum { MOST_PAIRS_LISTED = 1 << 17, MOST_CONTEXTS_LISTED = 1 << 16 };

static struct {
    struct context **standing; // Each once, however many threads stand in it.
    unsigned standing_count, standing_capacity;
    uint64_t standing_set; // The exclusive or of their keys.
    struct table listed_entries;
    // By standing context and the numbers of 64 entered ones, a bit for each. Contexts that run
    // together were mostly made together, so this is far smaller than a table of pairs.
    struct table listed;
    unsigned count;
} pairs;

void pairs_stand(struct task *task, uint32_t position) {
    struct context *context = context_of(position);
    if (!context->key)
        return;
    task_coverage(task)->standing = context;
    if (context->standing_count++)
        return;
    pairs.standing = arena_grow(pairs.standing, sizeof(void *), &pairs.standing_capacity,
                                pairs.standing_count + 1);
    context->standing_index = pairs.standing_count;
    pairs.standing[pairs.standing_count++] = context;
    pairs.standing_set ^= context->key;
}

void pairs_resume(struct task *task) {
    struct context *context = task_coverage(task)->standing;
    task_coverage(task)->standing = NULL;
    if (!context || --context->standing_count)
        return;
    struct context *last = pairs.standing[--pairs.standing_count];
    last->standing_index = context->standing_index;
    pairs.standing[last->standing_index] = last;
    pairs.standing_set ^= context->key;
}

void pairs_forked(void) {
    for (unsigned i = 0; i < tasks.all.count; i++)
        pairs_resume(tasks.all.items[i]);
}

static void list_entry(const struct task *self, const struct context *context) {
    bool is_alone = task_is_alone();
    if (pairs.listed_entries.count >= MOST_CONTEXTS_LISTED ||
        !table_add(&pairs.listed_entries, mix(context->key, self->key)) || !trace_has_room())
        return;
    if (pairs.listed_entries.count == MOST_CONTEXTS_LISTED)
        limit_reached(LIMIT_GUIDANCE);
    struct trace_context record = {.context = context->key,
                                   .function = context->function->code->key,
                                   .thread = self->key,
                                   .parent = context_of(context->caller)->key,
                                   .previous = task_coverage(self)->last_entered,
                                   .is_alone = is_alone};
    for (unsigned i = 0; i < self->lock_count; i++)
        if (!self->locks[i].is_shared)
            record.locks |= 1ULL << (mix((uintptr_t)self->locks[i].lock, 0) % 64);
    trace_write(TRACE_CONTEXT, &record, sizeof record);
}

static void cover(const struct context *entered, const struct context *stood) {
    if (pairs.count < MOST_PAIRS_LISTED) {
        uint64_t *row =
            &table_slot(&pairs.listed, (stood->number + 1ULL) << 32 | entered->number / 64)->number;
        uint64_t bit = 1ULL << entered->number % 64;
        if (*row & bit)
            return;
        *row |= bit;
        if (++pairs.count == MOST_PAIRS_LISTED)
            limit_reached(LIMIT_GUIDANCE);
        if (trace_has_room())
            trace_write(TRACE_PAIR, &(struct trace_pair){entered->key, stood->key},
                        sizeof(struct trace_pair));
    }
    uint64_t pair =
        entered->key < stood->key ? mix(entered->key, stood->key) : mix(stood->key, entered->key);
    coverage_mark(BITMAP_PAIRS_START + pair % BITMAP_PAIRS_SIZE);
}

void pairs_enter(struct task *self, struct context *context) {
    if (context->last_thread != self) {
        context->last_thread = self;
        list_entry(self, context);
    }
    task_coverage(self)->last_entered = context->key;
    if (context->paired_with == pairs.standing_set)
        return;
    context->paired_with = pairs.standing_set;
    for (unsigned i = 0; i < pairs.standing_count; i++)
        cover(context, pairs.standing[i]);
}
