// runtime/observers/races/history.h: the race checks' part of a task.
#pragma once

#include "runtime/core/task.h"
#include "runtime/observers/races/vector_clock.h"

struct task_history {
    struct vector_clock clock;
    struct vector_clock at_release_fence;     // What a relaxed store publishes.
    struct vector_clock before_acquire_fence; // What relaxed loads have seen.
    uint32_t segment, atomic_segment;         // 0 until the next access needs one.
    struct lockset *large_lockset;            // While it holds too many locks to list.
    uint32_t locks_placed; // How many of its locks held_locks.c can look up; kept in every run.
    uint32_t watch_epoch;
    uint32_t watch_place; // In its list of watched threads, from 1; 0 if it is in none.
};

DEFINE_TASK_PART(history)
