#!/bin/bash
# A program with two million calling contexts passes the limits on keeping and on listing them, and
# the verdict says so.
cd "$(mktemp -d)" && work=$PWD && trap 'rm -rf "$work"' EXIT || exit 2
{
    echo '#include <pthread.h>'
    echo 'void level0(int *count) { ++*count; }'
    for level in $(seq 20); do
        echo "void level$level(int *count) {"
        echo "    level$((level - 1))(count);"
        echo "    level$((level - 1))(count + 0);"
        echo '}'
    done
    echo 'void *run(void *count) { level20(count); return 0; }'
    echo 'int main(void) { pthread_t t; int n = 0; pthread_create(&t, 0, run, &n); pthread_join(t, 0); }'
} >p.c
conzz-cc -g -O0 -pthread p.c -o p || exit 2
conzz-fuzz --engine builtin --seed 1 --runs 1 -o out -- ./p &>log
grep -q 'lost their callers' log && grep -q 'limit guidance was reached' log &&
    grep -q '"contexts": *[1-9]' out/summary.json && exit 0
cat log
exit 1
