// runtime/models/io/descriptor.h: what we know of the process's descriptors, and waits on them.
//
// The kernel holds the data, and says what is ready. We add only whether something outside the
// process could make a descriptor ready. When in doubt it could: the wait then takes real time, and
// is never called a deadlock.
#pragma once

#include "runtime/core/turn.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/shared_call.h"

// What a call on a descriptor costs on the virtual clock, so that a loop which does I/O until a
// deadline makes about as many calls as it would natively.
enum { DESCRIPTOR_CALL_NS = 5000 };

enum descriptor_kind {
    DESCRIPTOR_UNKNOWN, // Not looked at yet, or not open.
    DESCRIPTOR_FILE,    // Never waits.
    DESCRIPTOR_RANDOM,  // /dev/urandom
    DESCRIPTOR_SOCKET,
    DESCRIPTOR_PIPE,
    DESCRIPTOR_OTHER,
};

// What the ends of a pipe or a connection, and their duplicates, have in common. Never freed.
struct conduit {
    uint32_t private_since; // See conduit_make_private().
    unsigned references;
    void (*closed)(struct conduit *conduit); // May be NULL.
    void *details;                           // The owner's: a timer, a listener.

    struct table members; // Of an epoll set: from a descriptor plus one to its conduit.

    bool is_of_run; // Only the processes of the run can make it ready.
    bool is_tcp;
    int ends[2]; // Of a TCP connection within the process; -1 for one that is not open.
};

struct descriptor {
    enum descriptor_kind kind;
    struct conduit *conduit; // NULL for a file, and for a descriptor that is not open.
};

// Asks the kernel the first time.
struct descriptor descriptor_get(int fd);

// Records a descriptor that has just been opened, with a new conduit if that is NULL.
struct conduit *descriptor_opened(int fd, enum descriptor_kind kind, struct conduit *conduit);

void descriptor_duplicated(int from, int to);

// The scheduling point before a close, which races with every use of the number.
void descriptor_before_close(struct task *self, const char *call, int fd);

// The number is about to be closed or reused. As in the kernel, a call that waits on it goes on
// waiting, through a copy: see WAIT_KEEPS_FILE.
void descriptor_detach_waiters(int fd);

// Forgets the descriptors from `first` to `last`, and wakes whoever their closing concerns.
void descriptors_closed(unsigned first, unsigned last);

// One of the conduit's descriptors, or -1.
int conduit_descriptor(const struct conduit *conduit);

// Only this process's threads can make it ready, until descriptors_share().
void conduit_make_private(struct conduit *conduit);

// Another process may now hold any descriptor that is open.
void descriptors_share(void);

// Makes the threads that wait on descriptors ask again whether those are outside.
void descriptors_reconsider(void);

bool descriptor_is_ready(int fd, short events);
bool descriptor_is_nonblocking(int fd);

// Memory order: what a thread did before a release is seen by one that acquires the same conduit,
// or NULL, which stands for all of them.
void conduit_release(struct task *self, const struct conduit *conduit);
void conduit_acquire(struct task *self, const struct conduit *conduit);

// The process has called listen(), so its next wait on a descriptor is for a client.
void descriptors_note_listener(void);

// wait_for(), as a cancellation point that signals interrupt, and outside if any of
// `wait->descriptors` is.
int descriptors_wait(struct task *self, struct wait *wait);

// A call that must not block has found none of the descriptors ready.
void descriptors_note_failure(struct task *self, const struct wait *wait);

// Around a system call that can block despite our care, so that the watchdog covers it.
#define UNGUARDED(self, call)                                                                      \
    __extension__({                                                                                \
        runtime_leave_quietly(self);                                                               \
        __auto_type unguarded_result = (call);                                                     \
        int unguarded_errno = errno;                                                               \
        runtime_enter();                                                                           \
        errno = unguarded_errno;                                                                   \
        unguarded_result;                                                                          \
    })

// Turns a raw system call's result into libc's.
long descriptor_result(long raw);
