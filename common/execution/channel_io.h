// common/execution/channel_io.h: the executor's side of the channel.
//
// The target can write anywhere in the channel. So all that a run reads is written anew before it,
// and all that it wrote is copied out before it is looked at.
#pragma once

#include "common/execution/executor.h"

// A run's results, out of the target's reach.
struct channel_copy {
    uint8_t *trace, *bitmap;
    size_t trace_capacity;
    uint64_t *coverage; // What `bitmap` spells out.
    uint8_t *edge_counts;
    struct call_history *history;
};

struct channel_settings {
    uint64_t heap_limit, stop_at;
    bool has_client, has_fixtures;
};

// Makes a channel that cannot be resized, and sets `*file` to its descriptor. NULL sets errno.
struct channel *channel_create(int *file);
void channel_destroy(struct channel *channel);

void channel_prepare(struct channel *channel, const struct run_request *request,
                     const struct channel_settings *settings);

// Fills in the run's trace, its bitmap and what is gathered from the trace. Returns whether the
// trace is complete: some process wrote its end after the last bug or refusal.
// `beginning` may be NULL, and is put before the channel's trace.
bool channel_collect(const struct channel *channel, const GByteArray *beginning,
                     struct channel_copy *copy, struct run *run);
size_t channel_trace_size(const struct channel *channel);
void channel_copy_clear(struct channel_copy *copy);
