#include "checker/report/groups.h"

struct member {
    struct finding finding;
    size_t leader;    // Index of an earlier member of its group, or its own.
    bool has_company; // Another finding is on its variable.
};

// 0 for the findings that do the most harm. A failure ranks with the races that can be fatal.
static unsigned harm_rank(const struct finding *finding) {
    if (finding->kind != BUG_RACE)
        return finding->kind == BUG_FAILURE ? EFFECT_FATAL : 0;
    return finding->impact.effect == EFFECT_NOT_WEIGHED ? EFFECT_UNTESTED : finding->impact.effect;
}

static int compare_members(const void *left, const void *right) {
    const struct finding *one = &((const struct member *)left)->finding;
    const struct finding *other = &((const struct member *)right)->finding;
    if (harm_rank(one) != harm_rank(other))
        return harm_rank(one) < harm_rank(other) ? -1 : 1;
    if (one->first_run != other->first_run)
        return one->first_run < other->first_run ? -1 : 1;
    return (one->id > other->id) - (one->id < other->id);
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
        join_by(firsts, members, i, finding_storage(&members[i].finding));
        if (members[i].leader != i)
            members[i].has_company = members[members[i].leader].has_company = true;
    }
    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = &members[i].finding;
        for (size_t j = 0; j < finding->locations.count && !members[i].has_company; j++) {
            const struct location *own = &finding->locations.items[j];
            const struct location *caller = finding_caller(finding, j);
            if (own->line)
                join_by(firsts, members, i, location_text(caller ? caller : own, ""));
        }
    }
}

static char *title_of(const finding_list *findings) {
    const struct finding *leader = findings->items;
    if (findings->count == 1)
        return g_strdup(leader->title);
    g_autofree char *storage = finding_storage(leader);
    FOR_EACH_IN (finding, *findings) {
        g_autofree char *own = finding_storage(finding);
        if (!own || g_strcmp0(own, storage) != 0)
            return g_strdup_printf("%s, and %zu related", leader->title, findings->count - 1);
    }
    return g_strdup_printf("%zu findings on %s", findings->count, storage);
}

group_list groups_arrange(finding_list *findings) {
    group_list groups = {0};
    size_t count = findings->count, placed = 0;
    if (count == 0)
        return groups;
    g_autofree struct member *members = g_new0(struct member, count);
    for (size_t i = 0; i < count; i++)
        members[i].finding = findings->items[i];
    qsort(members, count, sizeof *members, compare_members);
    join_members(members, count);

    for (size_t leader = 0; leader < count; leader++) {
        if (members[leader].leader != leader)
            continue;
        finding_list own = {.items = findings->items + placed};
        for (size_t i = leader; i < count; i++)
            if (find_leader(members, i) == leader)
                own.items[own.count++] = members[i].finding;
        placed += own.count;
        LIST_ADD(groups, (struct group){title_of(&own), own});
    }
    return groups;
}

void groups_clear(group_list *groups) {
    FOR_EACH_IN (group, *groups)
        g_free(group->title);
    g_clear_pointer(&groups->items, g_free);
    groups->count = 0;
}
