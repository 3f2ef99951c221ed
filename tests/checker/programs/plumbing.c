// Pairs of bugs that go through one helper, and single bugs with two callers. argv[1] picks some.
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef IS_FIRST_FIXED
#define IS_FIRST_FIXED 0
#endif

static int parse(const char *text, long *result) {
    char *end;
    errno = 0;
    long number = strtol(text, &end, 10);
    if (errno || *end)
        return 0;
    *result = number;
    return 1;
}

long width, height;
static void *set_width(void *text) { return parse(text, &width) ? text : NULL; }
static void *set_height(void *text) { return parse(text, &height) ? text : NULL; }

static void expect(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "expected %s\n", what);
        abort();
    }
}

#define TIMES_4(statement) statement statement statement statement
static void expect_at_length(int holds) {
    TIMES_4(TIMES_4(TIMES_4(if (holds < 0) puts("odd");)))
    if (!holds)
        abort();
}
#ifdef LONG_HELPER
#define expect(holds, what) expect_at_length(holds)
#endif

static atomic_int inside, turns;
static void *enter(void *unused) {
    expect(inside++ == 0, "nobody inside");
    inside--;
    return unused;
}
static void *take_turn(void *unused) {
    int mine = ++turns;
    expect(turns == mine, "our turn");
    return unused;
}

static void release(void *block) { free(block); }
static char *_Atomic name, *_Atomic label;
static void *drop_name(void *unused) {
    release(name);
    name = NULL;
    return unused;
}
static void *drop_label(void *unused) {
    release(label);
    label = NULL;
    return unused;
}

// It knows its struct and forgets its lock, so it is at fault whoever calls it.
struct account {
    pthread_mutex_t lock;
    long balance;
} savings, current;
static void deposit(struct account *account, long sum) { account->balance += sum; }
static void *pay_wages(void *unused) {
    deposit(&current, 1);
    return unused;
}
static void *pay_interest(void *unused) {
    deposit(&savings, 2);
    return unused;
}

static void twice(void *(*function)(void *), int is_in_turn) {
    pthread_t one, other;
    pthread_create(&one, NULL, function, "7");
    if (is_in_turn)
        pthread_join(one, NULL);
    pthread_create(&other, NULL, function, "8");
    if (!is_in_turn)
        pthread_join(one, NULL);
    pthread_join(other, NULL);
}

int main(int argc, char **argv) {
    static const struct {
        const char *mode;
        void *(*first)(void *), *(*second)(void *);
    } pairs[] = {{"parser", set_width, set_height},
                 {"check", enter, take_turn},
                 {"free", drop_name, drop_label},
                 {"owner", pay_wages, pay_interest}};
    name = strdup("name");
    label = strdup("label");
    for (size_t i = 0; argc > 1 && i < sizeof pairs / sizeof *pairs; i++) {
        if (strcmp(argv[1], pairs[i].mode) != 0)
            continue;
        twice(pairs[i].first, IS_FIRST_FIXED);
        twice(pairs[i].second, 0);
    }
}
