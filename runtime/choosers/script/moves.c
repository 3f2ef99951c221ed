#include "runtime/choosers/script/moves.h"

#include "runtime/base/run.h"
#include "runtime/core/choose.h"
#include "runtime/log/trace_writer.h"
#include "runtime/memory/arena.h"

struct moves moves;

// Void moves keep their places in the record, so `moves.items` is a list apart.
static struct {
    struct trace_moves head;
    struct move items[MOST_MOVES + MOST_MOVERS];
} record SPARSE;
static struct move counted[MOST_MOVES] SPARSE;

static struct {
    struct chooser successor;
    struct table numbers;
    uint16_t *writes;
    unsigned writes_capacity;
    unsigned recorded, copied; // Items of the record; and counted moves that are among them.
} list;

void moves_begin(void) {
    list.successor = chooser;
    moves = (struct moves){.is_listing = true, .items = counted};
}

void moves_add_mover(struct task *task) {
    if (moves.mover_count == MOST_MOVERS) {
        moves_give_up(OBSTACLE_THREADS);
        return;
    }
    struct mover *mover = task_script(task)->mover = arena_allocate(sizeof *mover);
    mover->task = task;
    mover->index = (uint8_t)moves.mover_count;
    mover->cause = task->parent && mover_of(task->parent) ? mover_of(task->parent)->last_move : 0;
    moves.movers[moves.mover_count++] = mover;
}

uint16_t moves_object(uintptr_t key) {
    struct table_slot *slot = table_slot(&list.numbers, key);
    if (!slot->number) {
        slot->number = list.numbers.count;
        list.writes = arena_grow(list.writes, sizeof *list.writes, &list.writes_capacity,
                                 list.numbers.count + 1);
    }
    return (uint16_t)slot->number;
}

uint16_t moves_atomic(uintptr_t address) { return moves_object(address | 1ULL << 63); }

uint16_t moves_writes(uint16_t object) { return list.writes[object]; }

struct move *moves_add(const struct task *self, struct move move) {
    if (moves.is_listing && list.recorded + moves.count - list.copied >= MOST_MOVES)
        moves_give_up(OBSTACLE_MOVES);
    if (!moves.is_listing)
        return NULL;
    struct mover *mover = mover_of(self);
    move.point = self->intent.point->key;
    move.thread = mover->index;
    move.cause = move.cause ? move.cause : mover->cause;
    move.flags |= mover->is_picked ? 0 : MOVE_GLUED;
    if (move_changes_object(&move)) {
        list.writes[move.object]++;
        moves.has_late_store |= move.age > 0;
    }
    mover->is_picked = false;
    mover->cause = mover->awaited = 0;
    if (move.kind != MOVE_FENCE) { // A loop that waits may sleep at either end of its turn.
        mover->has_spun = false;
        mover->void_from = 0;
        mover->idle_turns = 0;
    }
    moves.items[moves.count++] = move;
    mover->last_move = moves.count;
    return &moves.items[moves.count - 1];
}

OUT_OF_LINE void moves_add_unlock(const struct task *self, const void *object) {
    moves_add(self, (struct move){.kind = MOVE_CALL,
                                  .object = moves_object((uintptr_t)object),
                                  .order = ABI_ACQUIRE | ABI_RELEASE,
                                  .flags = MOVE_ON_CLOSED});
}

void moves_flag_last(unsigned flags) { moves.items[moves.count - 1].flags |= (uint16_t)flags; }

static void copy_up_to(unsigned count) {
    while (list.copied < count)
        record.items[list.recorded++] = moves.items[list.copied++];
}

void moves_retract(uint16_t first) {
    struct move move = moves.items[first - 1];
    copy_up_to(first - 1U);
    list.writes[move.object] -= move_changes_object(&move);
    move.flags |= MOVE_VOID;
    record.items[list.recorded++] = move;
    moves.count = first - 1;
    struct mover *mover = moves.movers[move.thread];
    for (mover->last_move = moves.count;
         mover->last_move && moves.items[mover->last_move - 1].thread != move.thread;)
        mover->last_move--;
}

void moves_add_pending(struct move move) {
    copy_up_to(moves.count);
    move.flags |= MOVE_PENDING;
    record.items[list.recorded++] = move;
}

// The stores that the script has had seen are not those that the runtime's own rules would allow.
static unsigned pick_newest(enum choice_kind kind, uint64_t place, const struct options *options) {
    return choice_is_of_memory(kind) ? 0 : list.successor.pick(kind, place, options);
}

void moves_end(struct trace_moves ending) {
    if (!moves.is_listing)
        return;
    moves.is_listing = false;
    copy_up_to(moves.count);
    record.head = ending;
    trace_write(TRACE_MOVES, &record, sizeof record.head + list.recorded * sizeof *record.items);
    chooser = list.successor;
    chooser.pick = pick_newest;
    for (unsigned i = 0; i < moves.mover_count; i++)
        if (moves.movers[i]->probes_left && moves.movers[i]->task->state != TASK_ENDED)
            moves.movers[i]->task->carrier.hooks->fuel = moves.movers[i]->fuel;
}

OUT_OF_LINE void moves_give_up(enum obstacle obstacle) {
    moves_end((struct trace_moves){.ending = MOVES_OBSTACLE, .obstacle = (uint8_t)obstacle});
}
