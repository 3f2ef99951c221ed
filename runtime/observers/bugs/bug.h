// runtime/observers/bugs/bug.h: writes a TRACE_BUG record, with its stacks and objects.
//
// Call bug_begin(), add the main actors in order, add their threads, and call bug_commit().
#pragma once

#include "runtime/core/events.h"
#include "runtime/observers/bugs/access.h"
#include "runtime/observers/bugs/blame.h"
#include "runtime/observers/bugs/identity.h"

struct actor {
    enum actor_role role;
    const struct task *task, *other;
    uint32_t position;
    uintptr_t address; // What it lies in is described too.
    size_t size;
    uint64_t value;
    unsigned flags;            // enum actor_flag; ACTOR_HAS_VALUE asks for what is there now.
    const char *operation;     // NULL for what the position's site does.
    enum deed deed;            // DEED_OTHER for what the role suggests.
    uintptr_t program_counter; // If not 0, an innermost frame that the position lacks.
};

// A debugger stops here, with every thread in place.
EXPORT void conzz_bug_reached(void);

void bug_begin(enum bug_kind kind, enum bug_proof proof, int signal);
void bug_set_death(enum bug_death death);
void bug_set_misuse(enum misuse misuse);
void bug_add_actor(const struct actor *actor);

// `is_pending`: the access has not happened yet, so memory holds what it reads or replaces.
void bug_add_access(const struct access *access, bool is_pending);

// Where the heap block at `base` was allocated.
void bug_add_block(uintptr_t base);

// Its locks and where it was created; once for each thread.
void bug_add_task(const struct task *task);

// The same for a thread that has gone on since its part, when it held these.
void bug_add_earlier_task(const struct task *task, const struct held_lock *locks, unsigned count);

void bug_leave_out_threads(unsigned count);
// Reports call the `size` bytes at `object` by this name, which must last.
void bug_name_object(const void *object, size_t size, const char *name);

void bug_add_message(const char *text);

void bug_commit(struct identity identity);

// As TRACE_LOCK_ORDER or TRACE_TIMED_OUT.
void bug_commit_note(enum trace_type type, struct identity identity);

// After a bug from which the program cannot go on.
_Noreturn void bug_end_run(void);

// The same for a TRACE_STEP record.
void bug_begin_step(const struct trace_step *step);
void bug_add_to_step(const struct actor *actor);
void bug_commit_step(void);

// Answers QUESTION_ACTOR and QUESTION_TASK, for a report that another process writes.
size_t bug_answer(enum question question, const struct task *task, uint8_t *bytes, size_t room);
