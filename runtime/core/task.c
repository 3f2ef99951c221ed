#include "runtime/core/task.h"

#include "common/format/hash.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/base/shortcut.h"
#include "runtime/core/events.h"
#include "runtime/core/handover.h"
#include "runtime/log/check.h"
#include "runtime/log/stop.h"
#include "runtime/log/trace_writer.h"
#include "runtime/memory/arena.h"
#include "runtime/program/context.h"
#include "runtime/program/marks.h"

// Each is a kernel thread with a stack, and a run of this many already takes a second.
enum { MOST_LIVE_THREADS = 8192 };

THREAD_LOCAL struct task *task_self;

struct tasks tasks;

static struct {
    struct table by_key;
    struct table by_handle;  // The newest to have each. It may lack the first thread.
    uint32_t threads, lanes; // How many have been named.
} known;

void task_list_append(struct task_list *list, struct task *task) {
    list->items = arena_grow(list->items, sizeof(void *), &list->capacity, list->count + 1);
    list->items[list->count++] = task;
}

static void list_live(struct task *task) {
    tasks.unjoined++;
    task->live_index = tasks.live.count;
    task_list_append(&tasks.live, task);
    table_slot(&known.by_key, task->key)->pointer = task;
}

static void tell_of(const struct task *task) {
    struct trace_thread record = {
        .key = task->key, .parent = task->parent ? task->parent->key : 0, .kind = task->kind};
    trace_write(TRACE_THREAD, &record, sizeof record);
}

static void announce(struct task *task) {
    task->runs_on = task->key;
    list_live(task);
    if (task->carrier.handle)
        table_slot(&known.by_handle, task->carrier.handle)->pointer = task;
    tell_of(task);
}

static void give_number(struct task *task) {
    task->number = task->lane = tasks.all.count;
    task->player = task;
    task_list_append(&tasks.all, task);
}

void task_register_proxy(struct task *task) {
    if (!task->is_proxy)
        give_number(task);
    task->is_proxy = true;
    task->state = TASK_ENDED;
    tasks.proxy_count++;
    list_live(task);
}

void task_register_lane(struct task *lane, struct task *parent, uint32_t label) {
    event_set_up_ends();
    give_number(lane);
    lane->key = hash_roll(hash_roll(parent->key, label), known.lanes++);
    lane->kind = label >> LABEL_SIGNAL_SHIFT;
    lane->label = label;
    lane->parent = task_lane(parent);
    lane->state = TASK_ENDED;
    lane->carrier.is_reaped = lane->has_vanished = true;
    lane->intent.point = arena_allocate(sizeof *lane->intent.point);
    tell_of(lane);
}

void task_register(struct task *task, struct task *parent, uint64_t kind) {
    if (tasks.live.count >= MOST_LIVE_THREADS)
        run_refuse("the program has more than 8192 threads at once\n"
                   "  fuzz it with fewer: concurrency bugs rarely need more than a few");
    if (tasks.live.count == 2 * CROWD_TASKS)
        handover_expect_threads(MOST_LIVE_THREADS);
    if (tasks.all.count)
        event_set_up_ends();
    task->parent = parent;
    task->kind = kind;
    task->label = known.threads++;
    give_number(task);
    if (parent)
        task->key = hash_roll(parent->key, parent->children++);
    else
        task->key = task->label ? hash_roll(tasks.all.items[0]->key, ~task->label) : kind;
    announce(task);
    event_created(parent, task);
}

void task_retire(struct task *task) {
    CHECK(tasks.live.items[task->live_index] == task);
    tasks.ended_count += !task->is_proxy;
    tasks.proxy_count -= task->is_proxy;
    tasks.unjoined -= task->is_proxy;
    struct task *last = tasks.live.items[--tasks.live.count];
    last->live_index = task->live_index;
    tasks.live.items[last->live_index] = last;
}

void tasks_forked(struct task *self, uint64_t key) {
    for (unsigned i = 0; i < tasks.all.count; i++) {
        struct task *task = tasks.all.items[i];
        if (task == self)
            continue;
        task->state = TASK_ENDED;
        task->carrier.is_reaped = task->has_vanished = true;
        task->wait = NULL;
    }
    tasks.ended_count += task_own_live_count() - 1;
    tasks.live.count = tasks.unjoined = tasks.proxy_count = 0;
    tasks.expects_handlers = false;
    table_clear(&known.by_key);
    self->key = key;
    self->carrier.tid = (int)RAW_SYSCALL(SYS_gettid);
    announce(self);
}

// These write only what changes, since a branch pays for each page that it writes to.
static void arm(struct point *point, const struct context *context) {
    unsigned marks = marks_of_site(point->site);
    bool has_breakpoint =
        point->position == context->base ? context->has_breakpoint : marks & SITE_BREAKPOINT;
    if (point->has_breakpoint != has_breakpoint)
        point->has_breakpoint = has_breakpoint;
    if (!point->is_promoted && (marks & SITE_PROMOTED))
        point->is_promoted = true;
}

void task_note_anchor(const struct task *task) {
    for (uint32_t i = 0; task->points.slots && i <= task->points.mask; i++) {
        struct point *point = task->points.slots[i].pointer;
        if (!point)
            continue;
        uint32_t before = point->visits - (point == task->intent.point && point->visits);
        if (point->visits_before_anchor != before)
            point->visits_before_anchor = before;
    }
}

void task_rearm(struct task *task) {
    for (uint32_t i = 0; task->points.slots && i <= task->points.mask; i++) {
        struct point *point = task->points.slots[i].pointer;
        if (point)
            arm(point, context_of(point->position));
    }
}

void task_forget_entries(const struct task *task) {
    for (uint32_t i = 0; task->points.slots && i <= task->points.mask; i++) {
        struct point *point = task->points.slots[i].pointer;
        if (point && point->position && point->position == context_of(point->position)->base)
            point->visits = 0;
    }
}

static struct point *new_point(struct task *task, uint32_t position) {
    const struct context *context = context_of(position);
    struct point *point = arena_allocate(sizeof *point);
    tasks.point_count++;
    point->position = position;
    point->site = position_site_key(position);
    point->context = context->key;
    point->key = hash_roll(point->context, point->site);
    arm(point, context);
    table_slot(&task->points, (uint64_t)position + 1)->pointer = point;
    return point;
}

OUT_OF_LINE struct point *task_find_point(struct task *task, uint32_t position) {
    const struct table_slot *slot = table_find(&task->points, (uint64_t)position + 1);
    return *task_near_point(task, position) = slot ? slot->pointer : new_point(task, position);
}

struct task *task_by_handle(pthread_t handle) {
    const struct table_slot *slot = table_find(&known.by_handle, handle);
    if (slot && !((struct task *)slot->pointer)->carrier.is_reaped)
        return slot->pointer;
    for (unsigned i = tasks.all.count; i--;) {
        struct task *task = tasks.all.items[i];
        if (!task->carrier.is_reaped && pthread_equal(task->carrier.handle, handle))
            return task;
    }
    return NULL;
}

struct task *task_by_tid(int tid) {
    if (tid == shortcut.seen_id)
        tid = shortcut.real_id;
    for (unsigned i = 0; i < tasks.live.count; i++)
        if (tasks.live.items[i]->carrier.tid == tid)
            return tasks.live.items[i];
    return NULL;
}

struct task *task_by_key(uint64_t key) {
    const struct table_slot *slot = key ? table_find(&known.by_key, key) : NULL;
    return slot ? slot->pointer : NULL;
}

struct task *task_by_stack(uintptr_t address) {
    for (unsigned i = tasks.all.count; i--;) {
        const struct carrier *carrier = &tasks.all.items[i]->carrier;
        if (address - carrier->stack_base < carrier->stack_size)
            return tasks.all.items[i];
    }
    return NULL;
}
