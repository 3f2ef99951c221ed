#!/bin/bash
# When the budget ends before the suite does, resumed campaigns go on to its last test.
cd "$(mktemp -d)" && work=$PWD && trap 'rm -rf "$work"' EXIT || exit 2
fault=0
cat > p.c <<'C'
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int total;
static void *add(void *on) { if (on) total++; return NULL; }
int main(int count, char **words) {
    pthread_t a, b;
    void *on = *words[1] == 'r' ? &total : NULL;
    pthread_create(&a, NULL, add, on);
    pthread_create(&b, NULL, add, on);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
}
C
conzz-cc -g -O1 -pthread p.c -o p || exit 2
{ seq 40 | sed 's,^,./p ,'; echo './p racy'; } > tests.txt
for _ in $(seq 10); do conzz-fuzz --runs 40 --suite tests.txt >/dev/null 2>log; [ $? = 1 ] && exit 0; done
echo "FAULT: after ten campaigns, $(grep -o 'the campaign ended before.*' log)"; fault=1
exit $fault
