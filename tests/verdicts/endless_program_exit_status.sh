#!/bin/sh
# A proven race in a program that never ends is status 1.
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT && cd "$work" || exit 2
cat > program.c <<'END'
#include <pthread.h>
#include <unistd.h>
int ticks;
static void *tick(void *arg) { for (;;) { ticks++; usleep(1000); } return arg; }
int main(void) { pthread_t other; pthread_create(&other, 0, tick, 0); tick(0); }
END
conzz-cc -O1 -pthread program.c -o program || exit 2
conzz-fuzz --engine builtin --seed 1 --runs 10 --timeout 500ms -- ./program > report.txt
status=$?
echo "exit status $status, $(grep -c '^race on' report.txt) races printed"
[ "$status" = 1 ]
