#include "runtime/observers/bugs/identity.h"

#include <signal.h>

#include "common/format/hash.h"
#include "runtime/core/task.h"
#include "runtime/processes/requests.h"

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

// The line at fault and the innermost one, where a thread stands.
static struct identity lines_of(const struct task *task) {
    struct identity lines = {0};
    uint32_t position = task->intent.point->position;
    if (!task->is_proxy)
        return (struct identity){blame_key(position, deed_of_task(task)),
                                 position_line_key(position)};
    const struct roster_request *answer = request_ask(task, QUESTION_LINES, NULL, 0);
    if (answer)
        memcpy(&lines, answer->bytes, sizeof lines);
    return lines;
}

size_t identity_answer(const struct task *task, uint8_t *bytes) {
    struct identity lines = lines_of(task);
    memcpy(bytes, &lines, sizeof lines);
    return sizeof lines;
}

struct identity identity_of_crossing(const struct task *proxy, uint32_t other) {
    struct identity lines = lines_of(proxy);
    return (struct identity){hash_unordered(lines.key, identity_of_access(other)),
                             hash_unordered(lines.innermost, position_line_key(other))};
}

static uint64_t if_new(struct table *seen, uint64_t line) {
    return table_add(seen, line | 1) ? line : 0;
}

struct identity identity_of_standstill(struct task *const *culprits, unsigned count) {
    struct table lines = {0}, innermost_lines = {0};
    struct identity identity = {0};
    for (unsigned i = 0; i < count; i++) {
        struct identity own = lines_of(culprits[i]);
        identity.key += if_new(&lines, own.key);
        identity.innermost += if_new(&innermost_lines, own.innermost);
    }
    return identity;
}
