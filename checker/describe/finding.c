#include "checker/describe/finding.h"

#include <inttypes.h>

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_ACCESS] = "access",         [ROLE_FAILING] = "failing",
    [ROLE_WAITING] = "waiting",       [ROLE_FREED] = "freed",
    [ROLE_ALLOCATED] = "allocated",   [ROLE_WEAK_ATOMIC] = "weak-atomic",
    [ROLE_HOLDS_LOCK] = "holds-lock", [ROLE_CREATED] = "created",
    [ROLE_SWITCHED] = "switched",
};

const char *actor_role_name(enum actor_role role) { return role_names[role]; }

bool actor_has_role(const json_t *actor, enum actor_role role) {
    return field_is(actor, "role", role_names[role]);
}

static bool is_own(const json_t *frame) {
    return !field_flag(frame, "standard") && field_number(frame, "line");
}

json_t *actor_innermost_frame(const json_t *actor) {
    const json_t *stack = json_object_get(actor, "stack");
    FOR_EACH (frame, stack) {
        if (is_own(frame))
            return frame;
    }
    return json_array_get(stack, 0);
}

json_t *actor_frame(const json_t *actor) {
    FOR_EACH (frame, json_object_get(actor, "stack")) {
        if (is_own(frame) && !field_flag(frame, "plumbing"))
            return frame;
    }
    return actor_innermost_frame(actor);
}

bool actor_is_main(const json_t *actor) {
    return actor_has_role(actor, ROLE_ACCESS) || actor_has_role(actor, ROLE_FAILING) ||
           actor_has_role(actor, ROLE_WAITING) || actor_has_role(actor, ROLE_FREED);
}

const char *actor_subject(const json_t *actor) {
    const char *variable = field_text(actor, "variable");
    return *variable ? variable : field_text(actor, "expression");
}

const char *actor_verb(const json_t *actor) {
    if (field_is(actor, "operation", "free") ||
        g_str_has_prefix(field_text(actor, "operation"), "operator delete"))
        return "free";
    return field_flag(actor, "writes") ? "write" : "read";
}

char *actor_deed(const json_t *actor) {
    const char *subject = actor_subject(actor);
    return g_strconcat(field_flag(actor, "atomic") ? "atomically " : "", actor_verb(actor), "s",
                       *subject ? " `" : NULL, subject, "`", NULL);
}

enum bug_kind finding_kind(const json_t *finding) {
    enum bug_kind kind = BUG_CRASH;
    bug_kind_parse(field_text(finding, "kind"), &kind);
    return kind;
}

json_t *finding_actor(const json_t *finding, enum actor_role role, size_t index) {
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        if (actor_has_role(actor, role) && index-- == 0)
            return actor;
    }
    return NULL;
}

// Only accesses have one, and they come first among the locations.
json_t *finding_chooser(const json_t *finding, size_t location) {
    FOR_EACH (frame, json_object_get(finding_actor(finding, ROLE_ACCESS, location), "stack")) {
        if (field_flag(frame, "chooser"))
            return frame;
    }
    return NULL;
}

static bool has_function(const json_t *locations, const char *function) {
    FOR_EACH (location, locations) {
        if (field_is(location, "function", function))
            return true;
    }
    return false;
}

static bool functions_are_among(const json_t *some, const json_t *others) {
    FOR_EACH (location, json_object_get(some, "locations")) {
        if (!has_function(json_object_get(others, "locations"), field_text(location, "function")))
            return false;
    }
    return true;
}

// Which of the frames is at fault depends on which of them were known to be helpers.
static bool is_allocated_by(const json_t *finding, const json_t *other) {
    const json_t *frame = actor_frame(finding_actor(other, ROLE_ALLOCATED, 0));
    const json_t *allocation = finding_actor(finding, ROLE_ALLOCATED, 0);
    return frame ? has_function(json_object_get(allocation, "stack"), field_text(frame, "function"))
                 : !actor_frame(allocation);
}

// Offsets and sizes shift when a fix adds a member, so storage is compared by name alone.
static bool is_same_variable(const json_t *one, const json_t *other) {
    const json_t *left = json_object_get(one, "variable");
    const json_t *right = json_object_get(other, "variable");
    return field_is(left, "storage", field_text(right, "storage")) &&
           field_is(left, "name", field_text(right, "name")) &&
           field_is(left, "member", field_text(right, "member")) && is_allocated_by(one, other);
}

bool finding_is_same_bug(const json_t *one, const json_t *other) {
    if (field_is(one, "id", field_text(other, "id")))
        return true;
    return field_is(one, "kind", field_text(other, "kind")) && functions_are_among(one, other) &&
           functions_are_among(other, one) &&
           (finding_kind(one) == BUG_DEADLOCK || is_same_variable(one, other));
}

json_t *finding_brief(const json_t *finding) {
    static const char *const names[] = {
        "id",       "kind",  "first_run", "path",         "locations", "title",  "impact",
        "stall_ns", "tests", "baseline",  "innermost_id", "undecided", "waiting"};
    json_t *brief = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        field_copy(brief, finding, names[i]);
    return brief;
}

const char *path_under(const char *folder, const char *path) {
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return *folder && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1
                                                                                : NULL;
}

char *finding_place(const json_t *finding, const json_t *frame) {
    const char *file = field_text(frame, "file");
    if (!*file && !*field_text(frame, "module"))
        return g_strdup("an unknown place");
    if (!*file) {
        g_autofree char *module = g_path_get_basename(field_text(frame, "module"));
        return g_strdup_printf("%s+0x%" PRIx64, module, field_key(frame, "offset"));
    }
    const char *relative = path_under(field_text(finding, "source_root"), file);
    return g_strdup_printf("%s:%" PRIu64, relative ? relative : file, field_number(frame, "line"));
}

char *finding_storage(const json_t *finding) {
    const json_t *variable = json_object_get(finding, "variable");
    const json_t *allocation = actor_frame(finding_actor(finding, ROLE_ALLOCATED, 0));
    if (field_is(variable, "storage", "global"))
        return g_strdup_printf("`%s`", field_text(variable, "name"));
    if (!allocation)
        return NULL;
    // The size tells apart the blocks that one wrapper of malloc hands out.
    g_autofree char *place = finding_place(NULL, allocation);
    g_autofree char *short_place = g_path_get_basename(place);
    return g_strdup_printf("the block of %" PRIu64 " bytes allocated at %s",
                           field_number(variable, "size"), short_place);
}
