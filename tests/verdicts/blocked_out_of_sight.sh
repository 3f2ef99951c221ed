#!/bin/bash
# A thread that loses its turn in a call that is not modelled is counted, and the call is named.
program=$(realpath "$(dirname "$0")/../programs/unmodelled_call.c")
cd "$(mktemp -d)" && work=$PWD && trap 'rm -rf "$work"' EXIT || exit 2
conzz-cc -g -O1 -pthread "$program" -o p || exit 2
conzz-fuzz --engine builtin --seed 1 --runs 20 -o out -- ./p &>log
grep -q "blocked or spun out of conzz's sight" log &&
    grep -q '"syscall at .*unmodelled_call.c:[0-9]*": *[1-9]' out/summary.json && exit 0
cat log
exit 1
