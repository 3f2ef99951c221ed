#include "checker/report/groups.h"

struct member {
    json_t *finding;
    size_t leader;    // Index of an earlier member of its group, or its own.
    bool has_company; // Another finding is on its variable.
};

// 0 for the findings that do the most harm.
static unsigned impact_rank(const json_t *finding) {
    static const char *const effects[] = {"fatal", "verdict", "output"};
    const json_t *impact = json_object_get(finding, "impact");
    if (finding_kind(finding) != BUG_RACE)
        return finding_kind(finding) == BUG_FAILURE;
    for (unsigned i = 0; i < G_N_ELEMENTS(effects); i++)
        if (field_is(impact, "effect", effects[i]))
            return i + 1;
    return field_is(impact, "effect", "unobserved") ? 5 : 4;
}

static int compare_members(const void *left, const void *right) {
    const json_t *one = ((const struct member *)left)->finding;
    const json_t *other = ((const struct member *)right)->finding;
    uint64_t one_run = field_number(one, "first_run"), other_run = field_number(other, "first_run");
    if (impact_rank(one) != impact_rank(other))
        return impact_rank(one) < impact_rank(other) ? -1 : 1;
    if (one_run != other_run)
        return one_run < other_run ? -1 : 1;
    return strcmp(field_text(one, "id"), field_text(other, "id"));
}

static size_t find_leader(const struct member *members, size_t index) {
    while (members[index].leader != index)
        index = members[index].leader;
    return index;
}

// Takes `trait`, and puts the member in one group with the first that had it.
static void join_by(GHashTable *firsts, struct member *members, size_t index, char *trait) {
    void *first;
    if (!trait)
        return;
    if (!g_hash_table_lookup_extended(firsts, trait, NULL, &first)) {
        g_hash_table_insert(firsts, trait, GSIZE_TO_POINTER(index));
        return;
    }
    g_free(trait);
    size_t one = find_leader(members, GPOINTER_TO_SIZE(first)), other = find_leader(members, index);
    members[MAX(one, other)].leader = MIN(one, other);
}

// One line can touch two busy variables, as in `item->time = now`, and would make one group of
// both. So lines join only the findings that are alone on their variable.
static void join_members(struct member *members, size_t count) {
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++) {
        members[i].leader = i;
        join_by(firsts, members, i, finding_storage(members[i].finding));
        if (members[i].leader != i)
            members[i].has_company = members[members[i].leader].has_company = true;
    }
    for (size_t i = 0; i < count; i++) {
        FOR_EACH (location, json_object_get(members[i].finding, "locations")) {
            const json_t *chooser = finding_chooser(members[i].finding, location_index);
            if (!members[i].has_company && field_number(location, "line"))
                join_by(firsts, members, i, finding_place(NULL, chooser ? chooser : location));
        }
    }
}

static void set_title(json_t *group, const json_t *leader, bool shares_storage) {
    size_t count = json_array_size(json_object_get(group, "findings"));
    g_autofree char *storage = finding_storage(leader);
    if (count == 1)
        field_set_text(group, "title", field_text(leader, "title"));
    else if (shares_storage)
        field_set_format(group, "title", "%zu findings on %s", count, storage);
    else
        field_set_format(group, "title", "%s, and %zu related", field_text(leader, "title"),
                         count - 1);
}

void groups_arrange(json_t *findings, json_t *groups) {
    size_t count = json_array_size(findings);
    if (count == 0)
        return;
    g_autofree struct member *members = g_new0(struct member, count);
    FOR_EACH (finding, findings) {
        members[finding_index].finding = json_incref(finding);
    }
    qsort(members, count, sizeof *members, compare_members);
    join_members(members, count);

    json_array_clear(findings);
    for (size_t leader = 0; leader < count; leader++) {
        if (members[leader].leader != leader)
            continue;
        json_t *group = json_pack("{ss s[]}", "title", "", "findings");
        g_autofree char *storage = finding_storage(members[leader].finding);
        bool shares_storage = storage != NULL;
        for (size_t i = leader; i < count; i++) {
            if (find_leader(members, i) != leader)
                continue;
            g_autofree char *own = finding_storage(members[i].finding);
            shares_storage = shares_storage && g_strcmp0(own, storage) == 0;
            json_array_append(field_array(group, "findings"),
                              json_object_get(members[i].finding, "id"));
            json_array_append_new(findings, members[i].finding);
        }
        set_title(group, members[leader].finding, shares_storage);
        json_array_append_new(groups, group);
    }
}
