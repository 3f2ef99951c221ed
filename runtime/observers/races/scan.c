#include "runtime/observers/races/scan.h"

#include "runtime/arch/vectors.h"

_Static_assert((int)SPILL_CELLS == VECTORS_CELLS, "a set is scanned as one vector");

bool scan_uses_vectors;

void scan_init(void) { scan_uses_vectors = vectors_exist(); }

size_t scan_replace(struct word_cells *words, size_t count, const struct word_cells *before,
                    const struct word_cells *after) {
    size_t done =
        scan_uses_vectors && count >= 4 ? vectors_replace_pairs(words, count, before, after) : 0;
    for (; done < count && words[done].cells[0] == before->cells[0] &&
           words[done].cells[1] == before->cells[1];
         done++)
        words[done] = *after;
    return done;
}

unsigned scan_touching(const struct spill_set *set, uint32_t bytes) {
    if (scan_uses_vectors)
        return vectors_find_lacking(set, CELL_SEGMENT_SHIFT, bytes);
    unsigned touching = 0;
    for (unsigned i = 0; i < SPILL_CELLS; i++)
        touching |= (unsigned)cell_touches(set->cells[i], bytes) << i;
    return touching;
}

unsigned scan_oldest(const struct spill_set *set) {
    if (scan_uses_vectors)
        return vectors_find_lowest(set, CELL_SEGMENT_SHIFT);
    unsigned oldest = 0;
    for (unsigned i = 1; i < SPILL_CELLS; i++)
        if (cell_segment(set->cells[i]) < cell_segment(set->cells[oldest]))
            oldest = i;
    return oldest;
}
