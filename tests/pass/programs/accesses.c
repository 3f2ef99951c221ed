// Hooks name every byte of shared memory that the program touches, and no other.
#include <string.h>

#define KEEP __attribute__((noinline))

struct wide {
    long parts[5];
};

char byte;
short half;
int word, guarded, cells[200], marks[200] = {[5] = 1, [7] = 1, [50] = -1};
long double odd;
struct wide wide, copy;
const int table[3] = {1, 2, 3};
int *volatile escaped;

KEEP void scalars(int index) {
    byte = 1;            // HOOKS: write byte 0-1
    half = (short)word;  // HOOKS: write half 0-2, read word 0-4
    odd = 2;             // HOOKS: write odd 0-10
    volatile int mine;   // HOOKS: none
    mine = table[index]; // HOOKS: none
    volatile int lent;
    escaped = (int *)&lent; // HOOKS: write escaped 0-8
    lent = mine;            // HOOKS: write ? 0-4
}

KEEP void increment(void) {
    word++; // HOOKS: write word 0-4, -O0: read word 0-4
}

KEEP int reloads(char *alias, int is_odd, int synchronises) {
    int sum = word; // HOOKS: read word 0-4
    if (is_odd)
        *alias = 1;
    sum += word; // HOOKS: read word 0-4
    *alias = 2;
    word = sum; // HOOKS: write word 0-4
    if (synchronises)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    *alias = 3;
    return word; // HOOKS: read word 0-4
}

KEEP int read_if(int is_owner) {
    return is_owner ? guarded : 0; // HOOKS: none
}

KEEP long first_part(struct wide value) { return value.parts[0]; }

KEEP void blocks(size_t size) {
    memset(cells, 1, size);          // HOOKS: write cells 0-10
    memmove(cells + 1, marks, size); // HOOKS: write cells 4-14, read marks 0-10
    copy = wide;                     // HOOKS: write copy 0-40, read wide 0-40
}

KEEP long by_value(void) {
    return first_part(wide); // HOOKS: read wide 0-40
}

KEEP void sweep_up(int *to, int count) {
    for (int at = 0; at < count; at++)
        to[at] = at; // HOOKS: write cells 12-404
}

KEEP int sweep_down(const int *from, long count) {
    int sum = 0;
    while (count-- > 0)
        sum = sum * 3 % 1001 + from[count]; // HOOKS: read cells 8-300
    return sum;
}

KEEP void every_other(int *to, int count) {
    for (int at = 0; at < count; at += 2)
        to[at] = at; // HOOKS: write cells 0-4 8-12 16-20 24-28 32-36
}

KEEP void only_marked(int count) {
    for (int at = 0; at < count; at++)
        if (marks[at])      // HOOKS: read marks 0-160
            cells[at] = at; // HOOKS: write cells 20-24 28-32
}

KEEP int leaves_early(int count) {
    int at = 0;
    for (; at < count; at++)
        if (marks[at] < 0) // HOOKS: read marks 0-204
            break;
    return at;
}

KEEP void rows(int *to, int height, int width) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            to[y * 50 + x] = x; // HOOKS: write cells 0-148 200-348 400-548
}

KEEP void never_runs(int *to, int count) {
    for (int at = 0; at < count; at++)
        to[at] = at; // HOOKS: none
}

KEEP __attribute__((no_sanitize("thread"))) void exempt(void) {
    word = 3;                                        // HOOKS: none
    __atomic_store_n(&guarded, 1, __ATOMIC_RELAXED); // HOOKS: store relaxed guarded 0-4
}

int main(void) {
    scalars(1);
    increment();
    reloads(&byte, 1, 0);
    volatile long kept = read_if(0);
    blocks(10);
    kept = by_value();
    sweep_up(cells + 3, 98);
    kept = sweep_down(cells + 2, 73);
    every_other(cells, 9);
    only_marked(40);
    kept = leaves_early(200);
    rows(cells, 3, 37);
    never_runs(cells, 0);
    exempt();
    return kept != 50;
}
