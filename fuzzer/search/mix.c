#include "fuzzer/search/mix.h"

struct row {
    const struct strategy *strategy;
    double weight;
    unsigned first_run;
    bool is_default;
    double harness_weight;
};

#define STRATEGY(name, ...) extern const struct strategy strategy_##name;
#include "fuzzer/search/strategies/table.def"
#undef STRATEGY

static const struct row rows[] = {
#define STRATEGY(name, ...) {&strategy_##name, __VA_ARGS__},
#include "fuzzer/search/strategies/table.def"
#undef STRATEGY
};

const char *const mix_strategy_names[] = {
#define STRATEGY(name, ...) #name,
#include "fuzzer/search/strategies/table.def"
#undef STRATEGY
    NULL};

enum { ROW_COUNT = G_N_ELEMENTS(rows) };

// A strategy's gain follows its last ten runs or so, since new coverage dries up that fast in a
// small test.
#define GAIN_MEMORY 0.9

// What a gain and a promise of 1 add to a weight, in multiples of it. New coverage only hints at a
// bug, whereas a promised plan is aimed at one. The sizes were tuned with the weights.
#define GAIN_BONUS 4.0
#define PROMISE_BONUS 11.0

struct member {
    const struct row *row;
    void *state;
    double gain;   // The fraction of its recent runs that covered something new.
    double credit; // The runs that its weights have earned it, less those that it has had.
};

struct mix {
    struct member members[ROW_COUNT];
    unsigned count;
    bool is_default, is_for_harness;
    unsigned first_run; // The earliest of its members'. A campaign starts there.
};

bool mix_check_names(const char *names, GError **error) {
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    const char *unknown = *list ? NULL : "";
    for (char **name = list; *name && !unknown; name++)
        if (!g_strv_contains(mix_strategy_names, *name))
            unknown = *name;
    if (!unknown)
        return true;
    g_autofree char *known = g_strjoinv(", ", (char **)mix_strategy_names);
    return error_set(error, "there is no strategy '%s'\n  choose from %s", unknown, known);
}

static void add_member(struct mix *mix, const struct row *row) {
    mix->members[mix->count++] = (struct member){
        .row = row, .state = row->strategy->create ? row->strategy->create() : NULL};
    mix->first_run = MIN(mix->first_run, row->first_run);
}

struct mix *mix_new(const char *names) {
    g_auto(GStrv) list = names ? g_strsplit(names, ",", -1) : NULL;
    struct mix *mix = g_new0(struct mix, 1);
    mix->first_run = UINT_MAX;
    mix->is_default = !names;
    for (unsigned i = 0; i < ROW_COUNT; i++)
        if (list ? g_strv_contains((const char *const *)list, mix_strategy_names[i])
                 : rows[i].is_default)
            add_member(mix, &rows[i]);
    g_assert(mix->count > 0);
    return mix;
}

void mix_suit_harness(struct mix *mix) {
    mix->is_for_harness = mix->is_default;
    for (unsigned i = 0; mix->is_default && i < ROW_COUNT; i++)
        if (!rows[i].is_default)
            add_member(mix, &rows[i]);
}

void mix_free(struct mix *mix) {
    for (unsigned i = 0; i < mix->count; i++)
        if (mix->members[i].state)
            mix->members[i].row->strategy->destroy(mix->members[i].state);
    g_free(mix);
}

bool mix_has_several(const struct mix *mix) { return mix->count > 1; }

static uint8_t origin_of(const struct member *member) { return (uint8_t)(member->row - rows + 1); }

const char *mix_origin_name(const struct plan *plan) {
    return plan->origin - 1U < ROW_COUNT ? mix_strategy_names[plan->origin - 1] : NULL;
}

// A harness's scenarios keep making new promises, which would leave no runs to write others.
static double weight_of(const struct mix *mix, const struct member *member, uint64_t run) {
    const struct row *row = member->row;
    if (mix->is_for_harness)
        return row->harness_weight * (1 + GAIN_BONUS * member->gain);
    if (run < row->first_run)
        return 0;
    double promise = row->strategy->promise ? row->strategy->promise(member->state) : 0;
    return row->weight * (1 + GAIN_BONUS * member->gain) * (1 + PROMISE_BONUS * promise);
}

// The member that is owed most goes next. A draw at random would now and then leave the one that
// finds the bug without a run for long.
static struct member *choose_member(struct mix *mix, uint64_t run) {
    double weights[ROW_COUNT];
    double total = 0;
    for (unsigned i = 0; i < mix->count; i++)
        total += weights[i] = weight_of(mix, &mix->members[i], MAX(run, mix->first_run));
    struct member *chosen = NULL;
    for (unsigned i = 0; i < mix->count; i++) {
        struct member *member = &mix->members[i];
        member->credit += weights[i] / total;
        if (weights[i] > 0 && (!chosen || member->credit > chosen->credit))
            chosen = member;
    }
    g_assert(chosen);
    chosen->credit--;
    return chosen;
}

void mix_propose(struct mix *mix, struct knowledge *knowledge, struct proposal *proposal) {
    struct member *member = choose_member(mix, knowledge->runs + 1);
    member->row->strategy->propose(member->state, knowledge, proposal);
    proposal->plan->origin = origin_of(member);
}

void mix_observe(struct mix *mix, struct knowledge *knowledge, struct observation *observation,
                 bool is_proposed, bool has_gained) {
    for (unsigned i = 0; i < mix->count; i++) {
        struct member *member = &mix->members[i];
        const struct strategy *strategy = member->row->strategy;
        bool is_own = is_proposed && observation->request->plan->origin == origin_of(member);
        if (strategy->observe && (!mix->is_for_harness || member->row->harness_weight > 0))
            strategy->observe(member->state, knowledge, observation, is_own);
        if (is_own)
            member->gain = GAIN_MEMORY * member->gain + (1 - GAIN_MEMORY) * has_gained;
    }
}
