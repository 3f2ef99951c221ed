// A test program with two flaky cases, whose complaints hold numbers and addresses that vary.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_int counter;

static void *count(void *unused) {
#ifdef FIXED
    counter++;
#else
    counter = counter + 1;
#endif
    return unused;
}

static int run_case(int number, const char *name, int threads, int is_early) {
    pthread_t workers[3];
    counter = 0;
    for (int i = 0; i < threads; i++)
        pthread_create(&workers[i], NULL, count, NULL);
    int early = counter;
    for (int i = 0; i < threads; i++)
        pthread_join(workers[i], NULL);
    int is_ok = is_early ? early == 0 : counter == threads;
    printf("%s %d - %s: saw %d at %p\n", is_ok ? "ok" : "not ok", number, name, counter,
           malloc(16 * (size_t)(1 + early)));
    return is_ok;
}

int main(void) {
    puts("# error paths are tested elsewhere");
    return !run_case(1, "lost update", 3, 0) || !run_case(2, "early start", 1, 1);
}
