#include "runtime/observers/bugs/bug.h"

#include <string.h>

#include "common/format/hash.h"
#include "common/format/stand_ins.h"
#include "runtime/base/text.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/heap/heap.h"
#include "runtime/log/limit.h"
#include "runtime/log/stop.h"
#include "runtime/log/trace_writer.h"
#include "runtime/observers/bugs/crash.h"
#include "runtime/observers/bugs/own_heap.h"
#include "runtime/observers/bugs/own_locks.h"
#include "runtime/observers/bugs/peek.h"
#include "runtime/processes/requests.h"
#include "runtime/processes/shared_memory.h"

enum { MOST_FRAMES = 64, MOST_STEP_FRAMES = 16, MOST_LOCKS_SHOWN = 16, MOST_NAMED_OBJECTS = 4 };

static _Alignas(8) uint8_t buffer[1 << 20] SPARSE;

static struct {
    struct trace_draft draft;
    struct table described; // Threads and objects of the bug being written.
} writing = {.draft = {.bytes = buffer, .capacity = sizeof buffer}};

EXPORT __attribute__((noinline)) void conzz_bug_reached(void) { __asm__ volatile(""); }

static void begin_record(const void *body, size_t size) {
    memcpy(buffer, body, size);
    writing.draft.size = size;
}

void bug_begin(enum bug_kind kind, enum bug_proof proof, int signal) {
    struct trace_bug bug = {.stall_ns = virtual_clock.stall_ns,
                            .kind = kind,
                            .proof = proof,
                            .signal = (uint32_t)signal,
                            .follows_signal = crash_is_being_handled()};
    begin_record(&bug, sizeof bug);
    table_clear(&writing.described);
}

void bug_set_death(enum bug_death death) { ((struct trace_bug *)buffer)->death = death; }

void bug_set_misuse(enum misuse misuse) { ((struct trace_bug *)buffer)->misuse = misuse; }

static bool is_same_frame(const struct stack_walk *one, const struct stack_walk *other) {
    return one->position == other->position && one->frame == other->frame;
}

// Returns false if there are more than `most`. A step has no use for the standard library's
// insides.
static bool add_frames(uint32_t position, const struct stack_walk *at_fault,
                       const struct stack_walk *namer, unsigned most) {
    uintptr_t bias = 0;
    bool is_inside = true, has_frame = false, is_step = most == MOST_STEP_FRAMES;
    for (struct stack_walk walk = {.position = position}; stack_next(&walk);) {
        if (is_step && walk.frame->is_standard && has_frame)
            continue;
        has_frame = true;
        if (!most--)
            return false;
        is_inside &= !is_same_frame(&walk, at_fault);
        struct trace_frame frame = {.line_key = walk.frame->line_key,
                                    .line = walk.frame->line,
                                    .column = walk.frame->column,
                                    .is_standard = walk.frame->is_standard,
                                    .is_plumbing = is_inside && !walk.frame->is_standard,
                                    .names_object = is_same_frame(&walk, namer)};
        const char *texts[] = {walk.module->strings + walk.frame->function,
                               walk.module->strings + walk.frame->file,
                               module_path_at(walk.module, &bias), NULL};
        trace_draft_add(&writing.draft, TRACE_FRAME, &frame, sizeof frame, texts);
    }
    return true;
}

static void add_bare_frame(uintptr_t program_counter, bool is_plumbing) {
    uintptr_t bias = 0;
    const char *texts[] = {"", "", module_path_at((const void *)program_counter, &bias), NULL};
    struct trace_frame frame = {.offset = program_counter - bias, .is_plumbing = is_plumbing};
    trace_draft_add(&writing.draft, TRACE_FRAME, &frame, sizeof frame, texts);
}

static const char *operation_at(uint32_t position) {
    static const char *const names[] = {
        [ABI_SITE_ENTRY] = "function entry",
        [ABI_SITE_CALL] = "call",
        [ABI_SITE_LOOP] = "loop",
        [ABI_SITE_READ] = "read",
        [ABI_SITE_WRITE] = "write",
        [ABI_SITE_ATOMIC_LOAD] = "atomic load",
        [ABI_SITE_ATOMIC_STORE] = "atomic store",
        [ABI_SITE_ATOMIC_UPDATE] = "atomic read-modify-write",
        [ABI_SITE_ATOMIC_COMPARE] = "atomic compare-and-swap",
        [ABI_SITE_FENCE] = "fence",
        [ABI_SITE_ASSEMBLY] = "inline assembly",
    };
    const struct abi_site *site = position_site(position);
    const char *callee = position_callee(position);
    if (site->flags & ABI_SITE_VPTR)
        return site->kind == ABI_SITE_WRITE ? "virtual-table pointer write" : "virtual call";
    if (*callee)
        return callee;
    return site->kind <= ABI_SITE_ASSEMBLY ? names[site->kind] : "";
}

static enum deed deed_of(const struct actor *actor) {
    if (actor->deed != DEED_OTHER)
        return actor->deed;
    switch (actor->role) {
    case ROLE_ACCESS:
        return DEED_ACCESS;
    case ROLE_ALLOCATED:
    case ROLE_FAULT:
        return DEED_ALLOCATE;
    case ROLE_FREED:
        return DEED_FREE;
    case ROLE_FAILING:
        return ((const struct trace_bug *)buffer)->kind == BUG_DOUBLE_FREE
                   ? DEED_FREE
                   : deed_of_task(actor->task);
    case ROLE_WAITING:
    case ROLE_SWITCHED:
    case ROLE_TIMED_OUT:
    case ROLE_HELD:
        return deed_of_task(actor->task);
    default:
        return DEED_OTHER;
    }
}

static void write_actor(const struct actor *actor, unsigned most_frames) {
    struct trace_actor record = {.address = actor->address,
                                 .size = actor->size,
                                 .value = actor->value,
                                 .site = position_site_key(actor->position),
                                 .context = context_of(actor->position)->key,
                                 .role = actor->role,
                                 .flags = actor->flags};
    if ((actor->flags & ACTOR_HAS_VALUE) &&
        !peek_safely(actor->address, actor->size, &record.value))
        record.flags &= ~(unsigned)ACTOR_HAS_VALUE;
    if (actor->task) {
        record.thread = task_lane(actor->task)->key;
        record.thread_number = task_lane(actor->task)->label;
    }
    if (actor->other) {
        record.other = task_lane(actor->other)->key;
        record.other_number = task_lane(actor->other)->label;
    }
    const char *texts[] = {actor->operation ? actor->operation : operation_at(actor->position),
                           actor->task ? task_lane(actor->task)->name : "", NULL};
    trace_draft_add(&writing.draft, TRACE_ACTOR, &record, sizeof record, texts);
    struct stack_walk innermost = position_user_frame(actor->position);
    struct stack_walk at_fault = blame(actor->position, deed_of(actor));
    if (actor->program_counter)
        add_bare_frame(actor->program_counter, !is_same_frame(&innermost, &at_fault));
    struct stack_walk namer = blame_namer(at_fault, deed_of(actor));
    bool is_whole = add_frames(actor->position, &at_fault, &namer, most_frames);
    if (!is_whole && most_frames == MOST_FRAMES) // A story tells only where each step was.
        limit_reached(LIMIT_REPORT);
}

static bool write_object(struct trace_object object, const char *name) {
    if (!table_add(&writing.described, object.base))
        return false;
    trace_draft_add(&writing.draft, TRACE_OBJECT, &object, sizeof object,
                    (const char *const[]){name, NULL});
    return true;
}

static struct named_object {
    uintptr_t base;
    size_t size;
    const char *name;
} named_objects[MOST_NAMED_OBJECTS];

void bug_name_object(const void *object, size_t size, const char *name) {
    for (unsigned i = 0; i < MOST_NAMED_OBJECTS; i++) {
        if (!named_objects[i].base) {
            named_objects[i] = (struct named_object){(uintptr_t)object, size, name};
            return;
        }
    }
}

static void add_stand_in(uintptr_t address) {
    static const char *const states[] = {
#define HIDDEN_STATE(id, name, ...) name,
#include "common/format/hidden_states.def"
#undef HIDDEN_STATE
    };
    char bytes[64];
    struct text name = text_in(bytes, sizeof bytes);
    uintptr_t state = (address - STAND_IN_STATES) / STAND_IN_BYTES;
    if (address >= STAND_IN_DESCRIPTORS) {
        text_add(&name, "descriptor ");
        text_add_number(&name, (address - STAND_IN_DESCRIPTORS) / STAND_IN_BYTES);
    } else {
        text_add(&name, state < HIDDEN_STATE_COUNT ? states[state] : "a state of libc's");
    }
    write_object((struct trace_object){address, STAND_IN_BYTES, OBJECT_SYSTEM, 0}, bytes);
}

static void add_object(uintptr_t address) {
    for (const struct named_object *named = named_objects;
         named < named_objects + MOST_NAMED_OBJECTS; named++)
        if (address - named->base < named->size)
            write_object((struct trace_object){named->base, named->size, OBJECT_SYSTEM, 0},
                         named->name);
    struct heap_block block;
    const char *name = NULL;
    const struct abi_global *global = NULL;
    if (heap_find(address, &block) || own_heap_find(address, &block)) {
        if (write_object((struct trace_object){block.base, block.size, OBJECT_HEAP, 0}, ""))
            write_actor(&(struct actor){.role = ROLE_ALLOCATED,
                                        .task = block.allocator,
                                        .position = block.allocated_at,
                                        .address = block.base,
                                        .size = block.size},
                        MOST_FRAMES);
    } else if ((global = module_global(address, &name))) {
        uintptr_t base = (uintptr_t)global->address;
        write_object((struct trace_object){base, global->size, OBJECT_GLOBAL, 0}, name);
    }
    const struct shared_mapping *mapping = shared_memory_find((const void *)address);
    if (mapping)
        write_object((struct trace_object){mapping->start - mapping->first.offset,
                                           mapping->first.offset + mapping->size, OBJECT_SHARED, 0},
                     mapping->file);
    const struct task *owner = task_by_stack(address);
    if (owner)
        write_object((struct trace_object){owner->carrier.stack_base, owner->carrier.stack_size,
                                           OBJECT_STACK, owner->label},
                     "");
}

void bug_add_block(uintptr_t base) { add_object(base); }

// A proxy's actor, for its process to write.
struct question_of_actor {
    struct trace_bug bug;
    struct actor actor;
    uint64_t other;
    unsigned most_frames;
    char operation[32];
};

// Returns the first of the records that the answer has added, or NULL.
static struct trace_actor *add_answer(const struct roster_request *answer) {
    struct trace_draft *draft = &writing.draft;
    if (!answer || !answer->size || answer->size > draft->capacity - draft->size)
        return NULL;
    uint8_t *start = memcpy(draft->bytes + draft->size, answer->bytes, answer->size);
    draft->size += answer->size;
    return (struct trace_actor *)(start + sizeof(struct trace_header));
}

static void write_foreign_actor(const struct actor *actor, unsigned most_frames) {
    struct question_of_actor question = {.bug = *(const struct trace_bug *)buffer,
                                         .actor = *actor,
                                         .other = actor->other ? actor->other->key : 0,
                                         .most_frames = most_frames};
    struct text operation = text_in(question.operation, sizeof question.operation);
    text_add(&operation, actor->operation ? actor->operation : "");
    struct trace_actor *written =
        add_answer(request_ask(actor->task, QUESTION_ACTOR, &question, sizeof question));
    if (!written)
        write_actor(actor, most_frames);
    else if (actor->role == ROLE_ACCESS) // Both accesses of a race have one address.
        written->address = actor->address;
}

static void write_own_actor(struct question_of_actor *question, const struct task *task) {
    struct actor *actor = &question->actor;
    actor->task = task;
    actor->other = task_by_key(question->other);
    actor->position = task->intent.point->position;
    actor->operation = actor->operation ? question->operation : NULL;
    actor->address = actor->role == ROLE_ACCESS                            ? task->intent.address
                     : actor->address || task->intent.operation != OP_JOIN ? task->intent.object
                                                                           : 0;
    if (task->intent.operation == OP_START)
        actor->address = 0;
    write_actor(actor, question->most_frames);
    if (actor->role == ROLE_WAITING && actor->address)
        add_object(actor->address);
}

size_t bug_answer(enum question question, const struct task *task, uint8_t *bytes, size_t room) {
    struct question_of_actor asked = {0};
    if (question == QUESTION_ACTOR)
        memcpy(&asked, bytes, sizeof asked);
    begin_record(&asked.bug, sizeof asked.bug);
    table_clear(&writing.described);
    if (question == QUESTION_ACTOR)
        write_own_actor(&asked, task);
    else
        bug_add_task(task);
    size_t size = writing.draft.size - sizeof asked.bug;
    if (size > room)
        return 0;
    memcpy(bytes, buffer + sizeof asked.bug, size);
    return size;
}

void bug_add_actor(const struct actor *actor) {
    if (actor->task && actor->task->is_proxy) {
        write_foreign_actor(actor, MOST_FRAMES);
        return;
    }
    write_actor(actor, MOST_FRAMES);
    if (actor->role == ROLE_ACCESS && is_stand_in(actor->address))
        add_stand_in(actor->address);
    else if (actor->address)
        add_object(actor->address);
}

void bug_add_access(const struct access *access, bool is_pending) {
    const struct abi_site *site = position_site(access->position);
    is_pending &= !(site->flags & ABI_SITE_AFTERWARDS);
    // A call that uses a lock, or the like, accesses no bytes of it in particular.
    bool is_call = access->task->is_proxy
                       ? access->task->intent.call != NULL
                       : site->kind == ABI_SITE_CALL || is_stand_in(access->address);
    bug_add_actor(&(struct actor){.role = ROLE_ACCESS,
                                  .task = access->task,
                                  .position = access->position,
                                  .address = access->address,
                                  .size = is_call && !access->is_free ? 0 : access->size,
                                  .flags = (access->is_write ? ACTOR_WRITES : 0U) |
                                           (access->is_atomic && !is_call ? ACTOR_ATOMIC : 0U) |
                                           (is_pending && !is_call ? ACTOR_HAS_VALUE : 0U)});
}

static void add_locks(const struct task *task, const struct held_lock *locks, unsigned count,
                      unsigned flags) {
    if (count > MOST_LOCKS_SHOWN)
        limit_reached(LIMIT_REPORT);
    for (unsigned i = 0; i < count && i < MOST_LOCKS_SHOWN; i++) {
        bool is_own = flags || blame_is_annotation(locks[i].position);
        bug_add_actor(&(struct actor){.role = ROLE_HOLDS_LOCK,
                                      .task = task,
                                      .position = locks[i].position,
                                      .address = (uintptr_t)locks[i].lock,
                                      .flags = flags | (is_own ? ACTOR_OWN_LOCK : 0U) |
                                               (locks[i].is_shared ? 0U : ACTOR_WRITES),
                                      .deed = flags ? DEED_WAIT : DEED_LOCK});
    }
}

// These name lanes, whoever is in them now.
static void add_creation(const struct task *task) {
    const struct task *lane = task_lane(task);
    bool is_fiber = lane->label >> LABEL_SIGNAL_SHIFT == LABEL_FIBER;
    if (lane->parent && (is_fiber || lane->label <= LABEL_NUMBER))
        bug_add_actor(&(struct actor){.role = ROLE_CREATED,
                                      .task = lane->parent->player,
                                      .other = task,
                                      .position = lane->created_at,
                                      .operation = is_fiber ? NULL : "pthread_create"});
}

void bug_add_task(const struct task *task) {
    if (!task || !table_add(&writing.described, (uintptr_t)task))
        return;
    if (task->is_proxy) {
        add_answer(request_ask(task, QUESTION_TASK, NULL, 0));
        return;
    }
    struct held_lock words[OWN_LOCKS_LISTED];
    add_locks(task, task->locks, task->lock_count, 0);
    add_locks(task, words, own_locks_held(task, words), ACTOR_UNPROVEN);
    add_creation(task);
}

void bug_add_earlier_task(const struct task *task, const struct held_lock *locks, unsigned count) {
    if (!task || !table_add(&writing.described, (uintptr_t)task))
        return;
    add_locks(task, locks, count, 0);
    add_creation(task);
}

void bug_leave_out_threads(unsigned count) {
    ((struct trace_bug *)buffer)->threads_left_out = count;
    limit_reached(LIMIT_REPORT);
}

void bug_add_message(const char *text) {
    trace_draft_add(&writing.draft, TRACE_MESSAGE, NULL, 0, (const char *const[]){text, NULL});
}

void bug_commit_note(enum trace_type type, struct identity identity) {
    struct trace_bug *bug = (struct trace_bug *)buffer;
    bug->id = hash_bug(bug->kind, identity.key);
    bug->innermost_id = hash_bug(bug->kind, identity.innermost);
    trace_write(type, buffer, writing.draft.size);
}

void bug_commit(struct identity identity) {
    const struct trace_bug *bug = (const struct trace_bug *)buffer;
    bug_commit_note(TRACE_BUG, identity);
    if (plan_has(PLAN_DEBUGGED) && this_run.channel->stop_at == bug->id)
        conzz_bug_reached();
    if (bug->kind == BUG_RACE && this_run.channel->cut_at == bug->id)
        event_cut();
}

void bug_end_run(void) { event_run_ends(); }

void bug_begin_step(const struct trace_step *step) { begin_record(step, sizeof *step); }

void bug_add_to_step(const struct actor *actor) {
    (actor->task->is_proxy ? write_foreign_actor : write_actor)(
        actor, actor->role == ROLE_FAULT ? MOST_FRAMES : MOST_STEP_FRAMES);
}

void bug_commit_step(void) { trace_write(TRACE_STEP, buffer, writing.draft.size); }
