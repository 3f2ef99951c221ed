#include "runtime/shortcut/in_place/fibers.h"

#include "runtime/base/arena.h"
#include "runtime/shortcut/in_place/in_place.h"
#include "runtime/shortcut/in_place/real_call.h"

enum { MOST_FIBERS = 1024 };

struct context_frame {
    uint32_t vector_control;
    uint16_t float_control;
    void *thread_pointer;
    uint64_t registers[6];
    const void *code;
};

struct fiber *fiber_running;

static struct fiber *next;
static int count;
static struct fiber fibers[MOST_FIBERS] SPARSE; // Their ids count up from the process's.

void *context_make(void *stack, const void *code, void *thread_pointer) {
    struct context_frame *frame = (struct context_frame *)stack - 1;
    *frame = (struct context_frame){
        .vector_control = __builtin_ia32_stmxcsr(), .thread_pointer = thread_pointer, .code = code};
    __asm__("fnstcw %0" : "=m"(frame->float_control));
    return frame;
}

void fibers_begin(uint64_t blocked_signals) {
    fiber_running = &fibers[count++];
    fiber_running->tid = (int)REAL_CALL(SYS_getpid);
    fiber_running->blocked_signals = blocked_signals;
    REAL_CALL(SYS_sigaltstack, NULL, &fiber_running->alternate_stack);
}

bool fiber_exists(long tid) { return tid >= fibers->tid && tid < fibers->tid + count; }

int fiber_clone(const struct trap_frame *call, uintptr_t stack, void *thread_pointer, int *tid) {
    if (count == MOST_FIBERS)
        in_place_abandon("more than 1024 threads");
    struct trap_frame *frame = (struct trap_frame *)(stack - TRAP_RED_ZONE) - 1;
    *frame = *call;
    frame->number = 0;
    struct fiber *creator = fiber_running, *child = &fibers[count];
    *child = (struct fiber){.context = context_make(frame, trap_return, thread_pointer),
                            .tid = fibers->tid + count++,
                            .cleared_at_exit = tid,
                            .blocked_signals = creator->blocked_signals,
                            .alternate_stack.ss_flags = SS_DISABLE};
    *tid = child->tid;
    next = creator;
    fiber_running = child;
    context_switch(&creator->context, child->context);
    return child->tid;
}

void fiber_choose_next(int tid) { next = fiber_exists(tid) ? &fibers[tid - fibers->tid] : NULL; }

void fiber_yield(void) {
    struct fiber *self = fiber_running;
    if (!next || next == self)
        in_place_abandon("a thread that runs outside the scheduler");
    fiber_running = next;
    next = NULL;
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
