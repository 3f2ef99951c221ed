#include "runtime/weak/views.h"

#include <string.h>

#include "runtime/base/run.h"
#include "runtime/memory/arena.h"

struct views views;

static struct table released; // From an object to its view.

struct thread_views *views_tick(const struct task *task) {
    struct thread_views **own = &task_views(task)->own;
    if (UNLIKELY(!*own)) {
        *own = arena_allocate(sizeof **own);
        (*own)->slot = task->number % VIEW_TOTAL_ORDER;
    }
    (*own)->now.times[(*own)->slot] = ++views.now;
    return *own;
}

// On x86, whatever synchronises has a locked instruction.
static struct view *view_for_sync(const struct task *task) {
    struct view *now = &views_tick(task)->now;
    if (run_model() == MODEL_X86)
        now->times[VIEW_TOTAL_ORDER] = views.now;
    return now;
}

static struct view *view_of(const void *object) {
    struct table_slot *slot = table_slot(&released, (uintptr_t)object);
    if (!slot->pointer)
        slot->pointer = arena_allocate(sizeof(struct view));
    return slot->pointer;
}

OUT_OF_LINE void views_release(const struct task *self, const void *object) {
    view_join(view_of(object), view_for_sync(self));
}

OUT_OF_LINE void views_acquire(const struct task *self, const void *object) {
    view_join(view_for_sync(self), view_of(object));
}

OUT_OF_LINE void views_learn(const struct task *task, const struct task *other) {
    const struct view *known = view_for_sync(other);
    view_join(view_for_sync(task), known);
}

OUT_OF_LINE void views_fence(const struct task *self, unsigned order) {
    struct thread_views *own = views_tick(self);
    if (order & ABI_ACQUIRE)
        view_join(&own->now, &own->before_acquire_fence);
    if (order & ABI_SEQUENTIAL) {
        view_join(&own->now, &views.fenced);
        own->now.times[VIEW_TOTAL_ORDER] = views.now;
        views.fenced = own->now;
        own->last_stored = 0;
    }
    if (order & ABI_RELEASE)
        own->at_release_fence = own->now;
}

OUT_OF_LINE void views_sync_all(const struct task *self) {
    struct thread_views *own = views_tick(self);
    for (unsigned i = 0; i < VIEW_SLOTS; i++)
        own->now.times[i] = views.now;
    views.unseen = views.fenced = own->at_release_fence = own->now;
    own->last_stored = 0;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool intent_fences(const struct intent *intent) {
    return intent->operation == OP_SLEEP || (intent->call && !strcmp(intent->call, "futex"));
}

bool intent_enters_kernel(const struct intent *intent) {
    const char *call = intent->call;
    if (!call || intent_fences(intent) || intent->operation == OP_EXIT)
        return false;
    if (starts_with(call, "pthread_"))
        return !strcmp(call, "pthread_kill") || !strcmp(call, "pthread_sigqueue") ||
               !strcmp(call, "pthread_cancel");
    return !starts_with(call, "sem_") && !starts_with(call, "__cxa_");
}

OUT_OF_LINE void views_note_call(const struct task *self) {
    if (intent_enters_kernel(&self->intent))
        views_sync_all(self);
    else if (intent_fences(&self->intent))
        views_fence(self, ABI_ORDERS);
}
