#include "runtime/check/shadow.h"

#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/check/race.h"
#include "runtime/check/shared_list.h"
#include "runtime/check/watch.h"
#include "runtime/heap/heap.h"
#include "runtime/process.h"

enum {
    CHUNK_BYTES = 1 << SHADOW_CHUNK_SHIFT,
    ALL_BYTES = 0xff,
    SPILL_SETS = 1 << 14,
    SPILL_CELLS = 7,
    LONGEST_MARKED_FREE = 1 << 16, // Marking all of a huge block would cost more than it finds.
};

#define LONGEST_ACCESS ((size_t)1 << 30) // A longer one is about to crash.

struct spill_set {
    uintptr_t word;
    uint64_t cells[SPILL_CELLS];
};

uint64_t *shadow_chunks[SHADOW_CHUNKS];

uint64_t shadow_access_count;

static struct region pool;
static struct spill_set *spill_sets;

void shadow_init(void) {
    pool = region_reserve(1ULL << 39);
    spill_sets = arena_reserve(SPILL_SETS * sizeof *spill_sets);
}

static uint32_t segment_of(uint64_t cell) { return (uint32_t)cell >> CELL_SEGMENT_SHIFT; }
static uint32_t position_of(uint64_t cell) { return (uint32_t)(cell >> 32); }
static uint32_t bytes_of(uint64_t cell) { return ~(uint32_t)cell & ALL_BYTES; }
static bool is_empty(uint64_t cell) { return segment_of(cell) == SEGMENT_NONE; }

static uint64_t *cells_for(uintptr_t address) {
    uint64_t **chunk = &shadow_chunks[(address >> SHADOW_CHUNK_SHIFT) % SHADOW_CHUNKS];
    if (UNLIKELY(!*chunk) && !(*chunk = region_take(&pool, 2 * (size_t)CHUNK_BYTES, PAGE_BYTES)))
        process_refuse("there is no address space left for shadow memory\n"
                       "  raise the limit of `ulimit -v`, or fuzz a smaller test");
    return shadow_cells(address);
}

// The access in progress, with what its checks need at hand.
struct visit {
    const struct access *access;
    const struct segment *segment;
    uint64_t cell; // With no byte left out.
    uintptr_t word;
    uint32_t bytes;
};

// Checks an earlier access to some of the same bytes. Returns true if the new one makes it
// redundant: whatever races with the old one must also race with the new.
static inline __attribute__((always_inline)) bool compare(const struct visit *visit,
                                                          uint64_t cell) {
    const struct access *access = visit->access;
    if (UNLIKELY(segment_of(cell) == SEGMENT_FREED)) {
        heap_report_use(access);
        return true;
    }
    const struct segment *old = &segments[segment_of(cell)];
    const struct segment *new = visit->segment;
    bool was_write = !(cell & CELL_READ);
    if (old->thread != new->thread) {
        struct clock_entry known = vector_clock_get(&access->thread->history.clock, old->thread);
        if (known.forced < old->clock && (was_write || access->is_write)) {
            struct access earlier = {
                .thread = threads_all.items[old->thread],
                .address = visit->word + (unsigned)__builtin_ctz(bytes_of(cell) & visit->bytes),
                .size = (size_t)__builtin_popcount(bytes_of(cell) & visit->bytes),
                .position = position_of(cell),
                .is_write = was_write,
                .is_atomic = old->is_atomic};
            race_consider(&earlier, old, access, new);
        }
        if (known.happened < old->clock)
            return false;
    }
    return (access->is_write || !was_write) && (old->is_atomic || !new->is_atomic) &&
           (!new->lockset || new->lockset == old->lockset);
}

static inline __attribute__((always_inline)) void compare_all(const struct visit *visit,
                                                              uint64_t *cells, unsigned count) {
    for (uint64_t *cell = cells; cell < cells + count; cell++) {
        if (is_empty(*cell) || !(bytes_of(*cell) & visit->bytes) || !compare(visit, *cell))
            continue;
        *cell |= visit->bytes;
        if (!bytes_of(*cell))
            *cell = 0;
    }
}

static struct spill_set *spill_set_of(uintptr_t word) {
    return &spill_sets[((word >> 3) + (word >> 20) * 61) % SPILL_SETS];
}

static void spill(uintptr_t word, uint64_t cell, bool has_set) {
    struct spill_set *set = spill_set_of(word);
    if (!has_set)
        *set = (struct spill_set){.word = word};
    uint64_t *oldest = set->cells;
    for (uint64_t *each = set->cells; each < set->cells + SPILL_CELLS && !is_empty(*oldest); each++)
        if (segment_of(*each) < segment_of(*oldest))
            oldest = each;
    *oldest = cell;
}

// Returns true if a cell had to be spilled.
static bool store(const struct visit *visit, uint64_t *cells, bool has_set) {
    uint64_t fresh = visit->cell | (~visit->bytes & ALL_BYTES);
    for (unsigned i = 0; i < 2; i++) {
        if ((cells[i] ^ fresh) <= ALL_BYTES) {
            cells[i] &= fresh;
            return false;
        }
    }
    if (is_empty(cells[0]) || is_empty(cells[1])) {
        cells[!is_empty(cells[0])] = fresh;
        return false;
    }
    // Byte arrays would spill all the time, so their sites share a cell. That may misplace one
    // side of a candidate, but never a proof: see race.h.
    for (unsigned i = 0; i < 2 && visit->access->size < 4 && !plan_has(PLAN_TRACK_CALLS); i++) {
        if ((uint32_t)(cells[i] ^ fresh) <= ALL_BYTES) {
            cells[i] &= fresh | ~(uint64_t)ALL_BYTES;
            return false;
        }
    }
    // The older cell goes, but a write outlasts another segment's read.
    unsigned victim = segment_of(cells[1]) < segment_of(cells[0]);
    if (!(cells[victim] & CELL_READ) && (cells[!victim] & CELL_READ) &&
        segment_of(cells[!victim]) != segment_of(fresh))
        victim = !victim;
    spill(visit->word, cells[victim], has_set);
    cells[victim] = fresh;
    return true;
}

// Returns whether the word has a spill set. Leaves CELL_SPILLED clear.
static inline __attribute__((always_inline)) bool check_word(const struct visit *visit,
                                                             uint64_t *cells) {
    bool has_set = (cells[0] & CELL_SPILLED) && spill_set_of(visit->word)->word == visit->word;
    cells[0] &= ~(uint64_t)CELL_SPILLED;
    compare_all(visit, cells, 2);
    if (has_set)
        compare_all(visit, spill_set_of(visit->word)->cells, SPILL_CELLS);
    return has_set;
}

static void visit_word(const struct visit *visit, uint64_t *cells) {
    if (!(cells[0] | cells[1])) {
        // What a lone thread does precedes every later thread, so it may claim the whole word.
        bool claims_word = thread_is_alone() && !visit->access->is_atomic;
        cells[0] = claims_word ? visit->cell & ~(uint64_t)CELL_READ
                               : visit->cell | (~visit->bytes & ALL_BYTES);
        return;
    }
    bool has_set = check_word(visit, cells);
    if (store(visit, cells, has_set) || has_set)
        cells[0] |= CELL_SPILLED;
}

static inline __attribute__((always_inline)) struct visit begin_visit(const struct access *access) {
    struct thread *self = access->thread;
    uint32_t segment = access->is_atomic ? self->history.atomic_segment : self->history.segment;
    if (segment == SEGMENT_NONE || __conzz_thread.segment == SEGMENT_LIMIT)
        segment = segment_open(self, access->is_atomic);
    if (UNLIKELY(segment == SEGMENT_NONE)) {
        memory_clear((void *)pool.base, pool.used);
        segments_restart();
        watch_renew();
        segment = segment_open(self, access->is_atomic);
    }
    return (struct visit){.access = access,
                          .segment = &segments[segment],
                          .cell = (uint64_t)access->position << 32 | segment << CELL_SEGMENT_SHIFT |
                                  (access->is_write ? 0 : CELL_READ)};
}

static uint32_t bytes_in_word(uintptr_t word, uintptr_t start, uintptr_t end) {
    uint32_t bytes = ALL_BYTES;
    if (start > word)
        bytes &= (uint32_t)ALL_BYTES << (start - word);
    if (end - word < 8)
        bytes &= (uint32_t)ALL_BYTES >> (8 - (end - word));
    return bytes;
}

// Neighbouring words often have the same history, and then a whole-word visit has the same outcome.
struct last_visit {
    uint64_t before[2], after[2];
};

static void visit_whole_word(const struct visit *visit, uint64_t *cells, struct last_visit *last) {
    if (cells[0] == last->before[0] && cells[1] == last->before[1]) {
        memcpy(cells, last->after, sizeof last->after);
        return;
    }
    struct last_visit this = {{cells[0], cells[1]}, {0}};
    visit_word(visit, cells);
    memcpy(this.after, cells, sizeof this.after);
    if (!((this.before[0] | this.after[0]) & CELL_SPILLED))
        *last = this;
}

void shadow_access(const struct access *access) {
    shadow_access_count++;
    uintptr_t end = access->address + access->size;
    if (UNLIKELY(access->size > LONGEST_ACCESS || end < access->address))
        return;
    // Watched bytes stay off the fast path, so that each site that touches them is seen.
    bool is_watched = watch_check(access);
    struct visit visit = begin_visit(access);
    if (UNLIKELY(plan_has(PLAN_LIST_SHARED)))
        shared_list_add(access, visit.segment);
    struct last_visit last = {{CELL_SPILLED}, {0}}; // No word is like this.
    uint64_t *cells = NULL;
    for (visit.word = access->address & ~(uintptr_t)7; visit.word < end; visit.word += 8) {
        cells = cells && visit.word % CHUNK_BYTES ? cells + 2 : cells_for(visit.word);
        visit.bytes = bytes_in_word(visit.word, access->address, end);
        if (shadow_has(cells, visit.bytes, access->is_write))
            continue;
        if (visit.bytes == ALL_BYTES && access->size > 8)
            visit_whole_word(&visit, cells, &last);
        else
            visit_word(&visit, cells);
    }
    if (UNLIKELY(is_watched))
        segment_close(access->thread);
}

void shadow_free(const struct access *block) {
    size_t marked = block->size < LONGEST_MARKED_FREE ? block->size : LONGEST_MARKED_FREE;
    struct visit visit = begin_visit(block);
    visit.bytes = ALL_BYTES;
    uint64_t *cells = NULL;
    for (visit.word = block->address; visit.word < block->address + marked; visit.word += 8) {
        cells = cells && visit.word % CHUNK_BYTES ? cells + 2 : cells_for(visit.word);
        if (threads_all.count > 1 && (cells[0] | cells[1]))
            check_word(&visit, cells);
        cells[0] = SEGMENT_FREED << CELL_SEGMENT_SHIFT;
        cells[1] = 0;
    }
    shadow_reset(block->address + marked, block->size - marked);
}

void shadow_reset(uintptr_t address, size_t size) {
    if (!plan_has(PLAN_CHECK) || !size)
        return;
    uintptr_t end = (address + size + 7) & ~(uintptr_t)7;
    for (address &= ~(uintptr_t)7; address < end;) {
        uintptr_t chunk_end = (address | (CHUNK_BYTES - 1)) + 1;
        uintptr_t stop = chunk_end && chunk_end < end ? chunk_end : end;
        uint64_t *cells = shadow_cells(address);
        if (cells)
            memory_clear(cells, (stop - address) * 2);
        address = stop;
    }
}
