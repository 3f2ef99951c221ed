#include "runtime/coverage/pairs.h"

#include "runtime/base/arena.h"
#include "runtime/base/mix.h"
#include "runtime/coverage/mark.h"
#include "runtime/process.h"
#include "runtime/report/limit.h"
#include "runtime/report/trace_writer.h"

enum { MOST_PAIRS_LISTED = 1 << 17, MOST_CONTEXTS_LISTED = 1 << 16 };

static struct context **standing; // Each once, however many threads stand in it.
static unsigned standing_count, standing_capacity;
static uint64_t standing_set; // The exclusive or of their keys.
static struct table listed_entries;

// By standing context and the numbers of 64 entered ones, a bit for each. Contexts that run
// together were mostly made together, so this is far smaller than a table of pairs.
static struct table listed_pairs;
static unsigned pair_count;

void pairs_stand(struct thread *thread, uint32_t position) {
    struct context *context = context_of(position);
    if (!context->key)
        return;
    thread->standing = context;
    if (context->standing_count++)
        return;
    standing = arena_grow(standing, sizeof(void *), &standing_capacity, standing_count + 1);
    context->standing_index = standing_count;
    standing[standing_count++] = context;
    standing_set ^= context->key;
}

void pairs_resume(struct thread *thread) {
    struct context *context = thread->standing;
    thread->standing = NULL;
    if (!context || --context->standing_count)
        return;
    struct context *last = standing[--standing_count];
    last->standing_index = context->standing_index;
    standing[last->standing_index] = last;
    standing_set ^= context->key;
}

static void list_entry(const struct thread *self, const struct context *context) {
    bool is_alone = thread_is_alone();
    if (listed_entries.count >= MOST_CONTEXTS_LISTED ||
        !table_add(&listed_entries, mix(context->key, self->key)) || !trace_has_room())
        return;
    if (listed_entries.count == MOST_CONTEXTS_LISTED)
        limit_reached(LIMIT_GUIDANCE);
    struct trace_context record = {.context = context->key,
                                   .function = context->function->code->key,
                                   .thread = self->key,
                                   .parent = context_of(context->caller)->key,
                                   .previous = self->last_entered,
                                   .is_alone = is_alone};
    for (unsigned i = 0; i < self->lock_count; i++)
        if (!self->locks[i].is_shared)
            record.locks |= 1ULL << (mix((uintptr_t)self->locks[i].lock, 0) % 64);
    trace_write(TRACE_CONTEXT, &record, sizeof record);
}

static void cover(const struct context *entered, const struct context *stood) {
    if (pair_count < MOST_PAIRS_LISTED) {
        uint64_t *row =
            &table_slot(&listed_pairs, (stood->number + 1ULL) << 32 | entered->number / 64)->number;
        uint64_t bit = 1ULL << entered->number % 64;
        if (*row & bit)
            return;
        *row |= bit;
        if (++pair_count == MOST_PAIRS_LISTED)
            limit_reached(LIMIT_GUIDANCE);
        if (trace_has_room())
            trace_write(TRACE_PAIR, &(struct trace_pair){entered->key, stood->key},
                        sizeof(struct trace_pair));
    }
    uint64_t pair =
        entered->key < stood->key ? mix(entered->key, stood->key) : mix(stood->key, entered->key);
    coverage_mark(BITMAP_PAIRS_START + pair % BITMAP_PAIRS_SIZE);
}

void pairs_enter(struct thread *self, struct context *context) {
    if (context->last_thread != self) {
        context->last_thread = self;
        list_entry(self, context);
    }
    self->last_entered = context->key;
    if (context->paired_with == standing_set)
        return;
    context->paired_with = standing_set;
    for (unsigned i = 0; i < standing_count; i++)
        cover(context, standing[i]);
}
