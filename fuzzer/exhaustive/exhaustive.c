#include "fuzzer/exhaustive/exhaustive.h"

#include "common/format/hash.h"
#include "common/format/plan_codec.h"
#include "common/format/trace_reader.h"
#include "fuzzer/exhaustive/linear.h"
#include "fuzzer/exhaustive/tree.h"

enum {
    // Unasked, it waits for the runs in which sampling finds most bugs. It then takes every other
    // run while the end is near, one in four while it is within reach, and else gives up.
    RUNS_BEFORE_UNASKED = 300,
    RUNS_BEFORE_ESTIMATE = 100,
    NEAR_RUNS = 50000,
    REACHABLE_RUNS = 10000000,
    PROOFS_PER_SUSPICION = 3, // A run that goes on past its script may end otherwise the next time.
    ANY_RARITY = 3,
    SAVED_MAGIC = 0x01787a63, // "czx", then the format's version.
};

// Why nothing can be claimed: DOUBT(ID, reason). An obstacle is one too.
#define DOUBTS(DOUBT)                                                                              \
    DOUBT(RACE, "an execution has a possible race, which has not been proven")                     \
    DOUBT(BUG, "an execution has a bug, or fails")                                                 \
    DOUBT(CUT_SHORT, "a run was cut short, or reached a limit")                                    \
    DOUBT(DIFFERS, "it does not always do the same under one schedule")                            \
    DOUBT(MUST_SPLIT, "a lock is tried, or waited for with a timeout, that is also used with a "   \
                      "condition variable")                                                        \
    DOUBT(LONG_SCRIPT, "an execution departs from the usual order in more than 256 places")        \
    DOUBT(NONE_ENDS, "every execution waits in a loop")

enum {
    DOUBT_BEFORE_FIRST = OBSTACLE_COUNT - 1,
#define DOUBT(id, text) DOUBT_##id,
    DOUBTS(DOUBT)
#undef DOUBT
        DOUBT_COUNT
};

static const char *const reasons[DOUBT_COUNT] = {
#define REASON(id, text) (text),
    OBSTACLES(REASON) DOUBTS(REASON)
#undef REASON
};

struct exhaustive {
    struct exhaustive_options options;
    struct tree tree;
    unsigned doubt;
    bool has_finding;
    uint64_t turns;
    GArray *cues;           // Of the next run.
    bool is_proof;          // It repeats a suspect execution in an order that can be replayed.
    GHashTable *suspicions; // How often each bug, possible race and amount of leak has had a proof.
};

struct exhaustive *exhaustive_new(const struct exhaustive_options *options) {
    struct exhaustive *search = g_new(struct exhaustive, 1);
    *search = (struct exhaustive){.options = *options,
                                  .cues = g_array_new(false, false, sizeof(struct cue)),
                                  .suspicions = g_hash_table_new(NULL, NULL)};
    tree_init(&search->tree, options->model, options->part, options->parts);
    return search;
}

void exhaustive_free(struct exhaustive *search) {
    tree_clear(&search->tree);
    g_array_unref(search->cues);
    g_hash_table_unref(search->suspicions);
    g_free(search);
}

enum exhaustive_state exhaustive_state(const struct exhaustive *search) {
    unsigned doubt = search->doubt;
    if (search->has_finding)
        return EXHAUSTIVE_BUGGY;
    if (search->is_proof)
        return EXHAUSTIVE_GOING;
    if (doubt && !(search->options.is_asked_for && (doubt == DOUBT_BUG || doubt == DOUBT_RACE)))
        return EXHAUSTIVE_UNFIT;
    if (!search->tree.is_done)
        return EXHAUSTIVE_GOING;
    return !doubt ? EXHAUSTIVE_CORRECT : doubt == DOUBT_BUG ? EXHAUSTIVE_BUGGY : EXHAUSTIVE_UNFIT;
}

bool exhaustive_is_due(struct exhaustive *search) {
    if (exhaustive_state(search) != EXHAUSTIVE_GOING)
        return false;
    if (search->options.is_asked_for || search->is_proof)
        return true;
    if (++search->turns < RUNS_BEFORE_UNASKED || search->turns % 2)
        return false;
    double runs = search->tree.runs < RUNS_BEFORE_ESTIMATE ? 0 : tree_estimate(&search->tree);
    return runs < NEAR_RUNS || (runs < REACHABLE_RUNS && search->turns % 4 == 0);
}

void exhaustive_next(struct exhaustive *search, struct plan *plan) {
    const struct exhaustive_options *options = &search->options;
    plan_init(plan, search->tree.runs);
    plan->policy = POLICY_SCRIPT;
    plan->max_stall_ns = options->max_stall_ns;
    plan->flags = PLAN_CHECK | PLAN_HAS_ENDED | (search->is_proof ? PLAN_TRACK_CALLS : 0);
    plan->memory = memory_with_rarity(options->model | MEMORY_EXHAUSTIVE, ANY_RARITY);
    if (search->is_proof && options->is_asked_for)
        plan->memory |= MEMORY_PROVES_UNORDERED;
    plan->share_count = MIN(search->cues->len, PLAN_MAX_SHARES);
    for (uint32_t i = 0; i < plan->share_count; i++)
        plan->shares[i] = cue_pack(g_array_index(search->cues, struct cue, i));
}

// One that stops the walk outweighs a bug, and that a possible race.
static void doubt(struct exhaustive *search, unsigned reason) {
    if (!search->doubt || search->doubt == DOUBT_RACE ||
        (search->doubt == DOUBT_BUG && reason != DOUBT_RACE))
        search->doubt = reason;
}

static void write_next_script(struct exhaustive *search) {
    g_array_set_size(search->cues, 0);
    tree_script(&search->tree, search->cues);
    if (search->cues->len > PLAN_MAX_SHARES)
        doubt(search, DOUBT_LONG_SCRIPT);
    if (search->tree.is_done && !search->tree.executions && search->tree.parts == 1 &&
        !search->doubt)
        doubt(search, DOUBT_NONE_ENDS);
}

// What a run has shown.
struct showing {
    bool has_bug, has_race;
    bool is_new; // One of those has not had all its proofs.
};

static void suspect(struct exhaustive *search, struct showing *showing, uint64_t id, size_t most) {
    size_t proofs = GPOINTER_TO_SIZE(g_hash_table_lookup(search->suspicions, GSIZE_TO_POINTER(id)));
    if (proofs >= most)
        return;
    g_hash_table_insert(search->suspicions, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(proofs + 1));
    showing->is_new = true;
}

static const struct move *moves_of(const struct trace_record *record, size_t *count) {
    *count = record->tail_size / sizeof(struct move);
    return (const void *)record->tail;
}

static struct trace_record find_moves(const struct run *run) {
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);)
        if (record.type == TRACE_MOVES)
            return record;
    return (struct trace_record){0};
}

static bool sees_old_stores(const struct trace_record *record) {
    size_t count;
    const struct move *moves = moves_of(record, &count);
    for (size_t i = 0; i < count; i++)
        if (move_is_atomic(&moves[i]) && moves[i].age)
            return true;
    return false;
}

static struct showing examine(struct exhaustive *search, const struct run *run) {
    struct showing showing = {.has_bug = run->bugs || run_ends_badly(run)};
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        const struct trace_candidate *candidate = record.body;
        if (record.type == TRACE_BUG) {
            suspect(search, &showing, ((const struct trace_bug *)record.body)->id,
                    PROOFS_PER_SUSPICION);
        } else if (record.type == TRACE_CANDIDATE && candidate->order != ORDER_SYNC) {
            showing.has_race = true;
            suspect(search, &showing, candidate->id, PROOFS_PER_SUSPICION);
        }
    }
    if (showing.has_bug && !run->bugs)
        suspect(search, &showing, (uint64_t)run->status, PROOFS_PER_SUSPICION);
    return showing;
}

static unsigned trouble_of(const struct run *run, const struct trace_moves *ending,
                           bool has_met_limit) {
    if (ending && ending->obstacle)
        return ending->obstacle;
    if (run->processes > 1)
        return OBSTACLE_PROCESSES;
    if (run->is_loose || run->outside_waits)
        return OBSTACLE_OUTSIDE;
    bool is_whole = run_has_finished(run) && (ending || run->threads == 1) && run->has_entered_code;
    return has_met_limit || !is_whole ? DOUBT_CUT_SHORT : 0;
}

static enum exhaustive_use judge(struct exhaustive *search, const struct run *run, bool is_stale) {
    struct showing showing = examine(search, run);
    if (showing.has_bug || showing.has_race)
        doubt(search, showing.has_bug ? DOUBT_BUG : DOUBT_RACE);
    bool is_suspect = showing.is_new;
    if (!showing.has_bug)
        suspect(search, &showing, hash_roll(run->heap_bytes, 0), 1);
    search->is_proof = showing.is_new && (is_stale || (is_suspect && showing.has_race));
    if (search->is_proof) {
        g_array_set_size(search->cues, 0);
        linear_script(&search->tree.graph, search->cues);
    }
    return is_stale ? USE_NONE : is_suspect ? USE_LEARN : USE_CHECK;
}

enum exhaustive_use exhaustive_observe(struct exhaustive *search, const struct run *run,
                                       bool has_met_limit) {
    if (search->is_proof) {
        search->is_proof = false;
        if (run->bugs)
            doubt(search, DOUBT_BUG);
        write_next_script(search);
        return USE_LEARN;
    }
    struct trace_record record = find_moves(run);
    const struct trace_moves *ending = record.body;
    size_t count;
    const struct move *moves = moves_of(&record, &count);
    bool is_stale = sees_old_stores(&record);
    enum tree_news news =
        tree_observe(&search->tree, ending ? ending : &(struct trace_moves){0}, moves, count);
    enum exhaustive_use use = is_stale ? USE_NONE : USE_CHECK;
    unsigned trouble = news == TREE_IMPOSSIBLE ? 0 : trouble_of(run, ending, has_met_limit);
    if (news == TREE_FINE && !trouble)
        use = judge(search, run, is_stale);
    else if (news != TREE_IMPOSSIBLE)
        doubt(search, trouble ? trouble : news == TREE_DIFFERS ? DOUBT_DIFFERS : DOUBT_MUST_SPLIT);
    tree_advance(&search->tree);
    if (!search->is_proof)
        write_next_script(search);
    return use;
}

void exhaustive_note_finding(struct exhaustive *search) {
    search->has_finding = true;
    search->doubt = DOUBT_BUG;
}

void exhaustive_describe(const struct exhaustive *search, json_t *entry) {
    const struct tree *tree = &search->tree;
    if (!tree->runs)
        return;
    g_autofree char *share = g_strdup_printf("%u/%u", tree->part + 1, tree->parts);
    json_object_set_new(entry, "exhaustive_shares",
                        json_pack("{s{ss sb sb sI sI sI ss}}", share, "memory_model",
                                  memory_model_name(search->options.model), "asked_for",
                                  search->options.is_asked_for, "correct",
                                  exhaustive_state(search) == EXHAUSTIVE_CORRECT, "executions",
                                  (json_int_t)tree->executions, "runs", (json_int_t)tree->runs,
                                  "runs_left",
                                  (json_int_t)MIN(tree_estimate(tree) - (double)tree->runs, 1e18),
                                  "obstacle", reasons[search->doubt]));
}

// The nodes, the options and the retried points follow, and then a checksum of it all.
struct saved {
    uint32_t magic, node_size;
    uint32_t part, parts, doubt, is_done;
    uint32_t counts[3], unused;
    uint64_t runs, executions;
};

GBytes *exhaustive_export(const struct exhaustive *search) {
    const struct tree *tree = &search->tree;
    GArray *lists[] = {tree->nodes, tree->options, tree->retried};
    if (!tree->runs || search->is_proof) // Or the suspect would be lost.
        return NULL;
    struct saved head = {.magic = SAVED_MAGIC,
                         .node_size = sizeof(struct node),
                         .part = tree->part,
                         .parts = tree->parts,
                         .doubt = search->doubt,
                         .is_done = tree->is_done,
                         .counts = {lists[0]->len, lists[1]->len, lists[2]->len},
                         .runs = tree->runs,
                         .executions = tree->executions};
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (void *)&head, sizeof head);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_byte_array_append(bytes, (void *)lists[i]->data,
                            lists[i]->len * g_array_get_element_size(lists[i]));
    uint64_t checksum = hash_bytes(bytes->data, bytes->len);
    return g_byte_array_free_to_bytes(
        g_byte_array_append(bytes, (void *)&checksum, sizeof checksum));
}

void exhaustive_import(struct exhaustive *search, GBytes *bytes) {
    struct tree *tree = &search->tree;
    GArray *lists[] = {tree->nodes, tree->options, tree->retried};
    struct saved head;
    uint64_t checksum;
    size_t size, needed = sizeof head;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size < sizeof head + sizeof checksum)
        return;
    memcpy(&head, data, sizeof head);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        needed += (size_t)head.counts[i] * g_array_get_element_size(lists[i]);
    memcpy(&checksum, data + size - sizeof checksum, sizeof checksum);
    // After a doubt it starts again, so that the cause is seen by this campaign too.
    if (head.magic != SAVED_MAGIC || head.node_size != sizeof(struct node) ||
        needed + sizeof checksum != size || checksum != hash_bytes(data, needed) ||
        head.part != tree->part || head.parts != tree->parts || head.doubt)
        return;
    data += sizeof head;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_array_append_vals(lists[i], data, head.counts[i]);
        data += (size_t)head.counts[i] * g_array_get_element_size(lists[i]);
    }
    tree->runs = head.runs;
    tree->executions = head.executions;
    tree->is_done = head.is_done;
    write_next_script(search);
}
