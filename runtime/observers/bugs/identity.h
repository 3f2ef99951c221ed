// runtime/observers/bugs/identity.h: what tells a bug from others of its kind.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "runtime/observers/bugs/blame.h"

struct task;

struct identity {
    uint64_t key;       // From the lines that are at fault.
    uint64_t innermost; // From the innermost lines; see trace_bug.innermost_id.
};

// What a thread stands before, and how a fatal signal came about.
enum deed deed_of_task(const struct task *task);
enum deed deed_of_signal(int signal);

// The 32-bit arguments are positions.
struct identity identity_of_race(uint32_t one, uint32_t other);
struct identity identity_of_crossing(const struct task *proxy, uint32_t other); // A race with it.
struct identity identity_of_use_after_free(uint32_t use, uint32_t freed_at);
struct identity identity_of_double_free(uint32_t again, uint32_t freed_at);
struct identity identity_of_crash(uint32_t position, enum deed deed, int signal);

// Of a deadlock or a livelock. Threads that stand at one line count once.
struct identity identity_of_standstill(struct task *const *culprits, unsigned count);

// One side of a race: its key is the unordered hash of two of these.
uint64_t identity_of_access(uint32_t position);

// Answers QUESTION_LINES.
size_t identity_answer(const struct task *task, uint8_t *bytes);
