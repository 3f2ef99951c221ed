#include "runtime/shortcuts/in_place/fibers.h"

#include "runtime/arch/fast_path/real_call.h"
#include "runtime/arch/fast_path/switch.h"
#include "runtime/base/compiler.h"
#include "runtime/shortcuts/in_place/in_place.h"

enum { MOST_FIBERS = 1024 };

struct fiber *fiber_running;

static struct {
    struct fiber *next;
    int count;
} turns;

static struct fiber fibers[MOST_FIBERS] SPARSE; // Their ids count up from the process's.

void fibers_begin(uint64_t blocked_signals) {
    fiber_running = &fibers[turns.count++];
    fiber_running->tid = (int)REAL_CALL(SYS_getpid);
    fiber_running->blocked_signals = blocked_signals;
    REAL_CALL(SYS_sigaltstack, NULL, &fiber_running->alternate_stack);
}

bool fiber_exists(long tid) { return tid >= fibers->tid && tid < fibers->tid + turns.count; }

int fiber_clone(const struct trap_frame *call, uintptr_t stack, void *thread_pointer, int *tid) {
    if (turns.count == MOST_FIBERS)
        in_place_abandon("more than 1024 threads");
    struct trap_frame *frame = (struct trap_frame *)(stack - TRAP_RED_ZONE) - 1;
    *frame = *call;
    frame->number = 0;
    struct fiber *creator = fiber_running, *child = &fibers[turns.count];
    *child = (struct fiber){.context = context_make(frame, trap_return, thread_pointer),
                            .tid = fibers->tid + turns.count++,
                            .cleared_at_exit = tid,
                            .blocked_signals = creator->blocked_signals,
                            .alternate_stack.ss_flags = SS_DISABLE};
    *tid = child->tid;
    turns.next = creator;
    fiber_running = child;
    context_switch(&creator->context, child->context);
    return child->tid;
}

void fiber_choose_next(int tid) {
    turns.next = fiber_exists(tid) ? &fibers[tid - fibers->tid] : NULL;
}

void fiber_yield(void) {
    struct fiber *self = fiber_running;
    if (!turns.next || turns.next == self)
        in_place_abandon("a thread that runs outside the scheduler");
    fiber_running = turns.next;
    turns.next = NULL;
    context_switch(&self->context, fiber_running->context);
}

void fiber_exit(void) {
    const struct robust_list_head *robust = fiber_running->robust_list;
    if (!fiber_running->cleared_at_exit)
        in_place_abandon("the end of the first thread");
    if (robust && robust->list.next != &robust->list)
        in_place_abandon("a thread that ends with a robust mutex");
    *fiber_running->cleared_at_exit = 0;
    fiber_yield();
    in_place_abandon("a thread that runs after its end");
}
