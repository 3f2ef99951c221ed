// The kernel holds their state. Each call is made with IPC_NOWAIT, and again after any change.
#include "runtime/models/io/system_v.h"

#include <stdarg.h>
#include <sys/msg.h>
#include <sys/sem.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/outside.h"
#include "runtime/core/queue.h"
#include "runtime/core/span.h"
#include "runtime/models/io/descriptor.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/signal/signal.h"
#include "runtime/observers/races/sync.h"

enum { MOST_OPERATIONS = 500 }; // In one semop: the kernel's default.

enum family { QUEUES, SEMAPHORES };

// The ids of those that this process has made. A table's address stands for all of its family.
static struct table own[2];

struct request {
    enum family family;
    int id;
    long (*make)(
        const struct request *request); // Returns the result, -errno, or -ERESTART to wait.
    void *items;
    size_t count;
    long type;
    int flags;
    long result;
    bool is_outside, has_waited;
};

void system_v_share(void) {
    wait_wake(&own[QUEUES]);
    wait_wake(&own[SEMAPHORES]);
}

static bool is_outside(const struct request *request) {
    return !table_find(&own[request->family], (uint64_t)request->id + 1) || peers_exist();
}

static bool attempt(void *state) {
    struct request *request = state;
    if (request->result == -ERESTART)
        request->result = request->make(request);
    if (request->result == -EINVAL && request->has_waited)
        request->result = -EIDRM;
    request->has_waited |= request->result == -ERESTART;
    return request->result != -ERESTART || is_outside(request) != request->is_outside;
}

static bool completes(struct task *waiter) {
    struct request *request = waiter->wait->state;
    return request->result == -ERESTART && attempt(request) && request->result != -ERESTART;
}

// The kernel performs a waiter's semop as soon as it can succeed, so that a wait for zero misses
// none. A message is left to its receiver, which may be cancelled first.
static void note_change(struct task *self, enum family family) {
    sync_acquire(self, &own[family], EDGE_HAPPENS);
    sync_release(self, &own[family], EDGE_HAPPENS);
    for (struct task *task = NULL;
         family == SEMAPHORES && (task = queue_next_parked(&own[family], task));)
        if (completes(task))
            task = NULL; // That may have let an earlier one through.
    wait_wake(&own[family]);
    outside_stir(STIR_KERNEL);
}

static long perform(struct task *self, const char *call, struct request request,
                    uint64_t deadline_ns) {
    struct wait wait = {.call = call,
                        .operation = OP_WAIT,
                        .object = &own[request.family],
                        .attempt = attempt,
                        .state = &request,
                        .deadline_ns = deadline_ns};
    signal_point(self, &wait);
    for (request.result = -ERESTART; request.result == -ERESTART;) {
        request.is_outside = is_outside(&request);
        wait.flags = WAIT_NO_POINT | WAIT_NEVER_RESTARTS |
                     (request.is_outside ? WAIT_FOR_PEERS : 0U) |
                     (request.family == QUEUES ? WAIT_CANCELLABLE : 0U);
        int error = wait_for(self, &wait);
        if (error && request.result == -ERESTART)
            return fail_with_errno(error == ETIMEDOUT ? EAGAIN : error);
    }
    if (request.result >= 0) {
        note_change(self, request.family);
        clock_catch_up();
    } else if (request.result == -EAGAIN || request.result == -ENOMSG) {
        wait_note_failure(self, wait.object);
        if (request.is_outside)
            peers_note_poll(self, call, WAIT_FOR_PEERS);
    }
    return descriptor_result(request.result);
}

static int note_made(enum family family, key_t key, int flags, int id) {
    if (id >= 0 && (key == IPC_PRIVATE || (flags & IPC_CREAT)))
        table_add(&own[family], (uint64_t)id + 1);
    return id;
}

INTERPOSE(int, msgget, (key_t key, int flags), (key, flags)) {
    return note_made(QUEUES, key, flags, REAL(msgget)(key, flags));
}

INTERPOSE(int, semget, (key_t key, int count, int flags), (key, count, flags)) {
    return note_made(SEMAPHORES, key, flags, REAL(semget)(key, count, flags));
}

static long try_send(const struct request *request) {
    long result = RAW_SYSCALL(SYS_msgsnd, request->id, request->items, request->count,
                              request->flags | IPC_NOWAIT);
    return result == -EAGAIN && !(request->flags & IPC_NOWAIT) ? -ERESTART : result;
}

static long try_receive(const struct request *request) {
    long result = RAW_SYSCALL(SYS_msgrcv, request->id, request->items, request->count,
                              request->type, request->flags | IPC_NOWAIT);
    return result == -ENOMSG && !(request->flags & IPC_NOWAIT) ? -ERESTART : result;
}

INTERPOSE(int, msgsnd, (int id, const void *message, size_t size, int flags),
          (id, message, size, flags)) {
    struct request request = {QUEUES, id, try_send, (void *)message, size, .flags = flags};
    return (int)perform(self, "msgsnd", request, WAIT_NEVER);
}

INTERPOSE(ssize_t, msgrcv, (int id, void *message, size_t size, long type, int flags),
          (id, message, size, type, flags)) {
    struct request request = {QUEUES, id, try_receive, message, size, type, .flags = flags};
    return perform(self, "msgrcv", request, WAIT_NEVER);
}

// Whether the first operation that cannot go ahead is one that must not wait.
static bool is_impatient(const struct request *request) {
    const struct sembuf *operations = request->items;
    for (size_t i = 0; i < request->count; i++) {
        long value = RAW_SYSCALL(SYS_semctl, request->id, operations[i].sem_num, GETVAL);
        for (size_t j = 0; j <= i; j++)
            value += operations[j].sem_num == operations[i].sem_num ? operations[j].sem_op : 0;
        if (operations[i].sem_op ? value < 0 : value != 0)
            return operations[i].sem_flg & IPC_NOWAIT;
    }
    return false;
}

static long try_operations(const struct request *request) {
    struct sembuf hurried[MOST_OPERATIONS];
    if (request->count > MOST_OPERATIONS)
        return -E2BIG;
    for (size_t i = 0; i < request->count; i++) {
        hurried[i] = ((const struct sembuf *)request->items)[i];
        hurried[i].sem_flg |= IPC_NOWAIT;
    }
    long result = RAW_SYSCALL(SYS_semop, request->id, hurried, request->count);
    return result == -EAGAIN && !is_impatient(request) ? -ERESTART : result;
}

static int operate(struct task *self, const char *call, int id, struct sembuf *operations,
                   size_t count, const struct timespec *span) {
    if (span && !span_is_valid(span))
        return fail_with_errno(EINVAL);
    struct request request = {SEMAPHORES, id, try_operations, operations, .count = count};
    return (int)perform(self, call, request, clock_deadline_after(span));
}

INTERPOSE(int, semop, (int id, struct sembuf *operations, size_t count), (id, operations, count)) {
    return operate(self, "semop", id, operations, count, NULL);
}

INTERPOSE(int, semtimedop,
          (int id, struct sembuf *operations, size_t count, const struct timespec *span),
          (id, operations, count, span)) {
    return operate(self, "semtimedop", id, operations, count, span);
}

INTERPOSE(int, msgctl, (int id, int command, struct msqid_ds *status), (id, command, status)) {
    wait_point(self, "msgctl", OP_SIGNAL, &own[QUEUES]);
    int result = REAL(msgctl)(id, command, status);
    note_change(self, QUEUES);
    return result;
}

// The kernel counts only the waiters that sleep in it.
static int count_waiters(int id, int number, int command) {
    int count = 0;
    for (const struct task *task = NULL; (task = queue_next_parked(&own[SEMAPHORES], task));) {
        const struct request *request = task->wait->state;
        const struct sembuf *operations = request->items;
        bool counts = false;
        for (size_t i = 0; request->id == id && request->result == -ERESTART && i < request->count;
             i++)
            counts |= operations[i].sem_num == number &&
                      (command == GETZCNT ? operations[i].sem_op == 0 : operations[i].sem_op < 0);
        count += counts;
    }
    return count;
}

EXPORT int semctl(int id, int number, int command, ...) {
    va_list rest;
    va_start(rest, command);
    long argument = va_arg(rest, long);
    va_end(rest);
    struct task *self = runtime_enter();
    if (!self)
        return REAL(semctl)(id, number, command, argument);
    wait_point(self, "semctl", OP_SIGNAL, &own[SEMAPHORES]);
    int result = REAL(semctl)(id, number, command, argument);
    if (result >= 0 && (command == GETNCNT || command == GETZCNT))
        result += count_waiters(id, number, command);
    note_change(self, SEMAPHORES);
    runtime_leave(self);
    return result;
}
