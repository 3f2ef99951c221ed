// EXPECT: clean
// NEEDS: core
// ABOUT: Plain data is published, and later freed, through relaxed atomics paired with release and
// acquire fences.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct survey {
    int question;
    int answers[2];
    atomic_int holders;
};
static _Atomic(struct survey *) board;
static int result;

static void drop(struct survey *s) {
    atomic_thread_fence(memory_order_release);
    if (atomic_fetch_sub_explicit(&s->holders, 1, memory_order_relaxed) != 1)
        return;
    atomic_thread_fence(memory_order_acquire);
    result = s->answers[0] + s->answers[1];
    free(s);
}

static void *respond(void *arg) {
    int seat = *(int *)arg;
    struct survey *s;
    while (!(s = atomic_load_explicit(&board, memory_order_relaxed))) {
    }
    atomic_thread_fence(memory_order_acquire);
    s->answers[seat] = s->question + seat;
    drop(s);
    return NULL;
}

int main(void) {
    struct survey *s = malloc(sizeof *s);
    if (!s)
        return 0;
    int seats[2] = {0, 1};
    pthread_t t[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&t[i], NULL, respond, &seats[i]);
    s->question = 7;
    atomic_init(&s->holders, 3);
    atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&board, s, memory_order_relaxed);
    drop(s);
    for (int i = 0; i < 2; i++)
        pthread_join(t[i], NULL);
    assert(result == 15);
    return 0;
}
