// Loops give way, calls keep their position, and no kind of control flow is broken by the copy.
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

volatile int released, sink, other_sink;
int cells[100];
jmp_buf escape;

KEEP void waits(void) {
    while (!released) { // HOOKS: spin, read released 0-4
    }
}

KEEP void called_in_loop(void) { sink = 0; }
KEEP void helper(void) { sink = 2; }

KEEP void hundred_laps(int count) {
#pragma nounroll
    do
        called_in_loop();
    while (count-- > 0);
}

KEEP int bounded(int count) {
    int sum = 0;
    for (int at = 0; at < count; at++) // HOOKS: -O0: quantum
        sum = sum * 5 % 999 + cells[at];
    return sum;
}

// clang-format off
KEEP void irreducible(int count) {
    if (count & 1) goto b;
    a: sink = count; b: other_sink = 1; if (count-- > 0) goto a; // HOOKS: quantum, write sink 0-4, write other_sink 0-4
}
// clang-format on

KEEP int uncloned_computed_goto(int step) {
    static void *const steps[] = {&&again, &&done};
again:
    sink = step; // HOOKS: write sink 0-4
    goto *steps[++step > 30];
done:
    return step;
}

KEEP int uncloned_assembly_goto(void) {
    sink = 1; // HOOKS: write sink 0-4
    __asm__ goto("jmp %l0" ::: : taken);
    return 0;
taken:
    return 1;
}

KEEP void uncloned_assembly_label(void) {
    sink = 1;
    __asm__ volatile("only_once: nop");
}

KEEP int count_down(int left) {
    if (left == 0)
        return getpid() > 0;
    int (*volatile next)(int) = count_down;
    __attribute__((musttail)) return next(left - 1);
}

__attribute__((naked, noinline)) int naked(void) { __asm__("mov $7, %eax; ret"); }

static int chosen(void) { return 7; }
KEEP static int (*choose(void))(void) { return sink ? NULL : chosen; }
int (*resolver(void))(void) { return choose(); }
int resolved(void) __attribute__((ifunc("resolver")));

KEEP void jump(void) { longjmp(escape, 1); }

static int by_size(const void *left, const void *right) {
    helper();
    return *(const int *)left - *(const int *)right;
}

KEEP int variable_array(int count) {
    volatile int array[count];
    array[count - 1] = count; // HOOKS: none
    return array[count - 1];
}

__attribute__((weak)) void replaceable(void) {}

KEEP double boundaries(void (*indirect)(void), double angle) {
    getppid();         // HOOKS: outside
    indirect();        // HOOKS: inside
    replaceable();     // HOOKS: inside
    waits();           // HOOKS: none
    return cos(angle); // HOOKS: none
}

#define BRANCHES(name)                                                                                                 \
    KEEP void name(int is_left) {                                                                                      \
        if (is_left)                                                                                                   \
            sink = 1;                                                                                                  \
        else                                                                                                           \
            helper();                                                                                                  \
    }

BRANCHES(takes_left)
BRANCHES(takes_right)
BRANCHES(takes_both)

int main(void) {
    released = getenv("RECORDER_LOG") == NULL; // Otherwise the recorder ends the wait.
    hundred_laps(100);
    irreducible(50);
    uncloned_assembly_label();
    takes_left(1), takes_right(0), takes_both(1), takes_both(0);
    if (setjmp(escape) == 0)
        jump();
    qsort(cells, 5, sizeof *cells, by_size);
    return !(boundaries(replaceable, 0) == 1 && bounded(100) == 0 && uncloned_computed_goto(0) == 31 &&
             uncloned_assembly_goto() && count_down(1000) && naked() == resolved() && variable_array(9) == 9);
}
