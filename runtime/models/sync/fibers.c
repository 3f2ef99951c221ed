// ThreadSanitizer's calls for fibers. A fiber's handle is its lane.
#include "runtime/base/run.h"
#include "runtime/base/text.h"
#include "runtime/core/turn.h"
#include "runtime/observers/races/lanes.h"

enum { SWITCH_ORDERS_NOTHING = 1 };

// Any handle will do where no call acts on it.
static const char unscheduled;

static struct task *enter(void) { return plan_has(PLAN_FIRST_MODELS) ? NULL : runtime_enter(); }

static bool is_lane(const void *fiber) { return fiber && fiber != &unscheduled; }

EXPORT const void *__tsan_get_current_fiber(void) {
    return task_self && !plan_has(PLAN_FIRST_MODELS) ? (const void *)task_lane(task_self)
                                                     : &unscheduled;
}

EXPORT const void *__tsan_create_fiber(__attribute__((unused)) unsigned flags) {
    struct task *self = enter();
    if (!self)
        return &unscheduled;
    const struct task *fiber = lanes_make_fiber(self);
    runtime_leave_quietly(self);
    return fiber;
}

EXPORT void __tsan_switch_to_fiber(void *fiber, unsigned flags) {
    struct task *self = is_lane(fiber) ? enter() : NULL;
    if (!self)
        return;
    lanes_switch_to_fiber(self, fiber, !(flags & SWITCH_ORDERS_NOTHING));
    runtime_leave_quietly(self);
}

EXPORT void __tsan_set_fiber_name(void *fiber, const char *name) {
    if (!is_lane(fiber) || !name)
        return;
    struct text text = text_in(((struct task *)fiber)->name, sizeof((struct task *)fiber)->name);
    text_add(&text, name);
}
