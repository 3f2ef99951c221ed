#include "runtime/choosers/script/spins.h"

#include <string.h>

#include "runtime/base/mix.h"

enum {
    PROBES = 32, // A back-off within a loop that waits may take a few turns of its own.
    HASHED_BYTES = 16384,
    // Without a move: turns of a loop that changes nothing, or quanta of any other.
    MOST_IDLE_TURNS = 256,
};

// What it stores is known only afterwards.
static struct {
    struct move *move;
    const struct task *task;
    const void *place;
    size_t size;
} last_store;

void spins_settle(void) {
    struct move *move = last_store.move;
    if (!move)
        return;
    last_store.move = NULL;
    memcpy(&move->written, last_store.place, last_store.size);
    if (move->written != move->seen || move->age)
        mover_of(last_store.task)->quiet_from = (uint16_t)(move - moves.items + 1);
}

OUT_OF_LINE void spins_note_effect(const struct task *self) {
    spins_settle();
    struct mover *mover = mover_of(self);
    if (!mover)
        return;
    mover->quiet_from = moves.count;
    for (struct turn *turn = mover->turns; turn < mover->turns + REMEMBERED_TURNS; turn++)
        turn->state = 0;
}

static bool is_quiet_call(const struct task *self) {
    enum operation operation = self->intent.operation;
    return operation == OP_LOCK || operation == OP_LOCK_SHARED || operation == OP_UNLOCK;
}

void spins_note_move(struct task *self, struct move *move, const void *place, size_t size) {
    struct mover *mover = mover_of(self);
    if (move->kind == MOVE_LOCAL || (move->kind == MOVE_CALL && !is_quiet_call(self)) ||
        (move->flags & MOVE_SPURIOUS))
        spins_note_effect(self);
    spins_settle();
    if (place && move_changes_object(move))
        last_store = (typeof(last_store)){move, self, place, size};
    if (self->intent.operation == OP_EXIT)
        return;
    if (!mover->probes_left)
        mover->fuel = self->carrier.hooks->fuel;
    mover->probes_left = PROBES;
    self->carrier.hooks->fuel = 0;
}

static uintptr_t frames_end(const struct task *self) {
    const struct carrier *carrier = &self->carrier;
    return carrier->first_frame ? carrier->first_frame : carrier->stack_base + carrier->stack_size;
}

// Only the frames near the top are sure to be hashed.
OUT_OF_LINE void spins_note_write(const struct task *self, uintptr_t address) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (address - here >= HASHED_BYTES / 2 || address >= frames_end(self))
        spins_note_effect(self);
}

static void note_idle_turn(struct mover *mover) {
    if (++mover->idle_turns > MOST_IDLE_TURNS)
        moves_give_up(OBSTACLE_PLAIN_LOOP);
}

OUT_OF_LINE void spins_note_spin(const struct task *self) {
    mover_of(self)->has_spun = true;
    note_idle_turn(mover_of(self));
}

// 0 on a stack that is not the thread's own.
static uint64_t hash_state(const struct task *self, const uint64_t *state) {
    uintptr_t start = (uintptr_t)state, end = frames_end(self);
    if (start < self->carrier.stack_base || start >= end)
        return 0;
    uint64_t hash = 0;
    for (size_t i = 0; i < (end - start) / sizeof *state && i < HASHED_BYTES / sizeof *state; i++)
        hash = mix(hash, state[i]);
    return hash;
}

static uint16_t first_move_after(const struct mover *mover, uint16_t count) {
    while (count < moves.count &&
           (moves.items[count].thread != mover->index || moves.items[count].kind == MOVE_FENCE))
        count++;
    return count < moves.count ? count + 1 : 0;
}

static void note_turn(struct task *self, uint32_t position, const uint64_t *state) {
    struct mover *mover = mover_of(self);
    struct turn *last = mover->turns;
    while (last < mover->turns + REMEMBERED_TURNS && last->position != position)
        last++;
    if (last == mover->turns + REMEMBERED_TURNS)
        *(last = &mover->turns[mover->next_turn++ % REMEMBERED_TURNS]) = (struct turn){0};
    else if (last->moves >= mover->last_move)
        return; // An inner loop that makes no moves.
    struct turn now = {hash_state(self, state), position, moves.count, (uint16_t)self->lock_count};
    if (now.state && now.state == last->state && now.locks == last->locks &&
        mover->quiet_from <= last->moves && !mover->void_from)
        mover->void_from = first_move_after(mover, last->moves);
    *last = now;
}

OUT_OF_LINE bool spins_probe(struct task *self, uint32_t position, const uint64_t *state) {
    struct mover *mover = mover_of(self);
    spins_settle();
    if (!mover->probes_left || --mover->fuel < 0) {
        mover->probes_left = 0;
        note_idle_turn(mover);
        return false;
    }
    note_turn(self, position & POSITION_MASK, state);
    self->carrier.hooks->fuel = --mover->probes_left ? 0 : mover->fuel;
    return true;
}

uint16_t spins_first_void(const struct task *self) {
    const struct mover *mover = mover_of(self);
    if (mover->void_from > mover->quiet_from)
        return mover->void_from;
    for (uint16_t i = mover->last_move; mover->has_spun && i > mover->quiet_from; i--)
        if (moves.items[i - 1].thread == mover->index &&
            moves.items[i - 1].point == self->intent.point->key)
            return i;
    return 0;
}

void spins_rewind(const struct task *self) {
    struct mover *mover = mover_of(self);
    mover->void_from = 0;
    mover->has_spun = false;
    for (struct turn *turn = mover->turns; turn < mover->turns + REMEMBERED_TURNS; turn++)
        turn->moves = turn->moves < moves.count ? turn->moves : moves.count;
}
