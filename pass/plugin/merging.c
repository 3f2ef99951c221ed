// pass/plugin/merging.c: lets one hook stand for several accesses, in optimised code.
//
// Invariant: a hook names only bytes that its thread is sure to touch, from that hook's own site,
// before it next synchronises. A thread parked at a merged hook therefore still proves a race.
#include "pass/plugin/body.h"

enum { MAX_LOOKAHEAD = 96 }; // Bounds the work in very long blocks.

static struct access *access_at(const struct body *body, unsigned index) {
    return &g_array_index(body->accesses, struct access, index);
}

static bool is_movable(const struct access *access) {
    return !access->is_fixed && !access->is_covered;
}

// The end of the accesses that are sure to follow the one at `index`.
static unsigned stretch_end(const struct body *body, unsigned index) {
    unsigned end = index + 1;
    while (end < body->accesses->len && end < index + MAX_LOOKAHEAD &&
           access_at(body, end)->stretch == access_at(body, index)->stretch)
        end++;
    return end;
}

static bool absorb(struct body *body, struct access *first, struct access *later) {
    int64_t start;
    if (!is_movable(later) || later->site != first->site ||
        !shim_distance(body->analysis, first->address, later->address, &start))
        return false;
    int64_t end = start + later->size, first_end = first->offset + first->size;
    if (start > first_end || end < first->offset)
        return false;
    first->offset = MIN(first->offset, start);
    first->size = MAX(first_end, end) - first->offset;
    later->is_covered = true;
    return true;
}

// Unrolling and vectorising leave copies of one site that touch neighbouring bytes.
static void merge_neighbours(struct body *body, unsigned index) {
    unsigned end = stretch_end(body, index);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned at = index + 1; at < end; at++)
            has_grown |= absorb(body, access_at(body, index), access_at(body, at));
    }
}

struct counted_loop {
    struct shim_loop *loop;
    struct shim_loop_shape shape;
    bool is_plain; // Quiet, with one way in, and left only at its end.
    LLVMValueRef back_edge_count;
};

static struct counted_loop examine_loop(struct shim_loop *loop) {
    struct counted_loop counted = {loop, shim_loop_shape_of(loop), false, NULL};
    counted.is_plain = counted.shape.entering != NULL && counted.shape.exiting_latch != NULL &&
                       LLVMIsABranchInst(LLVMGetBasicBlockTerminator(counted.shape.entering)) &&
                       loops_is_quiet(loop);
    return counted;
}

// An access that sweeps a range without gaps, or reads one place, is announced before its loop.
static void hoist(struct body *body, struct access *access, struct counted_loop *counted) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(access->instruction);
    int64_t stride;
    if (!shim_dominates(body->analysis, block, counted->shape.exiting_latch) ||
        !shim_stride(body->analysis, counted->loop, access->address, &stride) ||
        ABS(stride) > access->size || (stride == 0 && access->is_write))
        return;
    if (counted->back_edge_count == NULL)
        counted->back_edge_count = shim_expand_back_edge_count(body->analysis, counted->loop);
    if (counted->back_edge_count == NULL) {
        counted->is_plain = false;
        return;
    }
    LLVMValueRef first = shim_expand_first_value(body->analysis, counted->loop, access->address);
    if (first == NULL)
        return;
    access->address = first;
    access->stride = stride;
    access->back_edge_count = counted->back_edge_count;
    access->entry = ir_edge(counted->shape.entering, counted->shape.header);
}

void merging_plan(struct body *body) {
    unsigned count = body->accesses->len;
    for (unsigned at = 0; at < count; at++)
        if (is_movable(access_at(body, at)))
            merge_neighbours(body, at);

    struct counted_loop counted = {0};
    for (unsigned at = 0; at < count; at++) {
        struct access *access = access_at(body, at);
        struct shim_loop *loop =
            shim_loop_of(body->analysis, LLVMGetInstructionParent(access->instruction));
        if (loop == NULL || !is_movable(access))
            continue;
        if (loop != counted.loop)
            counted = examine_loop(loop);
        if (counted.is_plain)
            hoist(body, access, &counted);
    }
}
