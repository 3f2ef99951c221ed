#include "runtime/choosers/script/script.h"

#include "runtime/base/run.h"
#include "runtime/choosers/script/spins.h"
#include "runtime/core/choose.h"
#include "runtime/core/clock.h"
#include "runtime/core/outside.h"
#include "runtime/core/polling.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/timer.h"
#include "runtime/memory/arena.h"
#include "runtime/program/context.h"
#include "runtime/weak/views.h"

enum { KERNEL = 1 }; // The one object of all calls that it serves.

static struct {
    struct cue *cues, *end; // Those that are for earlier moves are gone.
    struct mover *runner;   // As the last CUE_RUN says.
    struct table timed_out; // The threads and points at which a wait has timed out early.
} script;

// The cue of that kind for move number `move`, from 0; or NULL. `thread` may be NULL for any.
static const struct cue *find_cue(unsigned move, enum cue_kind kind, const struct mover *thread) {
    while (script.cues < script.end && script.cues->move + 1 < moves.count)
        script.cues++;
    for (const struct cue *cue = script.cues; cue < script.end && cue->move <= move; cue++)
        if (cue->move == move && cue->kind == kind && (!thread || cue->argument == thread->index))
            return cue;
    return NULL;
}

static bool has_cues_left(void) {
    return script.cues < script.end && script.end[-1].move >= moves.count;
}

static bool is_exiting(const struct task *task) {
    return task->intent.operation == OP_EXIT && !task->intent.object;
}

// Another thread has ended its wait, and there is nothing left for it to compete for.
static bool is_woken(const struct task *task) {
    const struct wait *wait = task->wait;
    return wait && (wait->flags & WAIT_NO_POINT) && task->state == TASK_READY && !wait->timed_out &&
           !wait->woke_spuriously;
}

// Of the move that the thread is about to make; 0 if there is none.
static uint16_t object_of(const struct task *task) {
    const struct intent *intent = &task->intent;
    enum operation operation = intent->operation;
    if (operation == OP_NONE || operation >= OP_CREATE)
        return 0;
    if (!intent->call && intent->is_atomic)
        return moves_atomic(intent->address);
    return moves_object(intent_enters_kernel(intent) || !intent->object ? KERNEL : intent->object);
}

static uint64_t timeout_key(const struct task *task) { return task->key ^ task->intent.point->key; }

// A loaded machine could let that time pass before any other thread moves.
static bool is_short(const struct task *task) {
    const struct wait *wait = task->wait;
    return wait->deadline_ns <= virtual_clock.now_ns + this_run.max_stall_ns &&
           (wait->operation == OP_SLEEP || !table_find(&script.timed_out, timeout_key(task)));
}

static bool is_held_back(const struct mover *mover) {
    return mover->awaited && moves_writes(mover->awaited) <= mover->awaited_writes;
}

static void hold_back(struct mover *mover, uint16_t object, bool only_spins) {
    mover->awaited = object;
    mover->awaited_writes = moves_writes(object);
    mover->waits_since = moves.count + 1;
    mover->only_spins = only_spins;
}

static bool may_move(struct mover *mover) {
    const struct task *task = mover->task;
    if (task->state == TASK_ENDED || is_exiting(task) || is_held_back(mover) ||
        (task->state == TASK_BLOCKED && !mover->wakes_spuriously && !is_short(task)))
        return false;
    uint16_t object = is_woken(task) ? 0 : object_of(task);
    bool spins = object && find_cue(moves.count, CUE_SPIN, mover);
    if (!spins && !(object && find_cue(moves.count, CUE_WAIT, mover)))
        return true;
    hold_back(mover, object, spins);
    return false;
}

static struct mover *choose_mover(const struct task *self) {
    const struct cue *cue = find_cue(moves.count, CUE_RUN, NULL);
    if (cue)
        script.runner = cue->argument < moves.mover_count ? moves.movers[cue->argument] : NULL;
    const struct task *runner = script.runner ? script.runner->task : NULL;
    if (runner && !is_exiting(runner) &&
        (runner->state == TASK_READY ||
         (runner->state == TASK_BLOCKED &&
          (script.runner->wakes_spuriously || runner->wait->deadline_ns != WAIT_NEVER))))
        return script.runner;
    if (may_move(mover_of(self)))
        return mover_of(self);
    for (unsigned i = 0; i < moves.mover_count; i++)
        if (may_move(moves.movers[i]))
            return moves.movers[i];
    return NULL;
}

static struct handover give_turn(struct mover *mover) {
    struct task *task = mover->task;
    struct wait *wait = task->wait;
    bool is_blocked = wait && task->state == TASK_BLOCKED;
    bool is_spurious = is_blocked && mover->wakes_spuriously;
    mover->blocks = wait && !(wait->flags & WAIT_NO_POINT) && !is_short(task);
    if (is_spurious) {
        wait->woke_spuriously = true;
        queue_set_state(task, TASK_READY);
    } else if (is_blocked) {
        table_add(&script.timed_out, timeout_key(task));
        queue_advance_clock(wait->deadline_ns);
    }
    mover->was_woken = is_woken(task);
    mover->wakes_spuriously = mover->was_blocked = false;
    mover->is_picked = true;
    return (struct handover){.next = task, .is_spurious = is_spurious};
}

static void list_pending(void) {
    for (unsigned i = 0; i < moves.mover_count; i++) {
        const struct task *task = moves.movers[i]->task;
        bool is_in_call = task->wait && !(task->wait->flags & WAIT_NO_POINT);
        bool updates = !task->intent.call && task->intent.operation == OP_WRITE;
        if (task->state == TASK_ENDED || !(is_in_call || updates) || !object_of(task))
            continue;
        moves_add_pending((struct move){.kind = updates ? MOVE_UPDATE : MOVE_CALL,
                                        .object = object_of(task),
                                        .thread = (uint8_t)i,
                                        .flags = is_in_call ? MOVE_BLOCKS : 0});
    }
}

static void end(struct trace_moves ending) {
    spins_settle();
    list_pending();
    moves_end(ending);
}

void script_finish(void) {
    if (moves.is_listing)
        end((struct trace_moves){.ending = MOVES_WHOLE});
}

static enum obstacle find_obstacle(const struct task *self) {
    if (outside.has_peers)
        return OBSTACLE_PROCESSES;
    if (!mover_of(self) || queue.loose_count || task_waits_outside(self))
        return OBSTACLE_OUTSIDE;
    if (timers.next_ns != WAIT_NEVER)
        return OBSTACLE_SIGNALS;
    for (unsigned i = 0; i < tasks.live.count; i++)
        if (tasks.live.items[i]->pending || tasks.live.items[i]->cancel_requested)
            return OBSTACLE_SIGNALS;
    bool is_timed = self->wait && self->wait->deadline_ns != WAIT_NEVER;
    return self->intent.operation == OP_JOIN && is_timed ? OBSTACLE_TIMED_JOIN : OBSTACLE_NONE;
}

// A turn that only looked at the newest value of one atomic need not end the list.
static bool may_retract(const struct mover *mover, uint16_t first) {
    const struct move *move = &moves.items[first - 1];
    for (const struct move *later = move + 1; later < moves.items + moves.count; later++)
        if (later->kind != MOVE_FENCE || later->thread != mover->index)
            return false;
    return move->kind <= MOVE_COMPARE && move->kind != MOVE_STORE && !move->age &&
           move->object == object_of(mover->task) &&
           !(moves.has_late_store && move_changes_object(move));
}

static void leave_out_void_turn(struct mover *mover) {
    const struct task *task = mover->task;
    bool is_at_move = task->state == TASK_READY && object_of(task);
    uint16_t first = is_at_move && !(script.runner && has_cues_left()) ? spins_first_void(task) : 0;
    if (first && may_retract(mover, first)) {
        moves_retract(first);
        spins_rewind(task);
        hold_back(mover, object_of(task), true);
        script.runner = NULL;
    } else if (first) {
        end((struct trace_moves){
            .ending = MOVES_SPUN, .thread = mover->index, .first_void = first - 1U});
    }
}

static void note_blocking(struct task *self) {
    struct mover *mover = mover_of(self);
    bool is_new = self->state == TASK_BLOCKED && !mover->was_blocked;
    mover->is_picked = false;
    if (!is_new || !(self->wait->flags & WAIT_MAY_BE_SPURIOUS))
        return;
    mover->wakes_spuriously = find_cue(moves.count, CUE_SPURIOUS, NULL);
    moves_add(self, (struct move){.kind = MOVE_LOCAL,
                                  .flags = MOVE_MAY_BE_SPURIOUS |
                                           (mover->wakes_spuriously ? MOVE_SPURIOUS : 0)});
    spins_note_effect(self);
}

static void note_wakes(void) {
    for (unsigned i = 0; i < moves.mover_count; i++) {
        struct mover *mover = moves.movers[i];
        if (mover->was_blocked && is_woken(mover->task))
            mover->cause = moves.count;
        mover->was_blocked = mover->task->state == TASK_BLOCKED;
    }
}

// The threads that are ready all spin, so that is no stall.
static void await_deadline(void) {
    for (unsigned i = 0; i < queue.ready.count; i++)
        polling_set(queue.ready.items[i], true);
    queue_advance_clock(queue_earliest_deadline());
    for (unsigned i = 0; i < moves.mover_count; i++) {
        struct mover *mover = moves.movers[i];
        polling_clear(mover->task);
        mover->ends_long_wait |= mover->was_blocked && mover->task->state == TASK_READY;
        mover->was_blocked = mover->task->state == TASK_BLOCKED;
    }
}

// When no thread may move. Returns the one that is to exit, if its time has come.
static struct mover *break_standstill(void) {
    struct mover *exiting = NULL;
    bool is_any_waiting = false, is_any_spinning = false;
    for (unsigned i = 0; i < moves.mover_count; i++) {
        struct mover *mover = moves.movers[i];
        if (mover->task->state != TASK_ENDED && is_exiting(mover->task))
            exiting = mover;
        else if (is_held_back(mover))
            *(mover->only_spins ? &is_any_spinning : &is_any_waiting) = true;
    }
    if (!is_any_waiting && exiting)
        return exiting;
    if (!is_any_waiting && queue_earliest_deadline() != WAIT_NEVER)
        await_deadline();
    else
        end((struct trace_moves){.ending = is_any_waiting || is_any_spinning ? MOVES_STUCK
                                                                             : MOVES_WHOLE});
    return NULL;
}

static struct handover next(struct task *self, enum offer offer) {
    spins_settle();
    enum obstacle obstacle = find_obstacle(self);
    if (obstacle) {
        moves_give_up(obstacle);
    } else {
        note_blocking(self);
        note_wakes();
        leave_out_void_turn(mover_of(self));
    }
    while (moves.is_listing) {
        struct mover *mover = choose_mover(self);
        if (mover || (mover = break_standstill()))
            return give_turn(mover);
    }
    return chooser.next(self, offer);
}

static bool holds_alone(const struct task *self, uintptr_t lock) {
    for (unsigned i = 0; i < self->lock_count; i++)
        if ((uintptr_t)self->locks[i].lock == lock)
            return !self->locks[i].is_shared;
    return false;
}

static struct move describe_call(const struct task *self) {
    const struct intent *intent = &self->intent;
    bool enters_kernel = intent_enters_kernel(intent);
    bool is_closed =
        intent->operation == OP_UNLOCK && !enters_kernel && holds_alone(self, intent->object);
    return (struct move){
        .kind = MOVE_CALL,
        .object = object_of(self),
        .order = enters_kernel || intent_fences(intent) ? ABI_ORDERS : ABI_ACQUIRE | ABI_RELEASE,
        .flags = (uint16_t)((mover_of(self)->blocks ? MOVE_BLOCKS : 0) |
                            (is_closed ? MOVE_ON_CLOSED : 0))};
}

static void perform(struct task *self) {
    const struct intent *intent = &self->intent;
    struct mover *mover = mover_of(self);
    // A wait that ends before it blocks has had its move.
    if (!mover || (!intent->call && intent->size) || is_exiting(self) ||
        (intent->operation == OP_WAIT && !mover->is_picked))
        return;
    struct move move = {.kind = MOVE_LOCAL};
    const struct task *joined = intent->operation == OP_JOIN ? task_by_key(intent->object) : NULL;
    if (joined && mover_of(joined))
        move.cause = mover_of(joined)->last_move;
    else if (intent->operation == OP_SLEEP)
        move = (struct move){.kind = MOVE_FENCE, .order = ABI_ORDERS};
    else if (!(mover->is_picked && mover->was_woken) && object_of(self))
        move = describe_call(self);
    move.flags |= mover->ends_long_wait ? MOVE_AFTER_ALL : 0;
    move.flags |= intent->operation == OP_CREATE ? MOVE_CREATES : 0;
    mover->ends_long_wait = false;
    struct move *added = moves_add(self, move);
    if (added)
        spins_note_move(self, added, NULL, 0);
}

OUT_OF_LINE void script_note_atomic(struct task *self, struct move move, uintptr_t address,
                                    const void *place, size_t size) {
    move.object = address ? moves_atomic(address) : 0;
    struct move *added = moves_add(self, move);
    if (added)
        spins_note_move(self, added, place, size);
}

// A thread that has waited is to see the newest of the stores that came meanwhile.
static unsigned usual_age(const struct mover *mover) {
    unsigned age = UINT16_MAX;
    for (unsigned i = mover->waits_since - 1U; mover->awaited && i < moves.count; i++)
        if (moves.items[i].object == mover->awaited && move_changes_object(&moves.items[i]) &&
            moves.items[i].age < age)
            age = moves.items[i].age;
    return age == UINT16_MAX ? 0 : age;
}

static unsigned pick(enum choice_kind kind, __attribute__((unused)) uint64_t place,
                     const struct options *options) {
    const struct cue *cue = NULL;
    unsigned chosen = 0;
    if (kind == CHOICE_WAITER && moves.count) {
        cue = find_cue(moves.count - 1U, CUE_PICK, NULL);
        moves.items[moves.count - 1].options = (uint16_t)options->count;
        moves.items[moves.count - 1].age = cue ? (uint16_t)cue->argument : 0;
    } else if (kind == CHOICE_SPURIOUS) {
        chosen = find_cue(moves.count, CUE_SPURIOUS, NULL) != NULL;
    } else if (choice_is_of_memory(kind)) {
        cue = find_cue(moves.count, CUE_TAKE, NULL);
        chosen = usual_age(mover_of(task_self));
    }
    chosen = cue ? cue->argument : chosen;
    return chosen < options->count ? chosen : options->count - 1;
}

static bool wants_say(__attribute__((unused)) const struct task *self, enum offer offer) {
    return offer != OFFER_QUIET;
}

static void arrive(struct task *task) {
    if (!mover_of(task))
        moves_add_mover(task);
}

void script_begin(const struct plan *plan) {
    uint32_t count = at_most(plan->share_count, PLAN_MAX_SHARES);
    script.cues = arena_allocate((count + 1) * sizeof *script.cues);
    script.end = script.cues + count;
    for (uint32_t i = 0; i < count; i++)
        script.cues[i] = cue_unpack(plan->shares[i]);
    moves_begin();
    chooser = (struct chooser){.pick = pick,
                               .next = next,
                               .wants_say = wants_say,
                               .arrive = arrive,
                               .perform = perform,
                               .is_insistent = true,
                               .knows_model = true};
}
