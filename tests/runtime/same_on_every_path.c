// same_on_every_path WARM FAST PROGRAM: runs many plans on each path, and fails if any gives
// another result than on the ordinary one. WARM and FAST are "taken", or words of the obstacle that
// must keep the program off that path.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/execution/executor.h"
#include "common/format/plan_codec.h"
#include "common/format/trace_reader.h"

enum { PLANS = 60, MOST_SPOTS = 8 };

static const struct way {
    const char *name;
    unsigned shortcuts;
} ways[] = {{"ordinary", 0},
            {"warm", SHORTCUT_WARM},
            {"fast", SHORTCUT_IN_PLACE},
            {"warm and fast", SHORTCUT_WARM | SHORTCUT_IN_PLACE}};

static uint64_t sites[MOST_SPOTS], contexts[MOST_SPOTS];
static unsigned site_count, context_count;

// All that the search and the checker go by.
static GString *describe(struct executor *executor, const struct run *run) {
    g_autoptr(GBytes) output = executor_output(executor);
    g_autofree char *bitmap = g_compute_checksum_for_data(G_CHECKSUM_MD5, run->bitmap, BITMAP_SIZE);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "outcome %d, status %d, schedule %" PRIx64 ", bitmap %s\n", run->outcome,
                    run->status, run->schedule_hash, bitmap);
    struct trace_record each;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &each);) {
        const struct decision *decision = each.body;
        if (each.type == TRACE_BUG)
            g_string_append_printf(text, "bug %" PRIx64 "\n", *(const uint64_t *)each.body);
        if (each.type == TRACE_CANDIDATE)
            g_string_append_printf(text, "candidate %" PRIx64 "\n",
                                   ((const struct trace_candidate *)each.body)->id);
        if (each.type == TRACE_DECISION)
            g_string_append_printf(text, "switch at %" PRIx64 " visit %u, clock %" PRIu64 "\n",
                                   decision->point, decision->visit, decision->clock_ns);
    }
    return g_string_append_len(text, g_bytes_get_data(output, NULL),
                               (gssize)g_bytes_get_size(output));
}

static void learn_spots(const struct run *run) {
    struct trace_record each;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &each);) {
        if (each.type == TRACE_CANDIDATE)
            sites[site_count++ % MOST_SPOTS] =
                ((const struct trace_candidate *)each.body)->first.site;
        if (each.type == TRACE_CONTEXT && context_count < MOST_SPOTS)
            contexts[context_count++] = ((const struct trace_context *)each.body)->context;
    }
}

static void make_plan(struct plan *plan, unsigned seed) {
    static const uint32_t flags[] = {PLAN_CHECK, 0, PLAN_PROMOTE_ALL | PLAN_CHECK,
                                     PLAN_EARLY_TIMERS | PLAN_SPURIOUS_WAKES,
                                     PLAN_PREEMPT_RELEASE | PLAN_CHECK | PLAN_LIST_SHARED};
    plan_init(plan, seed);
    plan->policy = seed % POLICY_COUNT == POLICY_REPLAY ? POLICY_POS : seed % POLICY_COUNT;
    plan->flags = flags[seed / 2 % G_N_ELEMENTS(flags)];
    plan->depth = 1 + seed % 3;
    plan->length = 40;
    for (unsigned i = 0; i < MOST_SPOTS && sites[i] && seed % 4; i++)
        plan_promote(plan, sites[i]);
    struct plan_spot spot = {.site = sites[0]};
    if (seed % 3 == 1)
        spot = (struct plan_spot){.context = contexts[seed / 3 % MOST_SPOTS]};
    if (seed % 3)
        plan_add_breakpoint(plan, &(struct plan_breakpoint){.first = spot, .patience = 2});
}

static bool is_as_expected(struct executor *executor, enum run_path path, unsigned taken,
                           const char *expected) {
    const char *obstacle = executor_obstacle(executor, path);
    // A few runs are audited on the ordinary path.
    if (strcmp(expected, "taken") == 0 ? !*obstacle && taken > PLANS * 3 / 4
                                       : strstr(obstacle, expected) != NULL)
        return true;
    printf("path %d made %u runs; its obstacle is \"%s\", and not \"%s\"\n", path, taken, obstacle,
           expected);
    return false;
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    struct executor *executors[G_N_ELEMENTS(ways)];
    unsigned taken[G_N_ELEMENTS(ways)][PATH_COUNT] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        struct target *target = target_new(argv + 3);
        executors[i] = executor_new(target, &(struct run_limits){.timeout_s = 120}, NULL);
        g_assert_nonnull(executors[i]);
        executor_allow_shortcuts(executors[i], ways[i].shortcuts | SHORTCUT_AT_ONCE);
        target_free(target);
    }
    g_autoptr(GBytes) input = g_bytes_new_static("first line\nsecond line\n", 23);
    bool is_right = true;
    for (unsigned seed = 0; seed < PLANS && is_right; seed++) {
        struct plan plan;
        make_plan(&plan, seed);
        g_autoptr(GString) ordinary = NULL;
        for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
            struct run run;
            g_assert_true(executor_run(
                executors[i], &(struct run_request){.plan = &plan, .input = input}, &run, NULL));
            taken[i][run.path]++;
            g_autoptr(GString) result = describe(executors[i], &run);
            if (!ordinary) {
                learn_spots(&run);
                ordinary = g_steal_pointer(&result);
            } else if (!g_string_equal(result, ordinary)) {
                printf("plan %u, ordinary:\n%s\n%s:\n%s\n", seed, ordinary->str, ways[i].name,
                       result->str);
                is_right = false;
            }
        }
    }
    is_right = is_right && is_as_expected(executors[1], PATH_WARM, taken[1][PATH_WARM], argv[1]) &&
               is_as_expected(executors[2], PATH_IN_PLACE, taken[2][PATH_IN_PLACE], argv[2]);
    // The fast path gives up on a file that a warm set-up left open, and the warm path takes over.
    is_right = is_right && (strcmp(argv[2], "taken") != 0 || taken[3][PATH_ORDINARY] < PLANS / 4);
    for (size_t i = G_N_ELEMENTS(ways); i-- > 0;)
        executor_free(executors[i]);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
