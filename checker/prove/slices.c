#include "checker/prove/slices.h"

#include "common/format/plan.h"

static void *as_key(uint64_t thread) { return GSIZE_TO_POINTER(thread); }

GArray *slices_middle_threads(const GArray *decisions) {
    GArray *threads = g_array_new(false, false, sizeof(uint64_t));
    if (!decisions->len)
        return threads;
    const struct decision *all = &g_array_index(decisions, struct decision, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, as_key(all[0].thread));
    g_hash_table_add(seen, as_key(all[decisions->len - 1].next));
    for (guint i = 0; i < decisions->len; i++)
        if (g_hash_table_add(seen, as_key(all[i].thread)))
            g_array_append_val(threads, all[i].thread);
    return threads;
}

// Only DECISION_FORCED is about the thread that leaves. The rest says how the next one woke.
static void redirect(struct decision *kept, const struct decision *dropped) {
    kept->next = dropped->next;
    kept->clock_ns = MAX(kept->clock_ns, dropped->clock_ns);
    kept->flags = (kept->flags & DECISION_FORCED) | (dropped->flags & (uint16_t)~DECISION_FORCED);
}

GArray *slices_without(const GArray *decisions, guint start, const GArray *threads) {
    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < threads->len; i++)
        g_hash_table_add(dropped, as_key(g_array_index(threads, uint64_t, i)));
    GArray *rest = g_array_new(false, false, sizeof(struct decision));
    for (guint i = 0; i < decisions->len; i++) {
        const struct decision *each = &g_array_index(decisions, struct decision, i);
        struct decision *last =
            rest->len ? &g_array_index(rest, struct decision, rest->len - 1) : NULL;
        if (i < start || !g_hash_table_contains(dropped, as_key(each->thread)))
            g_array_append_vals(rest, each, 1);
        else if (last && last->next == each->thread)
            redirect(last, each);
    }
    return rest;
}
