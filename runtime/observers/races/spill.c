#include "runtime/observers/races/spill.h"

#include <assert.h>

#include "runtime/log/limit.h"
#include "runtime/memory/arena.h"
#include "runtime/observers/races/lockset.h"
#include "runtime/observers/races/scan.h"
#include "runtime/observers/races/segment.h"
#include "runtime/observers/races/shadow_map.h"

enum {
    MOST_BYTES = 16 << 20, // Of sets, and as much again of crowds.
    MEMORY_DIVISOR = 32,   // Of the limit on memory, at most.
    BATCH_SETS = 64,
    FIRST_CROWD_CELLS = 16,
    MOST_CROWD_CELLS = 512,
    MANY_THREADS = (1 << 24) - 1,
};

enum sort { PLAIN_READ = 1, PLAIN_WRITE = 2, ATOMIC_READ = 4, ATOMIC_WRITE = 8 };

// A hash table by kin, so that a thread's later access takes the place of its earlier one. Emptied
// cells may hide a match, which costs only room.
struct crowd {
    uint64_t *cells;
    uint32_t count, capacity;
    // The locks of `first` that every cell's thread held exclusively, a bit for each.
    const struct lockset *first;
    uint64_t guards;
};

struct batch {
    struct spill_set sets[BATCH_SETS];
    struct crowd crowds[BATCH_SETS];
};

static struct {
    struct batch **batches;
    unsigned batch_count, batch_capacity;
    uint32_t last_set;
    size_t crowd_bytes;
} pool;

static size_t budget_bytes(void) {
    uint64_t share = (this_run.memory_limit - 1) / MEMORY_DIVISOR;
    return share < MOST_BYTES ? share : MOST_BYTES;
}

static struct spill_set *set_numbered(uint32_t set) {
    return &pool.batches[(set - 1) / BATCH_SETS]->sets[(set - 1) % BATCH_SETS];
}

static struct crowd *crowd_of(const struct spill *spill) {
    return &pool.batches[(spill->set - 1) / BATCH_SETS]->crowds[(spill->set - 1) % BATCH_SETS];
}

static unsigned sort_of(uint64_t cell) {
    if (segments.items[cell_segment(cell)].is_atomic)
        return cell & CELL_READ ? ATOMIC_READ : ATOMIC_WRITE;
    return cell & CELL_READ ? PLAIN_READ : PLAIN_WRITE;
}

static unsigned sorts_racing_with(const struct access *access) {
    unsigned plain = access->is_write ? PLAIN_READ | PLAIN_WRITE : PLAIN_WRITE;
    return access->is_atomic ? plain : plain | plain << 2;
}

static void lose(struct spill *spill, uint64_t cell) {
    if (cell_is_empty(cell))
        return;
    uint32_t task = segments.items[cell_segment(cell)].task;
    bool is_one = task < MANY_THREADS && (!spill->lost_sorts || spill->lost_thread == task);
    spill->lost_thread = is_one ? task & MANY_THREADS : MANY_THREADS;
    spill->lost_sorts |= sort_of(cell) & 15;
}

static void free_cells(struct crowd crowd) {
    pool.crowd_bytes -= crowd.capacity * sizeof *crowd.cells;
    arena_recycle(crowd.cells, crowd.capacity * sizeof *crowd.cells);
}

static void end_crowd(struct spill *spill) {
    if (!spill->crowd_sorts)
        return;
    free_cells(*crowd_of(spill));
    *crowd_of(spill) = (struct crowd){0};
    spill->crowd_sorts = 0;
}

// The cell that stands for the same as `cell`, or else an empty one.
static uint64_t *probe(const struct crowd *crowd, uint64_t cell) {
    uint32_t kin = segments.kins[cell_segment(cell)];
    for (uint32_t at = kin;; at++) {
        uint64_t *slot = &crowd->cells[at & (crowd->capacity - 1)];
        if (cell_is_empty(*slot) || (segments.kins[cell_segment(*slot)] == kin &&
                                     !((*slot ^ cell) & (CELL_READ | CELL_BYTES))))
            return slot;
    }
}

static void place(struct crowd *crowd, uint64_t *slot, uint64_t cell) {
    crowd->count += cell_is_empty(*slot);
    if (cell_segment(cell) >= cell_segment(*slot))
        *slot = cell;
}

static bool grow(struct crowd *crowd) {
    struct crowd old = *crowd;
    uint32_t capacity = old.capacity ? 2 * old.capacity : FIRST_CROWD_CELLS;
    size_t bytes = capacity * sizeof *old.cells;
    if (capacity > MOST_CROWD_CELLS || pool.crowd_bytes + bytes > budget_bytes())
        return false;
    pool.crowd_bytes += bytes;
    *crowd = (struct crowd){arena_allocate(bytes), 0, capacity, old.first, old.guards};
    for (uint32_t i = 0; i < old.capacity; i++)
        if (!cell_is_empty(old.cells[i]))
            place(crowd, probe(crowd, old.cells[i]), old.cells[i]);
    free_cells(old);
    return true;
}

static bool holds_exclusively(const struct held_lock *locks, unsigned count, const void *lock) {
    for (unsigned i = 0; i < count; i++)
        if (locks[i].lock == lock && !locks[i].is_shared)
            return true;
    return false;
}

// Those of the crowd's guards that are among `locks`.
static uint64_t guards_among(const struct crowd *crowd, const struct held_lock *locks,
                             unsigned count) {
    uint64_t found = 0;
    for (uint64_t left = crowd->guards; left; left &= left - 1)
        if (holds_exclusively(locks, count, crowd->first->locks[__builtin_ctzl(left)].lock))
            found |= left & -left;
    return found;
}

static void narrow_guards(struct crowd *crowd, const struct lockset *lockset) {
    static_assert(LOCKSET_MOST_LISTED < 64, "a guard is a bit");
    if (!crowd->capacity && lockset) {
        crowd->first = lockset;
        crowd->guards = (1ULL << lockset->count) - 1;
    }
    crowd->guards = lockset ? guards_among(crowd, lockset->locks, lockset->count) : 0;
}

static OUT_OF_LINE bool is_guarded(const struct crowd *crowd, const struct task *task) {
    return guards_among(crowd, task->locks,
                        (unsigned)at_most(task->lock_count, LOCKSET_MOST_LISTED));
}

static OUT_OF_LINE void add_to_crowd(struct spill *spill, uint64_t cell) {
    struct crowd *crowd = crowd_of(spill);
    narrow_guards(crowd, segments.items[cell_segment(cell)].lockset);
    uint64_t *slot = crowd->capacity ? probe(crowd, cell) : NULL;
    if (!slot || (cell_is_empty(*slot) && crowd->count >= crowd->capacity / 4 * 3)) {
        if (!grow(crowd)) {
            lose(spill, cell);
            return;
        }
        slot = probe(crowd, cell);
    }
    place(crowd, slot, cell);
    spill->crowd_sorts |= sort_of(cell) & 15;
}

// Once the budget is spent, the word that has had its set longest gives it up.
static OUT_OF_LINE uint32_t take_set(void) {
    if (pool.last_set == pool.batch_count * BATCH_SETS) {
        if (pool.batch_count && pool.batch_count * sizeof pool.batches[0]->sets >= budget_bytes()) {
            pool.last_set = 0;
        } else {
            pool.batches = arena_grow(pool.batches, sizeof(void *), &pool.batch_capacity,
                                      pool.batch_count + 1);
            // A set is then one cache line.
            char *room = arena_keep(sizeof **pool.batches + sizeof(struct spill_set));
            pool.batches[pool.batch_count++] =
                (void *)(room + -(uintptr_t)room % sizeof(struct spill_set));
        }
    }
    const struct spill_set *set = set_numbered(++pool.last_set);
    if (!set->word)
        return pool.last_set;
    struct spill *robbed = spill_of(set->word);
    const struct word_cells *word = shadow_map_find(set->word);
    bool is_in_use = word && (word->cells[0] & CELL_SPILLED);
    struct spill_cells crowd = spill_crowd(robbed);
    for (size_t i = 0; is_in_use && i < SPILL_CELLS + crowd.count; i++)
        lose(robbed, i < SPILL_CELLS ? set->cells[i] : crowd.cells[i - SPILL_CELLS]);
    end_crowd(robbed);
    robbed->set = 0;
    return pool.last_set;
}

struct spill *spill_of(uintptr_t word) {
    struct shadow_leaf *leaf = shadow_map_probe(shadow_index, word)->leaf;
    struct spill **page = &leaf->spills[word / PAGE_BYTES % SHADOW_LEAF_PAGES];
    if (UNLIKELY(!*page))
        *page = arena_keep(PAGE_BYTES / WORD_BYTES * sizeof **page);
    return *page + word % PAGE_BYTES / WORD_BYTES;
}

struct spill_set *spill_set_of(const struct spill *spill) {
    return spill->set ? set_numbered(spill->set) : NULL;
}

struct spill_cells spill_crowd(const struct spill *spill) {
    if (!spill->crowd_sorts)
        return (struct spill_cells){0};
    return (struct spill_cells){crowd_of(spill)->cells, crowd_of(spill)->capacity};
}

struct spill *spill_begin(uintptr_t word) {
    struct spill *spill = spill_of(word);
    end_crowd(spill);
    spill->lost_sorts = 0;
    if (spill->set)
        *set_numbered(spill->set) = (struct spill_set){.word = word};
    return spill;
}

void spill_add(struct spill *spill, uintptr_t word, uint64_t cell) {
    if (!spill->set) {
        spill->set = take_set();
        *set_numbered(spill->set) = (struct spill_set){.cells = {cell}, .word = word};
        return;
    }
    struct spill_set *set = set_numbered(spill->set);
    uint64_t *oldest = &set->cells[scan_oldest(set)];
    if (!cell_is_empty(*oldest))
        add_to_crowd(spill, *oldest);
    *oldest = cell;
}

bool spill_concerns(struct spill *spill, const struct access *access) {
    if (LIKELY(!spill->crowd_sorts && !spill->lost_sorts))
        return false;
    if (task_is_alone()) { // All that came before is ordered with all that follows.
        end_crowd(spill);
        spill->lost_sorts = 0;
    }
    unsigned racing = sorts_racing_with(access);
    if ((spill->lost_sorts & racing) && spill->lost_thread != access->task->lane)
        limit_reached_in_run(LIMIT_HISTORY);
    return (spill->crowd_sorts & racing) && !is_guarded(crowd_of(spill), access->task);
}

void spill_recount(struct spill *spill) {
    struct crowd *crowd = crowd_of(spill);
    unsigned sorts = 0;
    crowd->count = 0;
    for (uint32_t i = 0; i < crowd->capacity; i++) {
        if (!cell_is_empty(crowd->cells[i])) {
            sorts |= sort_of(crowd->cells[i]);
            crowd->count++;
        }
    }
    if (sorts)
        spill->crowd_sorts = sorts & 15;
    else
        end_crowd(spill);
}
