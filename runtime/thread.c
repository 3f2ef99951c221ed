#include "runtime/thread.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>

#include "common/format/hash.h"
#include "runtime/base/arena.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/check/sync.h"
#include "runtime/coverage/pairs.h"
#include "runtime/interpose/interpose.h"
#include "runtime/process.h"
#include "runtime/report/trace_writer.h"
#include "runtime/schedule/breakpoint.h"
#include "runtime/schedule/handover.h"
#include "runtime/schedule/scheduler.h"
#include "runtime/schedule/watchdog.h"
#include "runtime/signals.h"

enum { MOST_LIVE_THREADS = 8192 };

THREAD_LOCAL struct thread *thread_self;
static THREAD_LOCAL bool was_bound;

struct thread_list threads_all, threads_live;

unsigned threads_unjoined;

static struct table by_key;
static struct table by_handle; // The newest to have each. It may lack the first thread.
static pthread_key_t ending;
static bool has_ending;

void thread_list_append(struct thread_list *list, struct thread *thread) {
    list->items = arena_grow(list->items, sizeof(void *), &list->capacity, list->count + 1);
    list->items[list->count++] = thread;
}

static void announce(struct thread *thread) {
    threads_unjoined++;
    thread->live_index = threads_live.count;
    thread_list_append(&threads_live, thread);
    table_slot(&by_key, thread->key)->pointer = thread;
    if (thread->handle)
        table_slot(&by_handle, thread->handle)->pointer = thread;
    struct trace_thread record = {.key = thread->key,
                                  .parent = thread->parent ? thread->parent->key : 0,
                                  .kind = thread->kind};
    trace_write(TRACE_THREAD, &record, sizeof record);
}

void thread_register(struct thread *thread, struct thread *parent, uint64_t kind) {
    if (threads_live.count >= MOST_LIVE_THREADS)
        process_refuse("the program has more than 8192 threads at once\n"
                       "  fuzz it with fewer: concurrency bugs rarely need more than a few");
    if (threads_live.count == 2 * CROWD_THREADS)
        handover_expect_threads(MOST_LIVE_THREADS);
    if (threads_all.count)
        process_end_set_up();
    thread->parent = parent;
    thread->kind = kind;
    thread->number = threads_all.count;
    if (parent)
        thread->key = hash_roll(parent->key, parent->children++);
    else
        thread->key = thread->number ? hash_roll(threads_all.items[0]->key, ~thread->number) : kind;
    thread_list_append(&threads_all, thread);
    announce(thread);
    sync_spawn(parent, thread);
}

static void retire(struct thread *thread) {
    struct thread *last = threads_live.items[--threads_live.count];
    last->live_index = thread->live_index;
    threads_live.items[last->live_index] = last;
}

// Destructors of thread-local data run after a thread's routine, and are the program's code. So
// the thread ends in the last round of key destructors.
static void on_destructor_round(void *value) {
    struct thread *thread = value;
    if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(ending, thread);
        return;
    }
    struct thread *self = runtime_enter();
    if (!self)
        return;
    // The kernel must not pick this thread for a signal that it can no longer handle.
    uint64_t all_signals = ~0ULL;
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &all_signals, NULL, sizeof all_signals);
    sync_end(self);
    retire(self);
    thread_self = NULL;
    scheduler_end(self);
}

void thread_bind(struct thread *self) {
    if (!has_ending)
        has_ending = pthread_key_create(&ending, on_destructor_round) == 0;
    self->in_runtime = true;
    self->tid = (int)RAW_SYSCALL(SYS_gettid);
    self->handle = pthread_self();
    self->hooks = &__conzz_thread;
    thread_self = self;
    was_bound = true;
    pthread_setspecific(ending, self);
}

void threads_forked(struct thread *self, uint64_t key) {
    for (unsigned i = 0; i < threads_all.count; i++) {
        struct thread *thread = threads_all.items[i];
        if (thread == self)
            continue;
        pairs_resume(thread);
        thread->state = THREAD_ENDED;
        thread->is_reaped = true;
        thread->wait = NULL;
    }
    threads_live.count = threads_unjoined = 0;
    table_clear(&by_key);
    self->key = key;
    self->tid = (int)RAW_SYSCALL(SYS_gettid);
    announce(self);
}

static void arm(struct point *point, const struct context *context) {
    point->has_breakpoint =
        point->position == context->base ? context->has_breakpoint : breakpoints_name(point->site);
    point->is_promoted = module_site_marks(point->site) & SITE_PROMOTED;
}

void thread_rearm(struct thread *thread) {
    for (uint32_t i = 0; thread->points.slots && i <= thread->points.mask; i++) {
        struct point *point = thread->points.slots[i].pointer;
        if (point)
            arm(point, context_of(point->position));
    }
}

static struct point *new_point(struct thread *thread, uint32_t position) {
    const struct context *context = context_of(position);
    struct point *point = arena_allocate(sizeof *point);
    point->position = position;
    point->site = position_site_key(position);
    point->context = context->key;
    point->key = hash_roll(point->context, point->site);
    arm(point, context);
    table_slot(&thread->points, (uint64_t)position + 1)->pointer = point;
    return point;
}

OUT_OF_LINE struct point *thread_find_point(struct thread *thread, uint32_t position) {
    const struct table_slot *slot = table_find(&thread->points, (uint64_t)position + 1);
    return *thread_near_point(thread, position) =
               slot ? slot->pointer : new_point(thread, position);
}

struct thread *thread_by_handle(pthread_t handle) {
    const struct table_slot *slot = table_find(&by_handle, handle);
    if (slot && !((struct thread *)slot->pointer)->is_reaped)
        return slot->pointer;
    for (unsigned i = threads_all.count; i--;) {
        struct thread *thread = threads_all.items[i];
        if (!thread->is_reaped && pthread_equal(thread->handle, handle))
            return thread;
    }
    return NULL;
}

struct thread *thread_by_tid(int tid) {
    for (unsigned i = 0; i < threads_live.count; i++)
        if (threads_live.items[i]->tid == tid)
            return threads_live.items[i];
    return NULL;
}

struct thread *thread_by_key(uint64_t key) {
    const struct table_slot *slot = key ? table_find(&by_key, key) : NULL;
    return slot ? slot->pointer : NULL;
}

// A thread that did not come from pthread_create, or that was there before the first module.
static struct thread *adopt(void) {
    long memory = RAW_SYSCALL(SYS_mmap, 0, sizeof(struct thread), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory < 0)
        return NULL;
    struct thread *self = (struct thread *)memory;
    self->state = THREAD_LOOSE;
    self->history.runs_unseen_code = true;
    thread_bind(self);
    scheduler_rejoin(self);
    return self;
}

OUT_OF_LINE struct thread *runtime_enter_slowly(void) {
    struct thread *self = thread_self;
    if (!self)
        return process_is_active && !was_bound ? adopt() : NULL;
    if (!watchdog_keep_turn(self))
        scheduler_rejoin(self);
    return self;
}

void thread_exit_cancelled(struct thread *self) {
    self->cancel_disabled = true; // Clean-up handlers may pass cancellation points.
    self->wait = NULL;
    runtime_leave_quietly(self);
    REAL(pthread_exit)(PTHREAD_CANCELED);
    __builtin_unreachable();
}

void thread_run_errands(struct thread *self) {
    if (self->errands & ERRAND_SIGNAL)
        signals_deliver(self);
    self->errands &= ~(uint32_t)ERRAND_CANCEL;
    if (self->cancel_asynchronous && thread_is_cancelled(self))
        thread_exit_cancelled(self);
}
