// Signal masks, and the jumps that restore one.
#include <setjmp.h>

#include "runtime/models/libc/interpose.h"
#include "runtime/models/signal/signal.h"
#include "runtime/observers/races/lanes.h"

static int change(struct task *self, int how, const sigset_t *set, sigset_t *old) {
    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return EINVAL;
    signal_set before = set ? signal_change_mask(self, how, signal_set_of(set))
                            : signal_change_mask(self, SIG_BLOCK, 0);
    if (old)
        memcpy(old, &before, sizeof before);
    return 0;
}

INTERPOSE(int, pthread_sigmask, (int how, const sigset_t *set, sigset_t *old), (how, set, old)) {
    return change(self, how, set, old);
}

INTERPOSE(int, sigprocmask, (int how, const sigset_t *set, sigset_t *old), (how, set, old)) {
    int error = change(self, how, set, old);
    return error ? fail_with_errno(error) : 0;
}

static int change_one(int how, int signal) {
    sigset_t set;
    sigemptyset(&set);
    return sigaddset(&set, signal) != 0 ? -1 : sigprocmask(how, &set, NULL);
}

EXPORT int sighold(int signal) { return change_one(SIG_BLOCK, signal); }
EXPORT int sigrelse(int signal) { return change_one(SIG_UNBLOCK, signal); }

static void before_jump(const struct __jmp_buf_tag *target) {
    bool is_in_handler = task_self && lane_is_handler(task_lane(task_self));
    struct task *self = target->__mask_was_saved || is_in_handler ? runtime_enter() : NULL;
    if (!self)
        return;
    lanes_leave_handlers(self);
    if (target->__mask_was_saved)
        signal_change_mask(self, SIG_SETMASK, signal_set_of(&target->__saved_mask));
    runtime_leave(self);
}

_Noreturn void __longjmp_chk(struct __jmp_buf_tag target[1], int value);

#define INTERPOSE_JUMP(function)                                                                   \
    EXPORT void function(struct __jmp_buf_tag target[1], int value) {                              \
        before_jump(target);                                                                       \
        REAL(function)(target, value);                                                             \
        __builtin_unreachable();                                                                   \
    }

INTERPOSE_JUMP(longjmp)
INTERPOSE_JUMP(siglongjmp)
INTERPOSE_JUMP(__longjmp_chk)
