#include "runtime/observers/races/collect.h"

#include "runtime/log/limit.h"
#include "runtime/memory/arena.h"
#include "runtime/observers/races/segment.h"
#include "runtime/observers/races/shadow_cell.h"
#include "runtime/observers/races/shadow_map.h"
#include "runtime/observers/races/spill.h"

enum {
    MOST_KEPT = SEGMENT_LIMIT / 4 * 3,
    SEGMENTS_PER_PAGE = 256, // Making these costs far more than the scans of a page of cells.
};

static struct {
    // By a segment's old number: first whether it is kept, and then its new number.
    uint32_t *numbers;
    size_t page_count;
} collection;

static void mark(struct spill_cells some) {
    for (size_t i = 0; i < some.count; i++)
        collection.numbers[cell_segment(some.cells[i])] = 1;
}

static void renumber(struct spill_cells some) {
    for (uint64_t *cell = some.cells; cell < some.cells + some.count; cell++) {
        uint32_t old = cell_segment(*cell);
        if (old != collection.numbers[old])
            *cell = collection.numbers[old]
                        ? *cell ^ (old ^ collection.numbers[old]) << CELL_SEGMENT_SHIFT
                        : *cell & CELL_SPILLED;
    }
}

ALWAYS_INLINE void visit_page(uintptr_t page, struct word_cells *words,
                              void (*visit)(struct spill_cells)) {
    for (size_t i = 0; i < PAGE_BYTES / WORD_BYTES; i++) {
        visit((struct spill_cells){words[i].cells, 2});
        const struct spill *spill =
            words[i].cells[0] & CELL_SPILLED ? spill_of(page + i * WORD_BYTES) : NULL;
        if (spill && spill->set) {
            visit((struct spill_cells){spill_set_of(spill)->cells, SPILL_CELLS});
            visit(spill_crowd(spill));
        }
    }
}

static void mark_page(uintptr_t page, struct word_cells *words) {
    collection.page_count++;
    visit_page(page, words, mark);
}

static void renumber_page(uintptr_t page, struct word_cells *words) {
    visit_page(page, words, renumber);
}

// Keeps a quarter of all numbers for the newest segments, and another in equal shares for the
// threads, so that a busy one does not push out the few of another.
static void forget_oldest(void) {
    size_t bytes = tasks.all.count * sizeof(uint32_t);
    uint32_t *taken = arena_allocate(bytes);
    uint32_t newest = SEGMENT_LIMIT / 4, share = newest / tasks.all.count;
    for (uint32_t old = segments.count; old-- > SEGMENT_FIRST;) {
        if (collection.numbers[old] && newest)
            newest--;
        else if (collection.numbers[old])
            collection.numbers[old] = taken[segments.items[old].task]++ < share;
    }
    arena_recycle(taken, bytes);
    if (!task_is_alone())
        limit_reached_in_run(LIMIT_HISTORY);
}

void collect_segments(void) {
    size_t bytes = segments.count * sizeof *collection.numbers, kept = 0;
    collection.numbers = arena_allocate(bytes);
    collection.page_count = 0;
    shadow_map_visit(mark_page);
    for (uint32_t old = SEGMENT_FIRST; old < segments.count; old++)
        kept += collection.numbers[old];
    if (kept > MOST_KEPT)
        forget_oldest();
    segments_compact(collection.numbers, collection.page_count * SEGMENTS_PER_PAGE);
    shadow_map_visit(renumber_page);
    arena_recycle(collection.numbers, bytes);
}
