#include "runtime/observers/bugs/identity.h"

#include <signal.h>

#include "common/format/hash.h"
#include "runtime/core/task.h"

enum deed deed_of_task(const struct task *task) {
    switch (task->intent.operation) {
    case OP_LOCK:
    case OP_LOCK_SHARED:
        return DEED_LOCK;
    case OP_READ:
    case OP_WRITE:
        return DEED_ACCESS;
    case OP_FREE:
        return DEED_FREE;
    default:
        return DEED_WAIT;
    }
}

enum deed deed_of_signal(int signal) {
    return signal == SIGABRT || signal == SIGTRAP || signal == SIGILL ? DEED_FAIL : DEED_FAULT;
}

uint64_t identity_of_access(uint32_t position) { return blame_key(position, DEED_ACCESS); }

struct identity identity_of_race(uint32_t one, uint32_t other) {
    return (struct identity){hash_unordered(identity_of_access(one), identity_of_access(other)),
                             hash_unordered(position_line_key(one), position_line_key(other))};
}

struct identity identity_of_use_after_free(uint32_t use, uint32_t freed_at) {
    return (struct identity){hash_roll(identity_of_access(use), blame_key(freed_at, DEED_FREE)),
                             hash_roll(position_line_key(use), position_line_key(freed_at))};
}

struct identity identity_of_double_free(uint32_t again, uint32_t freed_at) {
    return (struct identity){
        hash_unordered(blame_key(again, DEED_FREE), blame_key(freed_at, DEED_FREE)),
        hash_unordered(position_line_key(again), position_line_key(freed_at))};
}

// One caller may reach several helpers that fail, so the innermost line still counts.
struct identity identity_of_crash(uint32_t position, enum deed deed, int signal) {
    uint64_t line = position_line_key(position), at_fault = blame_key(position, deed);
    uint64_t innermost = hash_roll(line, (uint64_t)signal);
    return (struct identity){at_fault == line ? innermost : hash_roll(innermost, at_fault),
                             innermost};
}

static uint64_t if_new(struct table *seen, uint64_t line) {
    return table_add(seen, line | 1) ? line : 0;
}

struct identity identity_of_standstill(struct task *const *culprits, unsigned count) {
    struct table lines = {0}, innermost_lines = {0};
    struct identity identity = {0};
    for (unsigned i = 0; i < count; i++) {
        uint32_t position = culprits[i]->intent.point->position;
        identity.key += if_new(&lines, blame_key(position, deed_of_task(culprits[i])));
        identity.innermost += if_new(&innermost_lines, position_line_key(position));
    }
    return identity;
}
