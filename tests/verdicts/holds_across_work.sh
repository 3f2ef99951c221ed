#!/bin/bash
# A bug is found whatever sort of long work lies between its two operations. A hold that ends while
# the others may still be on their way is reported as a limit.
cd "$(mktemp -d)" && work=$PWD && trap 'rm -rf "$work"' EXIT || exit 2
cat > p.c <<'C'
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
int plain;
atomic_int ready;
atomic_long turns;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
sem_t asked[3], answered;

void locks(void) {
    for (int i = 0; i < 200000; i++) pthread_mutex_lock(&lock), pthread_mutex_unlock(&lock);
}
void sleeps(void) {
    for (int i = 0; i < 10000; i++) usleep(100);
}
void child(void) { assert(system("sleep 0.2") == 0); }
void slow_child(void) { assert(system("sleep 2.5") == 0); }
void relock(void) { pthread_mutex_lock(&lock), pthread_mutex_unlock(&lock); }
void child_then_lock(void) { assert(system("sleep 0.04") == 0), relock(); }
void slow_child_then_lock(void) { assert(system("sleep 0.3") == 0), relock(); }
void counts(void) {
    while (!ready) turns++;
}
void spins(void) {
    while (!ready) {}
}
static void *answer(void *question) {
    for (;;) sem_wait(question), sem_post(&answered);
}
void rotation(void) {
    pthread_t thread;
    sem_init(&answered, 0, 0);
    for (int i = 0; i < 3; i++) sem_init(&asked[i], 0, 0), pthread_create(&thread, NULL, answer, &asked[i]);
    for (int i = 0; i < 30000; i++) sem_post(&asked[i % 3]), sem_wait(&answered);
}
static void *run(void *unused) {
    WORK();
    LAST;
    return unused;
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
    FIRST;
    ready = 1;
    pthread_join(thread, NULL);
}
C
# search WORK FIRST LAST RUNS CONDITION
search() {
    rm -rf out
    conzz-cc -g -O1 -pthread -DWORK="$1" -DFIRST="$2" -DLAST="$3" p.c -o p || exit 2
    conzz-fuzz --engine builtin --seed 1 --first --runs "$4" -o out -- ./p &>log
    python3 - "$@" <<'PYTHON' || exit 1
import glob, json, sys
summary, log = json.load(open("out/summary.json")), open("log").read()
kinds, limits = [each["kind"] for each in summary["findings"]], summary["tests"][0]["limits"]
decisions = [len(json.load(open(path))["decisions"]) for path in glob.glob("out/findings/*/witness")]
assert eval(sys.argv[5]) and all(name in log for name in limits), (sys.argv, kinds, limits, log)
PYTHON
}
search locks plain=1 plain=2 6 'kinds == ["race"]'
search sleeps plain=1 plain=2 6 'kinds == ["race"]'
search child plain=1 plain=2 4 'kinds == ["race"]'
search child_then_lock 'plain=1, relock()' plain=2 100 'kinds == ["race"]'
search rotation plain=1 plain=2 4 'kinds == ["race"] and decisions[0] < 20000'
search locks '' 'assert(ready)' 40 'kinds == ["assertion"]'
search spins plain=1 plain=2 40 'not kinds and not limits'
search counts plain=1 plain=2 12 'not kinds and limits["holds"]'
search locks plain=1 plain=2 1 'not kinds and limits["untried"] == 1'
search slow_child plain=1 plain=2 2 'not kinds and limits["outside_holds"]'
search slow_child_then_lock 'plain=1, relock()' plain=2 8 'not kinds and limits["outside_holds"]'
