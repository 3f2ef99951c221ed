#!/bin/bash
# Each program fails an assertion under a schedule of two periods. So a search either finds that or
# does not claim two periods; and of a correct program it still claims all twelve.
cd "$(mktemp -d)" && work=$PWD && trap 'rm -rf "$work"' EXIT || exit 2
cat > roles.c <<'C'
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>
static atomic_int progress;
static void *worker(void *number) {
    if ((long)number == THREADS - 1) {
        if (SLEEPS)
            usleep(40000);
        for (int i = 0; i < 40; i++)
            progress++;
    }
    assert((long)number == THREADS - 1 || progress != BAD);
    return NULL;
}
int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, worker, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
C
# search THREADS BAD SLEEPS CONDITION
search() {
    rm -rf out
    conzz-cc -O0 -g -pthread -DTHREADS="$1" -DBAD="$2" -DSLEEPS="$3" roles.c -o roles || exit 2
    conzz-fuzz --engine builtin --seed 1 --runs 1000 --strategy period -o out -- ./roles &>log
    python3 - "$@" <<'PYTHON' || exit 1
import json, sys
summary = json.load(open("out/summary.json"))
claim, found = summary["exhausted_periods"], len(summary["findings"])
assert eval(sys.argv[4]), (sys.argv, claim, found)
PYTHON
}
search 2 17 0 'found'                # Twins whose arguments differ.
search 2 38 0 'found'                # A turn of the loop that the trace does not list.
search 5 17 0 'found'                # More twins than the first rounds take.
search 2 17 1 'found or claim < 2'   # A period that begins with a sleep.
search 2 99 0 'claim == 12 and not found'
