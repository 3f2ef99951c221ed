#!/bin/bash
# In a copy that is made as runs come to its parts, a race is found, named in the user's own program
# and replayed. A program that writes through a built-in path is refused, and yields no finding.
set -eu
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
mkdir -p "$work/tree/data" && cd "$work/tree" && truncate -s 1G large && echo 7 >data/count
cat >p.c <<'C'
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
struct { int unused, total; } tally;
static void *add(void *unused) { tally.total++; return unused; }
int main(void) {
    FILE *file = fopen(FOLDER "/count", "r+");
    assert(file && fgetc(file) == '7' && remove(FOLDER "/count") == 0);
    pthread_t thread;
    pthread_create(&thread, NULL, add, NULL);
    add(NULL);
    return pthread_join(thread, NULL);
}
C
conzz-cc -g -pthread -DFOLDER='"data"' p.c -o relative
conzz-cc -g -pthread -DFOLDER="\"$PWD/data\"" p.c -o absolute
snapshot() { find . -printf '%p %m %s %T@ %C@\n' | sort; }
snapshot >../before
expect() { # The status, then the command.
    local status=0
    CONZZ_FILES=copy "${@:2}" >../log 2>&1 || status=$?
    [[ $status == "$1" ]] || { cat ../log && echo "status $status from ${*:2}" && exit 1; }
}

expect 1 conzz-fuzz --engine builtin --seed 1 --runs 100 -o ../found -- ./relative
expect 1 conzz-validate ../found
grep -q 'tally\.total' ../log
[[ $(grep -rh '"module"' ../found/findings | tr -d ' ,' | sort -u | grep relative) == "\"module\":\"$(realpath relative)\"" ]]

expect 2 conzz-fuzz --engine builtin --seed 1 --runs 100 -o ../refused -- ./absolute
grep -q 'absolute called openat on .*/data/count' ../log
grep -q 'CONZZ_FILES=shared' ../log
[[ -z $(find ../refused -name 'witness*') ]]
snapshot | diff ../before -
