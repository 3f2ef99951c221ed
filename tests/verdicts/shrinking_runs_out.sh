#!/bin/bash
# Every byte of the input matters. With many, the trials of shrinking run out, and that is told.
cd "$(mktemp -d)" && work=$PWD && trap 'rm -rf "$work"' EXIT || exit 2
cat > p.c <<'C'
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
void *run(void *unused) {
    int expected = 0;
    while (getchar() == 1 + expected % 251) expected++;
    assert(expected < BYTES);
    return unused;
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
    return pthread_join(thread, NULL);
}
C
# search BYTES IS_MINIMAL
search() {
    rm -rf in out && mkdir in
    python3 -c "open('in/seed', 'wb').write(bytes(1 + i % 251 for i in range($1)))"
    conzz-cc -g -O1 -pthread -DBYTES="$1" p.c -o p || exit 2
    conzz-fuzz --engine builtin --seed 1 --first --runs 2000 -i in -o out -- ./p &>log
    python3 - "$2" <<'PYTHON' || { cat log; exit 1; }
import glob, json, sys
is_minimal = sys.argv[1] == "yes"
(path,) = glob.glob("out/findings/*/finding.json")
assert json.load(open(path))["witness"].get("minimal", False) == is_minimal
assert ("limit shrinking was reached" in open("log").read()) != is_minimal
PYTHON
}
search 8 yes
search 400 no
