// One bug of each kind, picked by the argument. -DFIXED cures them all, and -DNEW_BUG adds one
// behind the CHECK helper. Do not edit: the stored witnesses name these lines by their text.
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef FIXED
enum { IS_FIXED = true };
#else
enum { IS_FIXED = false };
#endif

#define CHECK(condition) check(condition, #condition)

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
int total, stage, *cell;

__attribute__((noinline)) static void check(bool holds, const char *text) {
    if (!holds) {
        fprintf(stderr, "check failed: %s\n", text);
        abort();
    }
}

static pthread_t start(void *(*work)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    if (IS_FIXED)
        pthread_join(thread, NULL);
    return thread;
}

static int finish(pthread_t thread) { return IS_FIXED ? 0 : pthread_join(thread, NULL); }

static void *add(void *unused) {
    total++;
    return unused;
}

static int race_on_global(void) {
    pthread_t thread = start(add);
    printf("%d in total\n", total);
    return finish(thread);
}

static void *clear(void *unused) {
    *cell = 0;
    return unused;
}

static int race_on_input(void) {
    if (getchar() != 'R')
        return 0;
    cell = calloc(1, sizeof *cell);
    pthread_t thread = start(clear);
    *cell = 7;
    return finish(thread);
}

static void *lock_backwards(void *unused) {
    pthread_mutex_lock(&second);
    pthread_mutex_lock(&first);
    pthread_mutex_unlock(&first);
    pthread_mutex_unlock(&second);
    return unused;
}

static int deadlock(void) {
    pthread_t thread = start(lock_backwards);
    pthread_mutex_lock(&first);
    pthread_mutex_lock(&second);
    pthread_mutex_unlock(&second);
    pthread_mutex_unlock(&first);
    return finish(thread);
}

static void *use(void *unused) {
    pthread_mutex_lock(&first);
    total = *cell;
    pthread_mutex_unlock(&first);
    return unused;
}

static int use_after_free(void) {
    cell = calloc(1, sizeof *cell);
    pthread_t thread = start(use);
    pthread_mutex_lock(&first);
    free(cell);
    pthread_mutex_unlock(&first);
    return finish(thread);
}

static void *advance(void *unused) {
    for (int step = 0; step < 2; step++) {
        pthread_mutex_lock(&first);
        stage++;
        pthread_mutex_unlock(&first);
    }
    return unused;
}

static int glimpse_stage(void) {
    pthread_t thread = start(advance);
    pthread_mutex_lock(&first);
    int seen = stage;
    pthread_mutex_unlock(&first);
    finish(thread);
    return seen;
}

static int assertion(void) {
    int seen = glimpse_stage();
    assert(seen != 1);
    return 0;
}

static int failure(void) {
    if (glimpse_stage() != 1)
        return 0;
    puts("not ok: the work was half done");
    return 1;
}

static int helper(void) {
    int seen = glimpse_stage();
    CHECK(seen >= 0);
    CHECK(seen != 1);
#ifdef NEW_BUG
    CHECK(seen != 2);
#endif
    return 0;
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        int (*run)(void);
    } tests[] = {{"race", race_on_global}, {"input", race_on_input}, {"deadlock", deadlock},
                 {"free", use_after_free}, {"assertion", assertion}, {"failure", failure},
                 {"helper", helper}};
    for (size_t i = 0; count == 2 && i < sizeof tests / sizeof *tests; i++)
        if (strcmp(words[1], tests[i].name) == 0)
            return tests[i].run();
    return 2;
}
