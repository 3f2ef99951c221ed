#!/bin/bash
# Plain runs fit --timeout, and the slower runs that check accesses do not. With an obvious race in
# the program, the status is never 0.
cd "$(mktemp -d)" && work=$PWD && trap 'rm -rf "$work"' EXIT || exit 2
fault=0
cat > p.c <<'C'
#include <pthread.h>
volatile long rows[2][4096];
int finished;
static void *sum(void *row) {
    for (int round = 0; round < 5000; round++)
        for (int i = 0; i < 1000; i++) rows[row != NULL][i] += round;
    finished++;
    return NULL;
}
int main(void) {
    pthread_t a, b;
    pthread_create(&a, NULL, sum, NULL);
    pthread_create(&b, NULL, sum, &a);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
}
C
conzz-cc -g -O1 -pthread p.c -o p || exit 2
start=$(date +%s%N); ./p; limit=$((($(date +%s%N) - start) * 4 / 1000000))ms # Four times a native run.
conzz-fuzz --seed 1 --runs 30 --timeout $limit -- ./p >/dev/null 2>log &&
    echo "FAULT: status 0 with --timeout $limit; $(grep -o '[0-9]* runs* timed out' log)" && fault=1
exit $fault
