#!/bin/bash
# Eight variables are reached through one pair of accessors. Handshakes order the first six, and a
# lock happens to order the other two. Each is a candidate of its own, so both races get a try.
cd "$(mktemp -d)" && work=$PWD && trap 'rm -rf "$work"' EXIT || exit 2
cat > p.c <<'C'
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
long a, b, c, d, e, f, size, owner, sum;
sem_t ready, first_done;
pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

INLINING long get(const long *word) { return *word; }
INLINING void put(long *word, long value) { *word = value; }
void write_log(void) { pthread_mutex_lock(&log_lock), pthread_mutex_unlock(&log_lock); }

void *run(void *unused) {
    sem_wait(&ready);
    sum += get(&a);
    sum += get(&b);
    sum += get(&c);
    sum += get(&d);
    sum += get(&e);
    sum += get(&f);
    sleep(5), write_log();
    sum += get(&size);
    sem_post(&first_done);
    sleep(5), write_log();
    sum += get(&owner);
    return unused;
}
int main(void) {
    pthread_t thread;
    sem_init(&ready, 0, 0), sem_init(&first_done, 0, 0);
    pthread_create(&thread, NULL, run, NULL);
    put(&a, 1);
    put(&b, 1);
    put(&c, 1);
    put(&d, 1);
    put(&e, 1);
    put(&f, 1);
    sem_post(&ready);
    put(&size, 1);
    write_log(), sem_wait(&first_done);
    put(&owner, 1);
    write_log();
    return pthread_join(thread, NULL);
}
C
for inlining in 'static inline __attribute__((always_inline))' '__attribute__((noinline))'; do
    rm -rf out
    conzz-cc -g -O1 -pthread -DINLINING="$inlining" p.c -o p || exit 2
    conzz-fuzz --engine builtin --seed 1 --runs 300 -o out -- ./p &>log
    python3 - <<'PYTHON' || { cat log; exit 1; }
import json
summary = json.load(open("out/summary.json"))
assert sorted(each["title"].split("`")[1] for each in summary["findings"]) == ["owner", "size"]
assert summary["unproven_candidates"] == 6
PYTHON
done
