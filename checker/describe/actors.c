#include "checker/describe/actors.h"

#include <inttypes.h>

#include "checker/describe/objects.h"
#include "checker/finding/names.h"

// The target can write anything into its trace, so these bound what one record makes us store.
enum { MAX_ACTORS = 256, MAX_FRAMES = 64, MAX_MESSAGE = 16 << 10 };

static void *as_pointer(uint64_t number) { return GSIZE_TO_POINTER(number); }

void namer_init(struct namer *namer, struct sources *sources, struct symbols *symbols,
                const struct run *run) {
    *namer = (struct namer){sources, symbols, run, g_hash_table_new(NULL, NULL)};
    uint64_t count = 0;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         run->processes > 1 && trace_next(&reader, &record);) {
        if (record.type == TRACE_PROCESS) {
            const struct trace_process *process = record.body;
            g_hash_table_insert(namer->processes, as_pointer(process->key), as_pointer(count++));
        } else if (record.type == TRACE_THREAD) {
            const struct trace_thread *thread = record.body;
            void *process = g_hash_table_lookup(namer->processes, as_pointer(thread->parent));
            if (!g_hash_table_contains(namer->processes, as_pointer(thread->key)))
                g_hash_table_insert(namer->processes, as_pointer(thread->key), process);
        }
    }
}

void namer_clear(struct namer *namer) { g_hash_table_unref(namer->processes); }

char *namer_thread(const struct namer *namer, uint64_t key, uint32_t number) {
    size_t process = GPOINTER_TO_SIZE(g_hash_table_lookup(namer->processes, as_pointer(key)));
    GString *name = g_string_new(NULL);
    int lane = (int)(number >> LABEL_SIGNAL_SHIFT);
    if (process)
        g_string_printf(name, "P%zu.", process);
    g_string_append_printf(name, "%c%u", lane == LABEL_FIBER ? 'F' : 'T', number & LABEL_NUMBER);
    if (lane && lane != LABEL_FIBER && sigabbrev_np(lane))
        g_string_append_printf(name, ".SIG%s", sigabbrev_np(lane));
    else if (lane && lane != LABEL_FIBER)
        g_string_append_printf(name, ".SIG%d", lane);
    return g_string_free(name, false);
}

// The type is unknown: small numbers read best as signed integers, and the rest as pointers do.
static const char *show_value(struct finding *finding, uint64_t value, uint64_t size) {
    int64_t number = size == 4 ? (int32_t)value : (int64_t)value;
    if (number >= INT32_MIN && number <= INT32_MAX)
        return finding_format(finding, "%" PRId64, number);
    return finding_format(finding, "0x%" PRIx64, value);
}

static void add_actor(const struct namer *namer, const struct trace_record *record,
                      struct finding *finding) {
    const struct trace_actor *body = record->body;
    g_autofree char *thread = namer_thread(namer, body->thread, body->thread_number);
    g_autofree char *other = namer_thread(namer, body->other, body->other_number);
    g_autofree char *operation = symbol_demangle(trace_text(record, 0));
    struct actor actor = no_actor;
    actor.role = body->role;
    actor.thread = finding_keep(finding, thread);
    actor.thread_name = finding_keep(finding, trace_text(record, 1));
    actor.other = finding_keep(finding, body->other ? other : NULL);
    actor.holder = body->flags & ACTOR_OTHER_HOLDS ? actor.other : "";
    actor.operation = finding_keep(finding, operation);
    actor.writes = body->flags & ACTOR_WRITES;
    actor.is_atomic = body->flags & ACTOR_ATOMIC;
    actor.is_own_lock = body->flags & ACTOR_OWN_LOCK;
    actor.is_queued = body->flags & ACTOR_OTHER_QUEUES;
    actor.has_holder_ended = *actor.holder && (body->flags & ACTOR_OTHER_ENDED);
    actor.repeats = body->flags & ACTOR_REPEATS;
    actor.is_idle = body->flags & ACTOR_IDLE;
    actor.address = body->address;
    actor.size = body->size;
    if ((body->flags & ACTOR_HAS_VALUE) || body->role >= ROLE_STALE)
        actor.value = show_value(finding, body->value, body->size);
    actor.site = body->site;
    actor.context = body->context;
    LIST_ADD(finding->actors, actor);
}

static void add_frame(const struct namer *namer, const struct trace_record *record,
                      struct finding *finding, struct actor *actor) {
    const struct trace_frame *body = record->body;
    if (actor->stack.count >= MAX_FRAMES)
        return;
    if (!*trace_text(record, 0)) {
        symbols_add_frames(namer->symbols, trace_text(record, 2), body->offset, finding, actor);
        FOR_EACH_IN (frame, actor->stack)
            frame->is_plumbing |= body->is_plumbing != 0;
        return;
    }
    g_autofree char *function = symbol_demangle(trace_text(record, 0));
    struct frame frame = {.at = {.file = finding_keep(finding, trace_text(record, 1)),
                                 .function = finding_keep(finding, function),
                                 .line = body->line,
                                 .column = body->column},
                          .module = finding_keep(finding, trace_text(record, 2)),
                          .symbol = finding_keep(finding, trace_text(record, 0)),
                          .is_standard = body->is_standard,
                          .is_plumbing = body->is_plumbing,
                          .names_object = body->names_object};
    LIST_ADD(actor->stack, frame);
}

// The site is judged by all of the run, which may give the word back only after the bug.
static bool is_lock_site(const struct run *run, uint64_t site) {
    bool is_lock = false;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        const struct trace_lock_site *told = record.body;
        if (record.type == TRACE_LOCK_SITE && told->site == site && !(is_lock = told->is_lock))
            break;
    }
    return is_lock;
}

static bool is_same_line(const struct frame *one, const struct frame *other) {
    return one->at.line == other->at.line && g_str_equal(one->at.function, other->at.function);
}

// The functions that took a lock and have returned with it are the lock's own, whatever they look
// like. It was taken in the innermost frame that its holder is still in.
static void look_past_own_lock(const struct finding *finding, struct actor *lock) {
    FOR_EACH_IN (holder, finding->actors) {
        if (!actor_is_main(holder) || !g_str_equal(holder->thread, lock->thread))
            continue;
        size_t then = lock->stack.count, now = holder->stack.count;
        while (then && now &&
               is_same_line(&lock->stack.items[then - 1], &holder->stack.items[now - 1]))
            then--, now--;
        if (!then || !now ||
            !g_str_equal(lock->stack.items[then - 1].at.function,
                         holder->stack.items[now - 1].at.function))
            return;
        for (size_t depth = 0; depth + 1 < then; depth++)
            lock->stack.items[depth].is_plumbing = true;
        return;
    }
}

static bool is_lock_function(const struct finding *finding, const struct frame *frame) {
    FOR_EACH_IN (lock, finding->actors)
        FOR_EACH_IN (other, lock->stack)
            if (lock->role == ROLE_HOLDS_LOCK && lock->is_own_lock && other->is_plumbing &&
                g_str_equal(other->at.function, frame->at.function))
                return true;
    return false;
}

// A thread that is in one of those functions is taking a lock too.
static void look_past_lock_functions(const struct finding *finding, struct actor *actor) {
    if (actor->role == ROLE_HOLDS_LOCK || (!actor->is_own_lock && actor->role != ROLE_SWITCHED))
        return;
    bool is_inside = false;
    for (size_t depth = actor->stack.count; depth-- > 0;) {
        struct frame *frame = &actor->stack.items[depth];
        is_inside |= is_lock_function(finding, frame);
        frame->is_plumbing |= is_inside;
    }
}

static char *member_path(const struct namer *namer, const struct trace_record *record,
                         const struct actor *actor) {
    const struct trace_object *object = record->body;
    FOR_EACH_IN (frame, actor->stack) {
        if (frame->is_standard)
            continue;
        char *path = symbols_member_path(namer->symbols, frame->module, trace_text(record, 0),
                                         object->size, actor->address - object->base, actor->size);
        if (path)
            return path;
    }
    return NULL;
}

// Names the actor's part of a global. Without debug information, the source says it best.
static void name_global(const struct namer *namer, const struct trace_record *record,
                        struct finding *finding, struct actor *actor, struct variable *variable) {
    g_autofree char *name = symbol_demangle(trace_text(record, 0));
    g_autofree char *member = member_path(namer, record, actor);
    variable->name = finding_keep(finding, name);
    variable->member = finding_keep(finding, member);
    // The name of a C++ function's static variable begins with the function's whole signature.
    const char *scope_end =
        g_str_has_prefix(trace_text(record, 0), "_ZZ") ? g_strrstr(name, "::") : NULL;
    g_autofree char *shown = name_short(scope_end ? scope_end + 2 : name);
    // The address of a lock is also that of its first word, and that of a bit that of its
    // neighbours.
    if (*actor->expression && (actor->is_own_lock || actor->is_packed))
        return;
    if (member || actor->size == variable->size)
        actor->variable = finding_format(finding, "%s%s", shown, variable->member);
    else if (!*actor->expression)
        actor->variable = finding_format(finding, variable->offset ? "%s+%" PRIu64 : "%s", shown,
                                         variable->offset);
}

static void apply_object(const struct namer *namer, const struct trace_record *record,
                         struct finding *finding) {
    static const enum storage storages[] = {[OBJECT_GLOBAL] = STORAGE_GLOBAL,
                                            [OBJECT_HEAP] = STORAGE_HEAP,
                                            [OBJECT_STACK] = STORAGE_STACK,
                                            [OBJECT_SYSTEM] = STORAGE_SYSTEM,
                                            [OBJECT_SHARED] = STORAGE_SHARED};
    const struct trace_object *object = record->body;
    FOR_EACH_IN (actor, finding->actors) {
        struct variable variable = no_finding.variable;
        variable.storage = storages[object->kind];
        variable.size = object->size;
        variable.offset = actor->address - object->base;
        if (variable.offset >= MAX(object->size, 1))
            continue;
        if (object->kind == OBJECT_GLOBAL)
            name_global(namer, record, finding, actor, &variable);
        if (object->kind == OBJECT_SYSTEM)
            actor->variable = variable.name = finding_keep(finding, trace_text(record, 0));
        if (object->kind == OBJECT_SHARED)
            variable.name = finding_keep(finding, trace_text(record, 0));
        if (object->kind == OBJECT_STACK)
            variable.thread = finding_format(finding, "T%u", object->thread_number);
        bool is_main = actor->role == ROLE_ACCESS || actor->role == ROLE_FAILING;
        if (is_main && finding->variable.storage == STORAGE_UNKNOWN)
            finding->variable = variable;
    }
}

// Locks on the heap come with their allocations too, which say nothing about the bug.
static void drop_other_allocations(struct finding *finding) {
    const struct actor *access = finding_actor(finding, ROLE_ACCESS, 0);
    uint64_t address =
        (access != &no_actor ? access : finding_actor(finding, ROLE_FAILING, 0))->address;
    size_t kept = 0;
    FOR_EACH_IN (actor, finding->actors) {
        if (actor->role == ROLE_ALLOCATED && address - actor->address >= MAX(actor->size, 1))
            g_free(actor->stack.items);
        else
            finding->actors.items[kept++] = *actor;
    }
    finding->actors.count = kept;
}

static void add_message(const struct trace_record *record, struct finding *finding) {
    g_autofree char *message = g_strndup(trace_text(record, 0), MAX_MESSAGE);
    // A sanitizer's dump of its shadow memory is long, and says nothing of the threads.
    char *dump = strstr(message, "\nShadow bytes around");
    if (dump)
        *dump = '\0';
    if (*g_strstrip(message))
        finding->message = finding_keep(finding, message);
}

static bool is_wanted(const struct namer *namer, const struct trace_actor *actor) {
    return !(actor->flags & ACTOR_UNPROVEN) || is_lock_site(namer->run, actor->site);
}

// Adds the actors with indexes from `first` up to `end`.
static void add_actors(const struct namer *namer, const struct trace_record *record, size_t first,
                       size_t end, struct finding *finding) {
    size_t index = 0;
    bool is_added = false;
    struct trace_record part;
    for (struct trace_reader reader = trace_read(record->tail, record->tail_size);
         trace_next(&reader, &part);) {
        if (part.type == TRACE_ACTOR) {
            is_added = index >= first && index < end && is_wanted(namer, part.body);
            index++;
            if (is_added)
                add_actor(namer, &part, finding);
        } else if (part.type == TRACE_FRAME && is_added) {
            add_frame(namer, &part, finding, &finding->actors.items[finding->actors.count - 1]);
        } else if (part.type == TRACE_MESSAGE) {
            add_message(&part, finding);
        }
    }
}

void namer_describe_actor(const struct namer *namer, const struct trace_record *step, size_t index,
                          const struct finding *bug, struct finding *into) {
    size_t before = into->actors.count;
    add_actors(namer, step, index, index + 1, into);
    if (into->actors.count == before)
        return;
    look_past_lock_functions(bug, &into->actors.items[before]);
    objects_name(namer->sources, namer->symbols, into, &into->actors.items[before]);
}

void namer_describe(const struct namer *namer, const struct trace_record *record,
                    struct finding *finding) {
    add_actors(namer, record, 0, MAX_ACTORS, finding);
    // A bug of a block, and of no thread, is known only by its allocation.
    bool is_of_block = finding->actors.count > 0 && finding->actors.items[0].role == ROLE_ALLOCATED;
    if (!is_of_block)
        drop_other_allocations(finding);
    FOR_EACH_IN (actor, finding->actors)
        if (actor->role == ROLE_HOLDS_LOCK && actor->is_own_lock)
            look_past_own_lock(finding, actor);
    FOR_EACH_IN (actor, finding->actors) {
        look_past_lock_functions(finding, actor);
        objects_name(namer->sources, namer->symbols, finding, actor);
    }
    struct trace_record part;
    for (struct trace_reader reader = trace_read(record->tail, record->tail_size);
         trace_next(&reader, &part);)
        if (part.type == TRACE_OBJECT)
            apply_object(namer, &part, finding);
}
