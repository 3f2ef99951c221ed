#!/bin/bash
# A campaign that searched next to nothing does not look clean, by its status or in junit.xml.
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
    if (count > 1) return perror(words[1]), 1;
    pthread_t a;
    pthread_create(&a, NULL, add, NULL);
    pthread_join(a, NULL);
}
C
conzz-cc -g -O1 -pthread p.c -o p || exit 2
judge() {
    local what=$1; shift; rm -rf out
    conzz-fuzz -o out --runs 50 "$@" >/dev/null 2>&1 && echo "FAULT: status 0 when $what" && fault=1
    grep -Eq '<(error|failure|skipped)' out/junit.xml || { echo "FAULT: junit.xml is all green when $what"; fault=1; }
}
judge "the test fails before its first thread" -- ./p missing.conf
{ echo ./p; seq 18 | sed 's,^,./not_built ,'; } > tests.txt
judge "18 of 19 tests cannot start" --strict --suite tests.txt
conzz-fuzz -o lenient --runs 50 --suite tests.txt >/dev/null 2>&1 || { echo "FAULT: a suite's status changed without --strict"; fault=1; }
judge "the program is not instrumented" -- /bin/true
exit $fault
