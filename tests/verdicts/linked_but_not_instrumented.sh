#!/bin/sh
# Objects from another compiler, linked by conzz-cc, are no instrumented program.
set -u
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
mkdir "$work/run" && cd "$work/run" || exit 2
cat > race.c <<'C'
#include <pthread.h>
int hits;
static void *count(void *unused) { hits++; return unused; }
int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, count, NULL);
    count(NULL);
    return pthread_join(other, NULL);
}
C
cc -O1 -c race.c && conzz-cc race.o -o race || exit 2
conzz-fuzz --runs 200 -o "$work/out" -- ./race
[ $? = 2 ]
