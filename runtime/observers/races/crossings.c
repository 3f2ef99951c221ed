#include "runtime/observers/races/crossings.h"

#include "common/format/hash.h"
#include "runtime/base/mix.h"
#include "runtime/base/text.h"
#include "runtime/core/scheduler.h"
#include "runtime/log/coverage.h"
#include "runtime/log/limit.h"
#include "runtime/log/trace_writer.h"
#include "runtime/observers/bugs/crash.h"
#include "runtime/observers/races/excuses.h"
#include "runtime/observers/races/race.h"
#include "runtime/observers/races/shadow_map.h"
#include "runtime/processes/roster.h"
#include "runtime/program/context.h"

enum { MOST_WORDS = 16 }; // Of a long access, its first stand for it.

static struct {
    struct table places; // By position and first lock: the index in the roster, plus one.
    struct table listed;
    uint32_t birth_step, reaping_step;
} crossings;

void crossings_begin(void) { crossings.birth_step = (uint32_t)roster_head()->steps; }
void crossings_note_reaping(void) { crossings.reaping_step = (uint32_t)scheduler.steps; }

// Returns its index plus one, or 0 if there is no room.
static uint64_t place_of(const struct access *access, const struct segment *segment) {
    uint32_t lock = segment->lockset ? segment->lockset->locks[0].position : 0;
    uint64_t key = mix((uint64_t)access->position << 32 | lock, access->is_write);
    const struct table_slot *known = table_find(&crossings.places, key);
    if (known)
        return known->number;
    if (roster_head()->place_count >= ROSTER_PLACES) {
        limit_reached_in_run(LIMIT_CANDIDATES);
        return 0;
    }
    struct roster_place *place = &roster_body()->places[roster_head()->place_count++];
    place->access = race_describe(access, segment);
    struct text file = text_in(place->file, sizeof place->file);
    text_add(&file, position_file(access->position));
    return table_slot(&crossings.places, key)->number = roster_head()->place_count;
}

// A hashed bit for each lock that lies in shared memory.
static uint32_t shared_locks_of(const struct task *task) {
    uint32_t bits = 0;
    for (unsigned i = 0; i < task->lock_count; i++) {
        struct shared_address lock = shared_memory_name((uintptr_t)task->locks[i].lock);
        if (lock.object && !task->locks[i].is_shared)
            bits |= 1U << mix(lock.offset, 0) % 32;
    }
    return bits;
}

static const struct roster_place *place_at(const struct roster_access *access) {
    return &roster_body()->places[access->place % ROSTER_PLACES];
}

static struct trace_access describe(const struct roster_access *access) {
    struct trace_access described = place_at(access)->access;
    described.thread = access->thread;
    described.step = access->step;
    described.run_step = access->run_step;
    return described;
}

static bool may_race(const struct roster_access *old, const struct roster_access *new) {
    return (old->bytes & new->bytes) && old->pid != new->pid &&
           !(old->is_atomic && new->is_atomic) && !(old->locks & new->locks) &&
           old->run_step >= crossings.birth_step &&
           (old->run_step >= crossings.reaping_step || roster_find(old->pid));
}

static void consider(const struct roster_access *old, const struct roster_access *new) {
    if (!may_race(old, new))
        return;
    enum candidate_order order = old->effects == new->effects ? ORDER_NONE : ORDER_SYNC;
    if (!table_add(&crossings.listed, mix((uint64_t)old->place << 16 | new->place, order)))
        return;
    // The other process may have the word at another address.
    struct trace_candidate candidate = {.first = describe(old),
                                        .second = describe(new),
                                        .order = order,
                                        .follows_signal = crash_is_being_handled()};
    candidate.id =
        hash_bug(BUG_RACE, hash_unordered(candidate.first.line_key, candidate.second.line_key));
    coverage_mark(BITMAP_ALIASES_START +
                  mix(candidate.first.site, candidate.second.site) % BITMAP_ALIASES_SIZE);
    trace_write_text(TRACE_CANDIDATE, &candidate, sizeof candidate, place_at(old)->file,
                     place_at(new)->file);
}

static void check_word(struct shared_address address, const struct roster_access *new,
                       bool is_write) {
    uint64_t tag = mix(mix(address.object, address.offset / WORD_BYTES), roster_head()->epoch);
    struct roster_word *word =
        &roster_body()
             ->words[(mix(address.object, 0) + address.offset / WORD_BYTES) % ROSTER_WORDS];
    if (word->tag != tag)
        *word = (struct roster_word){.tag = tag};
    consider(&word->write, new);
    for (unsigned i = 0; is_write && i < 2; i++)
        consider(&word->reads[i], new);
    if (!is_write && word->reads[0].pid != new->pid)
        word->reads[1] = word->reads[0];
    *(is_write ? &word->write : &word->reads[0]) = *new;
}

void crossings_check(const struct access *access, const struct segment *segment) {
    struct shared_address address = shared_memory_name(access->address);
    uint64_t place = address.object ? place_of(access, segment) : 0;
    if (!place || excuses_is_benign(access->address))
        return;
    struct roster_access new = {.thread = access->task->key,
                                .step = access->task->steps,
                                .run_step = (uint32_t)scheduler.steps,
                                .effects = roster_head()->effects,
                                .locks = shared_locks_of(access->task),
                                .pid = roster_pid,
                                .place = (uint16_t)(place - 1),
                                .is_atomic = access->is_atomic};
    size_t left = access->size;
    for (unsigned i = 0; left && i < MOST_WORDS; i++) {
        size_t room = WORD_BYTES - address.offset % WORD_BYTES, size = left < room ? left : room;
        new.bytes = (uint8_t)word_bytes(address.offset, size);
        check_word(address, &new, access->is_write);
        address.offset += size;
        left -= size;
    }
}
