#include "common/format/plan_codec.h"

#include <stddef.h>
#include <string.h>

#include "common/base/json_fields.h"
#include "common/format/hash.h"

#define TRAILER_MAGIC 0x017a7a63U // "czz", then the format's version.
#define PLAN_HEAD_SIZE offsetof(struct plan, promoted)

// Ends a queue entry. Before it stand the plan's head, the used part of each list, and
// any anchor.
struct trailer_end {
    uint32_t plan_size;
    uint32_t magic;
    uint64_t checksum; // Of the plan's bytes alone, so that the input may be mutated.
};

// An unsigned member of a struct. Those of 8 bytes are keys in JSON, and the others numbers.
struct field {
    const char *name;
    size_t offset, size;
};

#define FIELD(type, name, member)                                                                  \
    { name, offsetof(struct type, member), sizeof((struct type *)0)->member }
#define SPOT_FIELD(spot, member) FIELD(plan_breakpoint, #spot "_" #member, spot.member)

static const struct field plan_fields[] = {
    FIELD(plan, "seed", seed),
    FIELD(plan, "max_stall_ns", max_stall_ns),
    FIELD(plan, "focus", focus),
    FIELD(plan, "policy", policy),
    FIELD(plan, "flags", flags),
    FIELD(plan, "depth", depth),
    FIELD(plan, "length", length),
    FIELD(plan, "cpus", cpus),
    FIELD(plan, "origin", origin),
    FIELD(plan, "memory", memory),
    FIELD(plan, "hurry_after", hurry_after),
    FIELD(plan, "race_rules", race_rules),
    {0},
};

static const struct field promoted_fields[] = {{"site", 0, sizeof(uint64_t)}, {0}};

static const struct field fault_fields[] = {
    FIELD(plan_fault, "point", point),
    FIELD(plan_fault, "visit", visit),
    FIELD(plan_fault, "variant", variant),
    {0},
};

static const struct field breakpoint_fields[] = {
    SPOT_FIELD(first, site),
    SPOT_FIELD(first, context),
    SPOT_FIELD(first, thread),
    SPOT_FIELD(first, address),
    SPOT_FIELD(first, from_step),
    SPOT_FIELD(first, skip),
    SPOT_FIELD(second, site),
    SPOT_FIELD(second, context),
    SPOT_FIELD(second, thread),
    SPOT_FIELD(second, address),
    SPOT_FIELD(second, from_step),
    SPOT_FIELD(second, skip),
    FIELD(plan_breakpoint, "lead", lead),
    FIELD(plan_breakpoint, "follow", follow),
    FIELD(plan_breakpoint, "patience", patience),
    FIELD(plan_breakpoint, "flags", flags),
    {0},
};

static const struct field share_fields[] = {
    FIELD(plan_share, "thread", thread),
    FIELD(plan_share, "count", count),
    {0},
};

static const struct field anchor_fields[] = {
    FIELD(plan_anchor, "trunk_seed", trunk_seed),
    FIELD(plan_anchor, "step", step),
    FIELD(plan_anchor, "window", window),
    FIELD(plan_anchor, "trunk_promoted", trunk_promoted),
    {0},
};

struct list {
    const char *name;
    size_t offset, count_offset, element_size;
    uint32_t capacity;
    const struct field *fields;
};

#define LIST(member, count, capacity, fields)                                                      \
    {                                                                                              \
        G_STRINGIFY(member), offsetof(struct plan, member), offsetof(struct plan, count),          \
            sizeof((struct plan *)0)->member[0], capacity, fields                                  \
    }

static const struct list lists[] = {
    LIST(promoted, promoted_count, PLAN_MAX_PROMOTED, promoted_fields),
    LIST(faults, fault_count, PLAN_MAX_FAULTS, fault_fields),
    LIST(breakpoints, breakpoint_count, PLAN_MAX_BREAKPOINTS, breakpoint_fields),
    LIST(shares, share_count, PLAN_MAX_SHARES, share_fields),
    {0},
};

static uint32_t list_count(const struct plan *plan, const struct list *list) {
    return G_STRUCT_MEMBER(uint32_t, plan, list->count_offset);
}

static size_t list_size(const struct plan *plan, const struct list *list) {
    return list_count(plan, list) * list->element_size;
}

static size_t anchor_size(const struct plan *plan) {
    return plan->flags & PLAN_ANCHORED ? sizeof plan->anchor : 0;
}

void plan_init(struct plan *plan, uint64_t seed) {
    memset(plan, 0, PLAN_HEAD_SIZE);
    plan->seed = seed;
    plan->policy = POLICY_RUN_ON;
    plan->max_stall_ns = PLAN_DEFAULT_MAX_STALL_NS;
    plan->cpus = PLAN_DEFAULT_CPUS;
}

void plan_copy(struct plan *to, const struct plan *from) {
    if (to == from)
        return;
    memcpy(to, from, PLAN_HEAD_SIZE);
    if (from->flags & PLAN_ANCHORED)
        to->anchor = from->anchor;
    for (const struct list *list = lists; list->name; list++)
        memcpy((char *)to + list->offset, (const char *)from + list->offset, list_size(from, list));
}

bool plan_promote(struct plan *plan, uint64_t site) {
    for (uint32_t i = 0; i < plan->promoted_count; i++)
        if (plan->promoted[i] == site)
            return true;
    if (plan->promoted_count == PLAN_MAX_PROMOTED)
        return false;
    plan->promoted[plan->promoted_count++] = site;
    return true;
}

bool plan_add_breakpoint(struct plan *plan, const struct plan_breakpoint *breakpoint) {
    if (plan->breakpoint_count == PLAN_MAX_BREAKPOINTS)
        return false;
    plan->breakpoints[plan->breakpoint_count++] = *breakpoint;
    return true;
}

GBytes *plan_pack(const struct plan *plan, GBytes *input) {
    size_t input_size = input ? g_bytes_get_size(input) : 0;
    size_t plan_size = PLAN_HEAD_SIZE + anchor_size(plan);
    for (const struct list *list = lists; list->name; list++)
        plan_size += list_size(plan, list);

    struct trailer_end end = {.plan_size = (uint32_t)plan_size, .magic = TRAILER_MAGIC};
    char *entry = g_malloc(input_size + plan_size + sizeof end);
    if (input_size > 0)
        memcpy(entry, g_bytes_get_data(input, NULL), input_size);
    char *next = mempcpy(entry + input_size, plan, PLAN_HEAD_SIZE);
    for (const struct list *list = lists; list->name; list++)
        next = mempcpy(next, (const char *)plan + list->offset, list_size(plan, list));
    next = mempcpy(next, &plan->anchor, anchor_size(plan));
    end.checksum = hash_bytes(entry + input_size, plan_size);
    memcpy(next, &end, sizeof end);
    return g_bytes_new_take(entry, input_size + plan_size + sizeof end);
}

// Returns the size of the entry's trailer, or 0 if it has no intact one.
static size_t read_trailer(const char *entry, size_t size, struct plan *plan) {
    struct trailer_end end;
    if (size < sizeof end)
        return 0;
    size -= sizeof end;
    memcpy(&end, entry + size, sizeof end);
    if (end.magic != TRAILER_MAGIC || end.plan_size > size || end.plan_size < PLAN_HEAD_SIZE)
        return 0;
    const char *next = entry + size - end.plan_size;
    if (hash_bytes(next, end.plan_size) != end.checksum)
        return 0;

    memcpy(plan, next, PLAN_HEAD_SIZE);
    next += PLAN_HEAD_SIZE;
    for (const struct list *list = lists; list->name; list++) {
        if (list_count(plan, list) > list->capacity ||
            list_size(plan, list) > (size_t)(entry + size - next))
            return 0;
        memcpy((char *)plan + list->offset, next, list_size(plan, list));
        next += list_size(plan, list);
    }
    if (anchor_size(plan) != (size_t)(entry + size - next) || plan->policy >= POLICY_COUNT)
        return 0;
    memcpy(&plan->anchor, next, anchor_size(plan));
    return end.plan_size + sizeof end;
}

GBytes *plan_unpack(GBytes *entry, struct plan *plan, bool *intact) {
    gsize size;
    const char *bytes = g_bytes_get_data(entry, &size);
    size_t trailer_size = read_trailer(bytes, size, plan);
    if (trailer_size == 0)
        plan_init(plan, hash_bytes(bytes, size));
    if (intact)
        *intact = trailer_size != 0;
    return g_bytes_new_from_bytes(entry, 0, size - trailer_size);
}

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); // Fields are copied as a value's first bytes.

// Leaves out the fields that are zero.
static json_t *fields_to_json(const char *record, const struct field *fields) {
    json_t *json = json_object();
    for (const struct field *field = fields; field->name; field++) {
        uint64_t value = 0;
        memcpy(&value, record + field->offset, field->size);
        if (value != 0)
            json_object_set_new(json, field->name,
                                field->size == sizeof value ? json_from_key(value)
                                                            : json_integer((json_int_t)value));
    }
    return json;
}

static bool malformed(const char *name, GError **error) {
    return error_set(error, "the plan's \"%s\" is malformed", name);
}

static bool fields_from_json(const json_t *json, char *record, const struct field *fields,
                             GError **error) {
    for (const struct field *field = fields; field->name; field++) {
        const json_t *member = json_object_get(json, field->name);
        uint64_t value = 0;
        bool is_valid = field->size == sizeof value
                            ? !member || json_to_key(member, &value)
                            : json_to_count(member, (1ULL << (8 * field->size)) - 1, &value);
        if (!is_valid)
            return malformed(field->name, error);
        memcpy(record + field->offset, &value, field->size);
    }
    return true;
}

json_t *plan_anchor_to_json(const struct plan_anchor *anchor) {
    return fields_to_json((const char *)anchor, anchor_fields);
}

bool plan_anchor_from_json(const json_t *json, struct plan_anchor *anchor, GError **error) {
    *anchor = (struct plan_anchor){0};
    return fields_from_json(json, (char *)anchor, anchor_fields, error);
}

json_t *plan_to_json(const struct plan *plan) {
    json_t *json = fields_to_json((const char *)plan, plan_fields);
    for (const struct list *list = lists; list->name; list++) {
        json_t *array = json_array();
        const char *element = (const char *)plan + list->offset;
        for (uint32_t i = 0; i < list_count(plan, list); i++, element += list->element_size)
            json_array_append_new(array, fields_to_json(element, list->fields));
        json_object_set_new(json, list->name, array);
    }
    if (plan->flags & PLAN_ANCHORED)
        json_object_set_new(json, "anchor", plan_anchor_to_json(&plan->anchor));
    return json;
}

static bool list_from_json(const json_t *array, struct plan *plan, const struct list *list,
                           GError **error) {
    if ((array && !json_is_array(array)) || json_array_size(array) > list->capacity)
        return malformed(list->name, error);
    char *element = (char *)plan + list->offset;
    for (size_t i = 0; i < json_array_size(array); i++, element += list->element_size) {
        const json_t *json = json_array_get(array, i);
        if (!json_is_object(json))
            return malformed(list->name, error);
        if (!fields_from_json(json, element, list->fields, error))
            return false;
    }
    G_STRUCT_MEMBER(uint32_t, plan, list->count_offset) = (uint32_t)json_array_size(array);
    return true;
}

bool plan_from_json(const json_t *json, struct plan *plan, GError **error) {
    plan_init(plan, 0);
    if (!json_is_object(json))
        return error_set(error, "the plan is missing or malformed");
    if (!fields_from_json(json, (char *)plan, plan_fields, error))
        return false;
    for (const struct list *list = lists; list->name; list++)
        if (!list_from_json(json_object_get(json, list->name), plan, list, error))
            return false;
    return plan_anchor_from_json(json_object_get(json, "anchor"), &plan->anchor, error) &&
           (plan->policy < POLICY_COUNT || malformed("policy", error));
}
