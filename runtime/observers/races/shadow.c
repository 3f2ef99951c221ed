#include "runtime/observers/races/shadow.h"
#include "runtime/observers/races/excuses.h"

#include "runtime/core/events.h"
#include "runtime/heap/heap.h"
#include "runtime/log/limit.h"
#include "runtime/observers/bugs/heap_errors.h"
#include "runtime/observers/races/clock_times.h"
#include "runtime/observers/races/collect.h"
#include "runtime/observers/races/crossings.h"
#include "runtime/observers/races/history.h"
#include "runtime/observers/races/lockset.h"
#include "runtime/observers/races/race.h"
#include "runtime/observers/races/recent.h"
#include "runtime/observers/races/released.h"
#include "runtime/observers/races/scan.h"
#include "runtime/observers/races/segment.h"
#include "runtime/observers/races/shadow_map.h"
#include "runtime/observers/races/shared_list.h"
#include "runtime/observers/races/spill.h"
#include "runtime/observers/races/vector_clock.h"
#include "runtime/observers/races/watch.h"

enum {
    WIDE_BYTES = 4,
    // See may_share_cell().
    MOST_NARROW_SPILLS = 1 << 14,
    // See outlasts().
    MOST_OUTLASTINGS = 1 << 10,
};

#define LONGEST_ACCESS ((size_t)1 << 30) // A longer one is about to crash.

uint64_t shadow_access_count, shadow_alarm_count;

static const struct word_cells freed_word = {{SEGMENT_FREED << CELL_SEGMENT_SHIFT}};

static struct {
    uint32_t spills[WIDE_BYTES]; // By the size of the access.
    bool may_misplace; // Sites share a cell, and LIMIT_SMALL_ACCESSES has not been counted yet.
} narrow;

void shadow_init(void) { scan_init(); }

// The access in progress, with what its checks need at hand.
struct visit {
    const struct access *access;
    uint64_t cell; // With no byte left out.
    uintptr_t word;
    uint32_t bytes;
    uint32_t kin; // Of its segment.
};

// Counts the limit if accesses of the two segments make a candidate.
static OUT_OF_LINE void count_misplacing(const struct segment *old, const struct segment *new) {
    if ((old->is_atomic && new->is_atomic) || locksets_exclude(old->lockset, new->lockset))
        return;
    limit_reached_in_run(LIMIT_SMALL_ACCESSES);
    narrow.may_misplace = false;
}

// Another schedule may turn two sections of one lock around, and then the earlier races with what
// waits only for the later. Keeping both costs a spill, so a long run stops doing it.
static bool outlasts(const struct visit *visit, uint64_t cell) {
    static unsigned count;
    if (count == MOST_OUTLASTINGS || cell_position(cell) == visit->access->position)
        return false;
    count++;
    return true;
}

static bool compare_segments(const struct visit *visit, uint64_t cell) {
    const struct access *access = visit->access;
    if (UNLIKELY(cell_segment(cell) == SEGMENT_FREED)) {
        heap_errors_report_use(access);
        return true;
    }
    const struct segment *old = &segments.items[cell_segment(cell)];
    const struct segment *new = &segments.items[cell_segment(visit->cell)];
    bool was_write = !(cell & CELL_READ);
    if (old->task != new->task) {
        const struct vector_clock *known = &task_history(access->task)->clock;
        if ((was_write || access->is_write) && clock_time(&known->forced, old->task) < old->clock) {
            uint32_t common = cell_bytes(cell) & visit->bytes;
            struct access earlier = {.task = tasks.all.items[old->task]->player,
                                     .address = visit->word + (unsigned)__builtin_ctz(common),
                                     .size = (size_t)__builtin_popcount(common),
                                     .position = cell_position(cell),
                                     .is_write = was_write,
                                     .is_atomic = old->is_atomic};
            race_consider(&earlier, old, access, new);
            if (UNLIKELY(narrow.may_misplace))
                count_misplacing(old, new);
        }
        if (clock_time(&known->happened, old->task) < old->clock ||
            (new->lockset &&clock_time(&known->forced, old->task) <
             old->clock &&outlasts(visit, cell)))
            return false;
    }
    return (access->is_write || !was_write) && (old->is_atomic || !new->is_atomic) &&
           (!new->lockset || new->lockset == old->lockset);
}

ALWAYS_INLINE uint64_t without_bytes(uint64_t cell, uint32_t bytes) {
    return cell_bytes(cell | bytes) ? cell | bytes : 0;
}

// Checks an earlier access to some of the same bytes. Returns it without those bytes if the new one
// makes it redundant there: whatever races with the old one must also race with the new.
ALWAYS_INLINE uint64_t compare(const struct visit *visit, uint64_t cell) {
    bool is_redundant = segments.kins[cell_segment(cell)] == visit->kin
                            ? (cell | ~visit->cell) & CELL_READ
                            : compare_segments(visit, cell);
    return is_redundant ? without_bytes(cell, visit->bytes) : cell;
}

// Puts `fresh` in a cell of its own site and segment, or in an empty one, if there is one.
ALWAYS_INLINE bool store_in_place(uint64_t *cells, uint64_t fresh) {
    for (unsigned i = 0; i < 2; i++) {
        if ((cells[i] ^ fresh) <= CELL_BYTES) {
            cells[i] &= fresh;
            return true;
        }
    }
    if (!cell_is_empty(cells[0]) && !cell_is_empty(cells[1]))
        return false;
    cells[!cell_is_empty(cells[0])] = fresh;
    return true;
}

// Arrays of bytes or shorts would spill all the time, so their sites come to share a cell. That may
// misplace one side of a candidate, but never a proof: see race.h. The small fields of a struct
// spill seldom, so the first spills of each size are worth their cost.
ALWAYS_INLINE bool may_share_cell(const struct access *access) {
    if (access->size >= WIDE_BYTES || plan_has(PLAN_TRACK_CALLS))
        return false;
    if (narrow.spills[access->size] > MOST_NARROW_SPILLS || task_is_alone())
        return true;
    bool is_first_shared = narrow.spills[access->size]++ == MOST_NARROW_SPILLS;
    narrow.may_misplace |= is_first_shared;
    return is_first_shared;
}

// Returns true if a cell had to be spilled.
ALWAYS_INLINE bool store(const struct visit *visit, uint64_t *cells, struct spill *spill) {
    uint64_t fresh = visit->cell | (~visit->bytes & CELL_BYTES);
    if (store_in_place(cells, fresh))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        if ((uint32_t)(cells[i] ^ fresh) <= CELL_BYTES && may_share_cell(visit->access)) {
            cells[i] &= fresh | ~(uint64_t)CELL_BYTES;
            return false;
        }
    }
    // The older cell goes, but a write outlasts another segment's read.
    unsigned victim = cell_segment(cells[1]) < cell_segment(cells[0]);
    if (!(cells[victim] & CELL_READ) && (cells[!victim] & CELL_READ) &&
        cell_segment(cells[!victim]) != cell_segment(fresh))
        victim = !victim;
    uint64_t leaving = cells[victim];
    cells[victim] = fresh;
    if (task_is_alone()) // Nothing later can race with it.
        return false;
    spill_add(spill ? spill : spill_begin(visit->word), visit->word, leaving);
    return true;
}

static OUT_OF_LINE void check_crowd(const struct visit *visit, struct spill *spill) {
    struct spill_cells crowd = spill_crowd(spill);
    for (uint64_t *cell = crowd.cells; cell < crowd.cells + crowd.count; cell++)
        if (cell_touches(*cell, visit->bytes))
            *cell = compare(visit, *cell);
    spill_recount(spill);
}

// Returns the word's spill, if it has one. Leaves CELL_SPILLED clear.
ALWAYS_INLINE struct spill *check_word(const struct visit *visit, uint64_t *cells) {
    struct spill *spill = cells[0] & CELL_SPILLED ? spill_of(visit->word) : NULL;
    cells[0] &= ~(uint64_t)CELL_SPILLED;
    if (cell_touches(cells[0], visit->bytes))
        cells[0] = compare(visit, cells[0]);
    if (cell_touches(cells[1], visit->bytes))
        cells[1] = compare(visit, cells[1]);
    if (!spill)
        return NULL;
    struct spill_set *set = spill_set_of(spill);
    for (unsigned left = set ? scan_touching(set, visit->bytes) : 0; left; left &= left - 1)
        set->cells[__builtin_ctz(left)] = compare(visit, set->cells[__builtin_ctz(left)]);
    if (spill_concerns(spill, visit->access))
        check_crowd(visit, spill);
    return spill;
}

ALWAYS_INLINE void visit_word(const struct visit *visit, struct word_cells *word) {
    uint64_t *cells = word->cells;
    // What a lone thread does precedes every later thread, so it may claim the whole word.
    if (task_is_alone() && !(cells[0] | cells[1]) && !visit->access->is_atomic) {
        cells[0] = visit->cell & ~(uint64_t)CELL_READ;
        return;
    }
    struct spill *spill = check_word(visit, cells);
    if (store(visit, cells, spill) || spill)
        cells[0] |= CELL_SPILLED;
}

static OUT_OF_LINE uint32_t open_segment(const struct access *access) {
    uint32_t segment = segment_open(access->task, access->is_atomic);
    if (segment != SEGMENT_NONE)
        return segment;
    collect_segments();
    return segment_open(access->task, access->is_atomic);
}

ALWAYS_INLINE struct visit visit_in(uint32_t segment, const struct access *access) {
    return (struct visit){.access = access,
                          .cell = (uint64_t)access->position << 32 | segment << CELL_SEGMENT_SHIFT |
                                  (access->is_write ? 0 : CELL_READ),
                          .kin = segments.kins[segment]};
}

ALWAYS_INLINE struct visit begin_visit(const struct access *access) {
    const struct task_history *history = task_history(access->task);
    uint32_t segment = access->is_atomic ? history->atomic_segment : history->segment;
    return visit_in(segment == SEGMENT_NONE ? open_segment(access) : segment, access);
}

static uint32_t bytes_in_word(uintptr_t word, uintptr_t start, uintptr_t end) {
    uint32_t bytes = CELL_BYTES;
    if (start > word)
        bytes &= (uint32_t)CELL_BYTES << (start - word);
    if (end - word < WORD_BYTES)
        bytes &= (uint32_t)CELL_BYTES >> (WORD_BYTES - (end - word));
    return bytes;
}

bool shadow_has(uint32_t segment, uintptr_t address, size_t size, bool is_write) {
    const struct word_cells *word = shadow_map_find(address);
    if (!word || size > PAGE_BYTES - address % PAGE_BYTES)
        return false;
    uint32_t bytes = (uint8_t)(CELL_BYTES << address % WORD_BYTES);
    for (size += address % WORD_BYTES; size > WORD_BYTES; size -= WORD_BYTES, bytes = CELL_BYTES)
        if (!word_has(word++, segment, bytes, is_write))
            return false;
    return word_has(word, segment, bytes & ((1U << size) - 1), is_write);
}

// Neighbouring words often have the same history, and then a whole-word visit has the same outcome.
// Visits `word`, and gives that outcome to those like it that follow in its page and before `end`.
// Returns how many words that was.
ALWAYS_INLINE size_t visit_words(const struct visit *visit, struct word_cells *word, uintptr_t end,
                                 bool is_free) {
    struct word_cells before = *word;
    if (is_free) {
        if (tasks.all.count > 1)
            check_word(visit, word->cells);
        *word = freed_word;
    } else if (!word_has(word, segment_of(visit->access->task), visit->bytes,
                         visit->access->is_write)) {
        visit_word(visit, word);
    }
    size_t left = PAGE_BYTES - visit->word % PAGE_BYTES;
    left = (left < end - visit->word ? left : end - visit->word) / WORD_BYTES;
    if (left < 2 || visit->bytes != CELL_BYTES || word[1].cells[0] != before.cells[0] ||
        ((before.cells[0] | word->cells[0]) & CELL_SPILLED))
        return 1;
    struct word_cells after = *word;
    return 1 + scan_replace(word + 1, left - 1, &before, &after);
}

// The pages inside a large freed block get their marks only when they are used.
static OUT_OF_LINE struct word_cells *make_cells(uintptr_t address) {
    struct word_cells *word = shadow_map_make(address);
    uintptr_t page = address & ~(PAGE_BYTES - 1);
    if (heap_is_past_poison(page) && heap_is_past_poison(page + PAGE_BYTES - 1))
        scan_replace(word - address % PAGE_BYTES / WORD_BYTES, PAGE_BYTES / WORD_BYTES,
                     &(struct word_cells){0}, &freed_word);
    return word;
}

ALWAYS_INLINE struct word_cells *cells_of(uintptr_t address) {
    struct word_cells *word = shadow_map_find(address);
    return LIKELY(word) ? word : make_cells(address);
}

ALWAYS_INLINE void visit_range(struct visit *visit, uintptr_t start, uintptr_t end, bool is_free) {
    struct word_cells *word = NULL;
    for (visit->word = start - start % WORD_BYTES; visit->word < end;) {
        if (!word || visit->word % PAGE_BYTES == 0)
            word = cells_of(visit->word);
        visit->bytes = is_free ? CELL_BYTES : bytes_in_word(visit->word, start, end);
        size_t done = visit_words(visit, word, end, is_free);
        word += done;
        visit->word += done * WORD_BYTES;
    }
}

ALWAYS_INLINE void count_access(void) {
    if (UNLIKELY(++shadow_access_count == shadow_alarm_count))
        event_access_alarm();
}

static OUT_OF_LINE void count_pages(size_t pages) {
    enum { ACCESSES_PER_PAGE = 32 }; // What its cells cost, in vectors.
    uint64_t before = shadow_access_count;
    shadow_access_count += pages * ACCESSES_PER_PAGE;
    if (before < shadow_alarm_count && shadow_access_count >= shadow_alarm_count)
        event_access_alarm();
}

void shadow_access(const struct access *access) {
    if (UNLIKELY(excuses_ignored_count) && excuses_is_ignored(access->task))
        return;
    count_access();
    uintptr_t end = access->address + access->size;
    if (UNLIKELY(access->size > LONGEST_ACCESS || end < access->address || end > -PAGE_BYTES)) {
        if (access->size > LONGEST_ACCESS && !task_is_alone())
            limit_reached_in_run(LIMIT_LONG_ACCESS);
        return;
    }
    if (UNLIKELY(access->size >= PAGE_BYTES))
        count_pages(access->size / PAGE_BYTES);
    // Watched bytes stay off the fast path, so that each site that touches them is seen.
    bool is_watched = watch_check(access);
    struct visit visit = begin_visit(access);
    if (UNLIKELY(plan_has(PLAN_LIST_SHARED)))
        shared_list_add(access, &segments.items[cell_segment(visit.cell)]);
    if (UNLIKELY(crossings_are_possible()))
        crossings_check(access, &segments.items[cell_segment(visit.cell)]);
    visit_range(&visit, access->address, end, false);
    if (UNLIKELY(is_watched))
        segment_close(access->task);
}

void shadow_access_word(const struct access *access, struct word_cells *word) {
    uint32_t segment = task_history(access->task)->segment;
    if (UNLIKELY(segment == SEGMENT_NONE || watch_may_cover(access->address) ||
                 plan_has(PLAN_LIST_SHARED) || excuses_ignored_count || crossings_are_possible())) {
        shadow_access(access);
        return;
    }
    count_access();
    struct visit visit = visit_in(segment, access);
    visit.word = access->address - access->address % WORD_BYTES;
    visit.bytes = word_bytes(access->address, access->size);
    visit_word(&visit, word);
}

static OUT_OF_LINE void visit_freed(struct visit *visit, uintptr_t start, uintptr_t end) {
    visit_range(visit, start, end, true);
}

// Whole pages after the first lose their cells, so the cost goes by what was touched.
void shadow_free(const struct access *block) {
    struct visit visit = begin_visit(block);
    uintptr_t end = block->address + block->size, pages_end = end & ~(PAGE_BYTES - 1);
    uintptr_t pages = (block->address + 2 * PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
    recent_forget();
    released_free(block->address, block->size);
    if (LIKELY(pages >= pages_end)) {
        visit_range(&visit, block->address, end, true);
        return;
    }
    visit_freed(&visit, block->address, pages);
    for (uintptr_t page = pages; (page = shadow_map_next_page(page, pages_end)) < pages_end;
         page += PAGE_BYTES) {
        count_pages(1);
        if (tasks.all.count > 1)
            visit_freed(&visit, page, page + PAGE_BYTES);
        shadow_map_clear(page, page + PAGE_BYTES);
    }
    visit_freed(&visit, pages_end, end);
}

void shadow_end(uintptr_t start, size_t size) {
    recent_forget();
    for (uintptr_t page = start; (page = shadow_map_next_page(page, start + size)) < start + size;
         page += PAGE_BYTES) {
        struct word_cells *words = shadow_map_find(page);
        for (size_t i = 0; i < PAGE_BYTES / WORD_BYTES; i++)
            words[i] = freed_word;
    }
}

void shadow_reset(uintptr_t address, size_t size) {
    if (!plan_has(PLAN_CHECK))
        return;
    recent_forget();
    if (size)
        shadow_map_clear(address - address % WORD_BYTES,
                         (address + size + WORD_BYTES - 1) & ~(uintptr_t)(WORD_BYTES - 1));
}
