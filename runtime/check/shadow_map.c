#include "runtime/check/shadow_map.h"

#include <string.h>

#include "runtime/process.h"
#include "runtime/thread.h"

#define PAGE_CELL_BYTES (PAGE_BYTES / WORD_BYTES * sizeof(struct word_cells))

struct shadow_branch *shadow_roots[SHADOW_ROOTS];

static struct region pool;
static void **spare_pages; // Each begins with a link to the next, and holds stale cells.

void shadow_map_init(void) { pool = region_reserve(1ULL << 39); }

static void *take(size_t size) {
    region_use_huge_pages(&pool, true);
    void *block = region_take(&pool, size, PAGE_BYTES);
    if (!block)
        process_refuse("there is no address space left for shadow memory\n"
                       "  raise the limit of `ulimit -v`, or fuzz a smaller test");
    return block;
}

static struct word_cells *take_page(void) {
    void **page = spare_pages;
    if (!page)
        return take(PAGE_CELL_BYTES);
    spare_pages = *page;
    return memset(page, 0, PAGE_CELL_BYTES);
}

struct word_cells *shadow_map_make(uintptr_t address) {
    struct shadow_branch **branch = &shadow_roots[address / SHADOW_BRANCH_BYTES % SHADOW_ROOTS];
    if (UNLIKELY(!*branch))
        *branch = take(sizeof **branch);
    struct shadow_leaf **leaf = &(*branch)->leaves[address / SHADOW_LEAF_BYTES % SHADOW_FAN];
    if (UNLIKELY(!*leaf))
        *leaf = take(sizeof **leaf);
    struct word_cells **page = &(*leaf)->pages[address / PAGE_BYTES % SHADOW_FAN];
    if (UNLIKELY(!*page))
        *page = take_page();
    return *page + address % PAGE_BYTES / WORD_BYTES;
}

static void clear_in_page(struct word_cells **page, uintptr_t start, uintptr_t end) {
    if (end - start < PAGE_BYTES) {
        memset(*page + start % PAGE_BYTES / WORD_BYTES, 0,
               (end - start) / WORD_BYTES * sizeof **page);
        return;
    }
    void **spare = (void **)*page;
    *page = NULL;
    *spare = spare_pages;
    spare_pages = spare;
}

void shadow_map_clear(uintptr_t start, uintptr_t end) {
    while (start < end) {
        const struct shadow_branch *branch =
            shadow_roots[start / SHADOW_BRANCH_BYTES % SHADOW_ROOTS];
        struct shadow_leaf *leaf =
            branch ? branch->leaves[start / SHADOW_LEAF_BYTES % SHADOW_FAN] : NULL;
        uintptr_t span = leaf ? PAGE_BYTES : branch ? SHADOW_LEAF_BYTES : SHADOW_BRANCH_BYTES;
        uintptr_t left = span - start % span;
        uintptr_t stop = left < end - start ? start + left : end;
        struct word_cells **page = leaf ? &leaf->pages[start / PAGE_BYTES % SHADOW_FAN] : NULL;
        if (page && *page)
            clear_in_page(page, start, stop);
        start = stop;
    }
}
