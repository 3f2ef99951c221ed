// Its race needs a file, a variable and a library. Macros cure it, or only keep it from happening.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef LIBRARY
int total;
void add(void) {
#ifdef FIXED
    __atomic_fetch_add(&total, 1, __ATOMIC_SEQ_CST);
#else
    total++;
#endif
}
#else
void add(void);
static int is_idle;

static void *work(void *unused) {
#ifdef REPLACED
    static _Atomic int count;
    count++;
#else
    if (!is_idle)
        add();
#endif
    return unused;
}

static const char *batch;
__attribute__((constructor)) static void configure(void) { batch = getenv("BATCH"); }

int main(void) {
#ifdef EARLY_STATUS
    if (getenv("PATH"))
        return EARLY_STATUS;
#endif
    FILE *jobs = fopen("jobs.txt", "r");
    if (!jobs || !batch || *batch != 'o')
        return 0;
    int mode = fgetc(jobs), is_serial = mode == '0';
    is_idle = mode == '-';
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        pthread_create(&threads[i], NULL, work, NULL);
        if (is_serial)
            pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < 2 && !is_serial; i++)
        pthread_join(threads[i], NULL);
}
#endif
