#include "runtime/observers/races/shared_list.h"

#include "common/format/hash.h"
#include "runtime/base/mix.h"
#include "runtime/heap/heap.h"
#include "runtime/log/limit.h"
#include "runtime/log/trace_writer.h"
#include "runtime/observers/races/race.h"
#include "runtime/program/context.h"

// The search reads each record, and a loop over an array would otherwise use them all up.
enum { MOST_LISTED = 8192, PLACES_PER_POSITION = 4 };

static struct {
    struct table places;
    uint32_t count;
} listed;

// Addresses change with the input; a variable's name and a block's allocation site do not.
static uint64_t place_of(uintptr_t address) {
    struct heap_block block;
    if (heap_find(address, &block))
        return hash_roll(position_site_key(block.allocated_at), address - block.base);
    const char *name = NULL;
    const struct abi_global *global = module_global(address, &name);
    return global ? hash_roll(hash_text(name), address - (uintptr_t)global->address) : 0;
}

void shared_list_add(const struct access *access, const struct segment *segment) {
    bool is_use_of_lock =
        access->is_atomic && position_site(access->position)->kind == ABI_SITE_CALL;
    if (task_is_alone() || is_use_of_lock || listed.count > MOST_LISTED)
        return;
    uint64_t key = mix(mix(access->position, (uintptr_t)segment->lockset), access->task->key);
    if (table_slot(&listed.places, key)->number++ >= PLACES_PER_POSITION)
        return;
    if (++listed.count == MOST_LISTED)
        limit_reached(LIMIT_GUIDANCE);
    struct trace_shared_access record = {.access = race_describe(access, segment),
                                         .place = place_of(access->address),
                                         .locks = access->is_atomic};
    for (unsigned i = 0; segment->lockset && i < segment->lockset->count; i++) {
        const struct held_lock *held = &segment->lockset->locks[i];
        if (!held->is_shared || !access->is_write)
            record.locks |= 1ULL << (place_of((uintptr_t)held->lock) % 64);
    }
    if (record.place)
        trace_write(TRACE_ACCESS, &record, sizeof record);
}
