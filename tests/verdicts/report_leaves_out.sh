#!/bin/bash
# A report that cannot show every frame, held lock or waiting thread says so, and a whole one does not.
cd "$(mktemp -d)" && work=$PWD && trap 'rm -rf "$work"' EXIT || exit 2
{
    cat <<'C'
#include <pthread.h>
#include <semaphore.h>
sem_t never;
pthread_mutex_t locks[LOCKS];
void level1(void) { sem_wait(&never); }
C
    for level in $(seq 2 70); do echo "void level$level(void) { level$((level - 1))(); }"; done
    cat <<'C'
void *run(void *unused) { sem_wait(&never); return unused; }
int main(void) {
    pthread_t thread;
    sem_init(&never, 0, 0);
    for (int i = 1; i < THREADS; i++) pthread_create(&thread, 0, run, 0);
    for (int i = 0; i < LOCKS; i++) pthread_mutex_lock(&locks[i]);
    LEVEL();
}
C
} >p.c
# times_told FRAMES LOCKS THREADS
times_told() {
    rm -rf out
    conzz-cc -g -O0 -pthread -DLEVEL="level$(($1 - 1))" -DLOCKS="$2" -DTHREADS="$3" p.c -o p || return
    conzz-fuzz --engine builtin --seed 1 --first --runs 20 -o out -- ./p &>log
    grep -q 'found: deadlock' log && grep -c 'limit report was reached' log
}
told="$(times_told 64 16 32) $(times_told 65 1 2) $(times_told 2 17 2) $(times_told 2 1 33)"
echo "$told"
[[ $told == "0 1 1 1" ]]
