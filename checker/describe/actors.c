#include "checker/describe/actors.h"

#include <inttypes.h>

enum { MAX_ACTORS = 256, MAX_FRAMES = 64, MAX_MESSAGE = 16 << 10 };

static void *as_pointer(uint64_t number) { return GSIZE_TO_POINTER(number); }

void scene_init(struct scene *scene, struct sources *sources, struct symbols *symbols,
                const struct run *run) {
    *scene = (struct scene){sources, symbols, run, g_hash_table_new(NULL, NULL)};
    uint64_t count = 0;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         run->processes > 1 && trace_next(&reader, &record);) {
        if (record.type == TRACE_PROCESS) {
            const struct trace_process *process = record.body;
            g_hash_table_insert(scene->processes, as_pointer(process->key), as_pointer(count++));
        } else if (record.type == TRACE_THREAD) {
            const struct trace_thread *thread = record.body;
            void *process = g_hash_table_lookup(scene->processes, as_pointer(thread->parent));
            if (!g_hash_table_contains(scene->processes, as_pointer(thread->key)))
                g_hash_table_insert(scene->processes, as_pointer(thread->key), process);
        }
    }
}

void scene_clear(struct scene *scene) { g_hash_table_unref(scene->processes); }

char *scene_thread(const struct scene *scene, uint64_t key, uint32_t number) {
    size_t process = GPOINTER_TO_SIZE(g_hash_table_lookup(scene->processes, as_pointer(key)));
    return process ? g_strdup_printf("P%zu.T%u", process, number) : g_strdup_printf("T%u", number);
}

// The type is unknown: small numbers read best as signed integers, and the rest as pointers do.
static void set_value(json_t *actor, const char *name, uint64_t value, uint64_t size) {
    int64_t number = size == 4 ? (int32_t)value : (int64_t)value;
    if (number >= INT32_MIN && number <= INT32_MAX)
        field_set_format(actor, name, "%" PRId64, number);
    else
        field_set_format(actor, name, "0x%" PRIx64, value);
}

static json_t *read_actor(const struct scene *scene, const struct trace_record *record) {
    const struct trace_actor *body = record->body;
    json_t *actor = json_object();
    g_autofree char *thread = scene_thread(scene, body->thread, body->thread_number);
    g_autofree char *other = scene_thread(scene, body->other, body->other_number);
    field_set_text(actor, "role", actor_role_name(body->role));
    field_set_text(actor, "thread", thread);
    field_set_text(actor, "thread_name", trace_text(record, 1));
    field_set_text(actor, "other", body->other ? other : NULL);
    g_autofree char *operation = symbol_demangle(trace_text(record, 0));
    field_set_text(actor, "operation", operation);
    field_set_flag(actor, "writes", body->flags & ACTOR_WRITES);
    field_set_flag(actor, "atomic", body->flags & ACTOR_ATOMIC);
    if (body->address)
        field_set_key(actor, "address", body->address);
    if (body->size)
        field_set_number(actor, "size", body->size);
    if (body->flags & ACTOR_HAS_VALUE)
        set_value(actor, "value", body->value, body->size);
    field_set_key(actor, "site", body->site);
    field_set_key(actor, "context", body->context);
    field_array(actor, "stack");
    return actor;
}

static void add_frame(const struct scene *scene, const struct trace_record *record, json_t *stack) {
    const struct trace_frame *body = record->body;
    if (json_array_size(stack) >= MAX_FRAMES)
        return;
    if (!*trace_text(record, 0)) {
        symbols_add_frames(scene->symbols, trace_text(record, 2), body->offset, stack);
        FOR_EACH (frame, stack) {
            field_set_flag(frame, "plumbing", body->is_plumbing);
        }
        return;
    }
    json_t *frame = json_object();
    g_autofree char *function = symbol_demangle(trace_text(record, 0));
    field_set_text(frame, "function", function);
    field_set_text(frame, "file", trace_text(record, 1));
    field_set_number(frame, "line", body->line);
    field_set_number(frame, "column", body->column);
    field_set_text(frame, "module", trace_text(record, 2));
    field_set_flag(frame, "standard", body->is_standard);
    field_set_flag(frame, "plumbing", body->is_plumbing);
    field_set_flag(frame, "chooser", body->is_chooser);
    json_array_append_new(stack, frame);
}

static void name_expression(const struct scene *scene, json_t *actor) {
    bool has_object = field_key(actor, "address") || actor_has_role(actor, ROLE_WEAK_ATOMIC);
    if (!has_object || actor_has_role(actor, ROLE_ALLOCATED))
        return;
    if (g_str_has_prefix(field_text(actor, "operation"), "virtual")) {
        if (!actor_has_role(actor, ROLE_SWITCHED))
            field_set_text(actor, "expression", "vptr");
        return;
    }
    const json_t *frame = actor_frame(actor);
    const char *line =
        sources_line(scene->sources, field_text(frame, "file"), field_number(frame, "line"));
    // A call such as memcpy may read through any argument; the others act on their first.
    bool is_read = field_number(actor, "size") && !field_flag(actor, "writes") &&
                   !field_flag(actor, "atomic") && frame == actor_innermost_frame(actor) &&
                   (actor_has_role(actor, ROLE_ACCESS) || actor_has_role(actor, ROLE_SWITCHED));
    bool is_event_loop = strstr(field_text(actor, "operation"), "poll");
    g_autofree char *expression =
        source_expression(line, field_number(frame, "column"), field_number(actor, "size"),
                          !is_read && !is_event_loop);
    field_set_text(actor, "expression", expression);
}

static char *member_path(const struct scene *scene, const struct trace_record *record,
                         const json_t *actor) {
    const struct trace_object *object = record->body;
    FOR_EACH (frame, json_object_get(actor, "stack")) {
        if (field_flag(frame, "standard"))
            continue;
        char *path = symbols_member_path(
            scene->symbols, field_text(frame, "module"), trace_text(record, 0), object->size,
            field_key(actor, "address") - object->base, field_number(actor, "size"));
        if (path)
            return path;
    }
    return NULL;
}

// Names the actor's part of a global. Without debug information, the source says it best.
static void name_global(const struct scene *scene, const struct trace_record *record, json_t *actor,
                        json_t *variable) {
    const struct trace_object *object = record->body;
    uint64_t offset = field_number(variable, "offset");
    g_autofree char *name = symbol_demangle(trace_text(record, 0));
    g_autofree char *member = member_path(scene, record, actor);
    field_set_text(variable, "name", name);
    field_set_text(variable, "member", member);
    // The name of a C++ function's static variable begins with the function's whole signature.
    const char *scope_end =
        g_str_has_prefix(trace_text(record, 0), "_ZZ") ? g_strrstr(name, "::") : NULL;
    const char *shown = scope_end ? scope_end + 2 : name;
    if (member || field_number(actor, "size") == object->size)
        field_set_format(actor, "variable", "%s%s", shown, member ? member : "");
    else if (!*field_text(actor, "expression"))
        field_set_format(actor, "variable", offset ? "%s+%" PRIu64 : "%s", shown, offset);
}

static void apply_object(const struct scene *scene, const struct trace_record *record,
                         json_t *description) {
    static const char *const storages[] = {
        [OBJECT_GLOBAL] = "global", [OBJECT_HEAP] = "heap", [OBJECT_STACK] = "stack"};
    const struct trace_object *object = record->body;
    FOR_EACH (actor, json_object_get(description, "actors")) {
        uint64_t offset = field_key(actor, "address") - object->base;
        if (offset >= MAX(object->size, 1))
            continue;
        json_auto_t *variable = json_object();
        field_set_text(variable, "storage", storages[object->kind]);
        field_set_number(variable, "size", object->size);
        field_set_number(variable, "offset", offset);
        if (object->kind == OBJECT_GLOBAL)
            name_global(scene, record, actor, variable);
        if (object->kind == OBJECT_STACK)
            field_set_format(variable, "thread", "T%u", object->thread_number);
        bool is_main = actor_has_role(actor, ROLE_ACCESS) || actor_has_role(actor, ROLE_FAILING);
        if (is_main && !json_object_get(description, "variable"))
            json_object_set(description, "variable", variable);
    }
}

// Locks on the heap come with their allocations too, which say nothing about the bug.
static void drop_other_allocations(json_t *description) {
    const json_t *access = finding_actor(description, ROLE_ACCESS, 0);
    uint64_t address =
        field_key(access ? access : finding_actor(description, ROLE_FAILING, 0), "address");
    json_t *actors = json_object_get(description, "actors");
    for (size_t i = json_array_size(actors); i-- > 0;) {
        const json_t *actor = json_array_get(actors, i);
        if (actor_has_role(actor, ROLE_ALLOCATED) &&
            address - field_key(actor, "address") >= MAX(field_number(actor, "size"), 1))
            json_array_remove(actors, i);
    }
}

void scene_describe(const struct scene *scene, const struct trace_record *record,
                    json_t *description) {
    json_t *actors = field_array(description, "actors");
    json_t *stack = NULL;
    struct trace_record part;
    for (struct trace_reader reader = trace_read(record->tail, record->tail_size);
         trace_next(&reader, &part);) {
        if (part.type == TRACE_ACTOR) {
            json_t *actor = json_array_size(actors) < MAX_ACTORS ? read_actor(scene, &part) : NULL;
            stack = json_object_get(actor, "stack");
            json_array_append_new(actors, actor);
        } else if (part.type == TRACE_FRAME && stack) {
            add_frame(scene, &part, stack);
        } else if (part.type == TRACE_MESSAGE) {
            g_autofree char *message = g_strndup(trace_text(&part, 0), MAX_MESSAGE);
            // A sanitizer's dump of its shadow memory is long, and says nothing of the threads.
            char *dump = strstr(message, "\nShadow bytes around");
            if (dump)
                *dump = '\0';
            field_set_text(description, "message", g_strstrip(message));
        }
    }
    drop_other_allocations(description);
    FOR_EACH (actor, actors) {
        name_expression(scene, actor);
    }
    for (struct trace_reader reader = trace_read(record->tail, record->tail_size);
         trace_next(&reader, &part);)
        if (part.type == TRACE_OBJECT)
            apply_object(scene, &part, description);
}

json_t *actor_location(const json_t *actor) {
    const json_t *frame = actor_frame(actor);
    return json_pack("{ss sI sI ss}", "file", field_text(frame, "file"), "line",
                     (json_int_t)field_number(frame, "line"), "column",
                     (json_int_t)field_number(frame, "column"), "function",
                     field_text(frame, "function"));
}
