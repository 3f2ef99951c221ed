#include "runtime/coverage/pairs.h"

#include "runtime/base/arena.h"
#include "runtime/base/mix.h"
#include "runtime/process.h"
#include "runtime/report/trace_writer.h"

enum { MOST_PAIRS_LISTED = 1 << 17, MOST_CONTEXTS_LISTED = 1 << 16 };

static struct context **standing; // Each once, however many threads stand in it.
static unsigned standing_count, standing_capacity;
static uint64_t standing_set; // The exclusive or of their keys.
static struct table listed_pairs, listed_entries;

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

static void cover(uint64_t entered, uint64_t stood) {
    uint64_t pair = entered < stood ? mix(entered, stood) : mix(stood, entered);
    if (listed_pairs.count < MOST_PAIRS_LISTED) {
        if (!table_add(&listed_pairs, pair))
            return;
        if (trace_has_room())
            trace_write(TRACE_PAIR, &(struct trace_pair){entered, stood},
                        sizeof(struct trace_pair));
    }
    process_channel->bitmap[BITMAP_PAIRS_START + pair % BITMAP_PAIRS_SIZE] = 1;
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
        cover(context->key, standing[i]->key);
}
