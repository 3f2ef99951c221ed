#include "checker/prove/repair.h"

#include "checker/prove/shrink.h"
#include "common/format/abi.h"
#include "common/format/trace_reader.h"

struct weak_operation {
    struct trace_weak_operation facts;
    char *file;
};

struct operations {
    GArray *list;
};

static const uint8_t rising_orders[] = {ABI_ACQUIRE, ABI_RELEASE, ABI_ACQUIRE | ABI_RELEASE,
                                        ABI_ORDERS};

static void clear_operation(void *operation) { g_free(((struct weak_operation *)operation)->file); }

struct operations *operations_list(struct hunt *hunt) {
    struct run run;
    if (!runner_may_run(hunt->runner) ||
        !runner_replay(hunt->runner, hunt->proof->witness, PLAN_DESCRIBE, &run))
        return NULL;
    struct operations *operations = g_new(struct operations, 1);
    operations->list = g_array_new(false, false, sizeof(struct weak_operation));
    g_array_set_clear_func(operations->list, clear_operation);
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run.trace, run.trace_size);
         trace_next(&reader, &record);) {
        if (record.type != TRACE_WEAK_OPERATION)
            continue;
        struct weak_operation operation = {*(const struct trace_weak_operation *)record.body,
                                           g_path_get_basename(trace_text(&record, 0))};
        g_array_append_val(operations->list, operation);
        if (operations->list->len > MOST_REPAIRS) // The latest are nearest to the bug.
            g_array_remove_index(operations->list, 0);
    }
    return operations;
}

void operations_free(struct operations *operations) {
    g_array_unref(operations->list);
    g_free(operations);
}

static const struct weak_operation *operation_of(const struct operations *operations,
                                                 const struct repair *repair) {
    const struct weak_operation *operation = (const void *)operations->list->data;
    while (operation->facts.key != repair->operation)
        operation++;
    return operation;
}

struct seeking {
    struct hunt *hunt;
    const struct operations *operations;
    const GPtrArray *witnesses;
};

static bool cures(const struct seeking *seeking, GArray *repairs) {
    struct hunt *hunt = seeking->hunt;
    bool is_cured = true;
    hunt->runner->repairs = repairs;
    for (guint i = seeking->witnesses->len; is_cured && i-- > 0;)
        is_cured = !hunt_replay(hunt, seeking->witnesses->pdata[i]);
    hunt->runner->repairs = NULL;
    return is_cured && !hunt->is_cut_short;
}

static enum trial try_repairs(void *context, GArray *repairs) {
    const struct seeking *seeking = context;
    return cures(seeking, repairs)       ? TRIAL_KEEPS
           : seeking->hunt->is_cut_short ? TRIAL_STOP
                                         : TRIAL_LOSES;
}

static GArray *alone(struct repair repair) {
    return g_array_append_vals(g_array_new(false, false, sizeof repair), &repair, 1);
}

static bool may_have(const struct trace_weak_operation *facts, unsigned order) {
    if (order == ABI_ORDERS)
        return true;
    return (order & ~facts->order) &&
           (facts->kind != ABI_SITE_ATOMIC_LOAD || order == ABI_ACQUIRE) &&
           (facts->kind != ABI_SITE_ATOMIC_STORE || order == ABI_RELEASE);
}

static void weaken(const struct seeking *seeking, GArray *repairs) {
    for (guint i = 0; i < repairs->len; i++) {
        struct repair *repair = &g_array_index(repairs, struct repair, i);
        const struct weak_operation *operation = operation_of(seeking->operations, repair);
        for (size_t j = 0; j < G_N_ELEMENTS(rising_orders); j++) {
            repair->order = rising_orders[j];
            if (repair->order == ABI_ORDERS ||
                (may_have(&operation->facts, repair->order) && cures(seeking, repairs)))
                break;
        }
    }
}

// A fence that is there already, if a stronger one would do. An acquire orders more the earlier it
// comes, and a release the later.
static GArray *strengthen_fence(const struct seeking *seeking) {
    const GArray *list = seeking->operations->list;
    for (size_t j = 0; j < G_N_ELEMENTS(rising_orders); j++) {
        uint8_t order = rising_orders[j];
        for (guint i = 0; i < list->len; i++) {
            guint at = order == ABI_RELEASE ? list->len - 1 - i : i;
            const struct trace_weak_operation *facts =
                &g_array_index(list, struct weak_operation, at).facts;
            g_autoptr(GArray) repairs = alone((struct repair){facts->key, .order = order});
            if (facts->kind == ABI_SITE_FENCE && may_have(facts, order) && cures(seeking, repairs))
                return g_steal_pointer(&repairs);
        }
    }
    return NULL;
}

// One new fence beside any of the operations that `several` would change.
static GArray *add_fence(const struct seeking *seeking, const GArray *several) {
    for (size_t j = 0; j < G_N_ELEMENTS(rising_orders); j++) {
        for (guint i = 0; i < 2 * several->len; i++) {
            struct repair repair = {.operation =
                                        g_array_index(several, struct repair, i / 2).operation};
            *(i % 2 ? &repair.fence_before : &repair.fence_after) = rising_orders[j];
            g_autoptr(GArray) repairs = alone(repair);
            if (cures(seeking, repairs))
                return g_steal_pointer(&repairs);
        }
    }
    return NULL;
}

GArray *repair_find(struct hunt *hunt, const struct operations *operations,
                    const GPtrArray *witnesses) {
    struct seeking seeking = {hunt, operations, witnesses};
    g_autoptr(GArray) repairs = strengthen_fence(&seeking);
    if (repairs)
        return g_steal_pointer(&repairs);
    repairs = g_array_new(false, false, sizeof(struct repair));
    for (guint i = 0; i < operations->list->len; i++) {
        uint64_t key = g_array_index(operations->list, struct weak_operation, i).facts.key;
        g_array_append_vals(repairs, &(struct repair){key, .order = ABI_ORDERS}, 1);
    }
    if (!cures(&seeking, repairs) || !shrink(repairs, try_repairs, &seeking) || !repairs->len)
        return NULL;
    GArray *fence = repairs->len > 1 ? add_fence(&seeking, repairs) : NULL;
    if (fence)
        return fence;
    weaken(&seeking, repairs);
    return hunt->is_cut_short ? NULL : g_steal_pointer(&repairs);
}

static const char *order_name(unsigned order) {
    return order & ABI_SEQUENTIAL ? "seq_cst"
           : order == ABI_ACQUIRE ? "acquire"
           : order == ABI_RELEASE ? "release"
                                  : "acq_rel";
}

static const char *kind_name(unsigned kind) {
    return kind == ABI_SITE_ATOMIC_LOAD      ? "load"
           : kind == ABI_SITE_ATOMIC_STORE   ? "store"
           : kind == ABI_SITE_ATOMIC_COMPARE ? "compare-exchange"
           : kind == ABI_SITE_FENCE          ? "fence"
                                             : "update";
}

char *repair_describe(const struct operations *operations, const GArray *repairs) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < repairs->len; i++) {
        const struct repair *repair = &g_array_index(repairs, struct repair, i);
        const struct weak_operation *operation = operation_of(operations, repair);
        g_autofree char *place =
            g_strdup_printf("the %s at %s:%u", kind_name(operation->facts.kind), operation->file,
                            operation->facts.line);
        const char *fence = order_name(repair->fence_before | repair->fence_after);
        if (repair->order)
            g_string_append_printf(text, "%s %s %s",
                                   !i                     ? "make"
                                   : i + 1 < repairs->len ? ","
                                                          : " and",
                                   place, order_name(repair->order | operation->facts.order));
        else
            g_string_append_printf(text, "put %s %s fence %s %s", *fence == 'a' ? "an" : "a", fence,
                                   repair->fence_before ? "before" : "after", place);
    }
    return g_string_free(text, false);
}
