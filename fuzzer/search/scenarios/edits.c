#include "fuzzer/search/scenarios/edits.h"

#include <string.h>

#include "common/format/scenario_text.h"

enum {
    // Nearly all bugs take two or three calls at once. Each further one multiplies the orders.
    MOST_CONCURRENT_CALLS = 8,
    MOST_END_CALLS = 6,
    MOST_START_CALLS = SCENARIO_MOST_CALLS - MOST_CONCURRENT_CALLS - MOST_END_CALLS,
    MOST_DRAWN_CALLS = 3, // In each lane.
    REPEAT_DOUBLINGS = 6, // Up to 64 at once, which fills most small tables and buffers.
    MOST_STACKED_EDITS = 4,
    OBSERVER_TRIES = 24,
    SECOND_THREAD_TRIES = 8, // All operations may belong to one thread.
};

typedef void edit(struct editor editor, struct scenario *scenario);

static unsigned below(struct editor editor, unsigned bound) { return rng_below(editor.rng, bound); }

// Mostly one of the first two threads.
static unsigned any_thread(struct editor editor) {
    return 1 + below(editor, rng_one_in(editor.rng, 3) ? SCENARIO_THREADS : 2);
}

static unsigned any_lane(struct editor editor) {
    return rng_one_in(editor.rng, 2)   ? any_thread(editor)
           : rng_one_in(editor.rng, 2) ? LANE_START
                                       : LANE_END;
}

static unsigned calls_before(const struct scenario *scenario, unsigned lane) {
    unsigned count = 0;
    for (unsigned i = 0; i < scenario->count; i++)
        count += scenario->calls[i].lane < lane;
    return count;
}

// Of the calls at its head that are in the start.
static unsigned start_length(const struct scenario *scenario) {
    unsigned length = 0;
    while (length < scenario->count && scenario->calls[length].lane == LANE_START)
        length++;
    return length;
}

// A long start would otherwise take all the edits. The scenario has a call.
static unsigned any_call(struct editor editor, const struct scenario *scenario) {
    unsigned first =
        rng_one_in(editor.rng, 3) ? 0 : MIN(start_length(scenario), scenario->count - 1);
    return first + below(editor, scenario->count - first);
}

static void insert_anywhere(struct editor editor, struct scenario *scenario,
                            struct scenario_call call) {
    unsigned first = calls_before(scenario, call.lane);
    unsigned count = calls_before(scenario, call.lane + 1U) - first;
    scenario_insert(scenario, first + below(editor, count + 1), call);
}

void edit_add(struct editor editor, struct scenario *scenario, unsigned lane) {
    insert_anywhere(editor, scenario,
                    catalog_draw_call(editor.catalog, editor.rng, scenario, lane));
}

static void add(struct editor editor, struct scenario *scenario) {
    edit_add(editor, scenario, any_lane(editor));
}

static void drop(struct editor editor, struct scenario *scenario) {
    scenario_remove(scenario, any_call(editor, scenario));
}

static void modify(struct editor editor, struct scenario *scenario) {
    struct scenario_call *call = &scenario->calls[any_call(editor, scenario)];
    unsigned index = below(editor, call->argument_count);
    if (call->argument_count && !rng_one_in(editor.rng, 3))
        call->arguments[index] =
            catalog_draw_argument(editor.catalog, editor.rng, scenario, call, index);
    else
        *call = catalog_draw_call(editor.catalog, editor.rng, scenario, call->lane);
    scenario_sort(scenario);
}

// Or copies it.
static void move(struct editor editor, struct scenario *scenario) {
    unsigned index = any_call(editor, scenario);
    struct scenario_call call = scenario->calls[index];
    if (!rng_one_in(editor.rng, 3))
        scenario_remove(scenario, index);
    catalog_place(editor.catalog, &call, any_lane(editor));
    insert_anywhere(editor, scenario, call);
}

// The start makes one operation many times: with the same arguments, with any, or counting up.
static void repeat(struct editor editor, struct scenario *scenario) {
    struct scenario_call call = scenario->calls[any_call(editor, scenario)];
    const struct range *range = editor.catalog->signatures[call.operation].ranges;
    unsigned place = start_length(scenario), manner = below(editor, 3);
    call.lane = LANE_START;
    for (unsigned left = 1 + below(editor, 2U << below(editor, REPEAT_DOUBLINGS));
         left && place < MOST_START_CALLS; left--) {
        if (manner == 1)
            catalog_draw_arguments(editor.catalog, editor.rng, scenario, &call);
        else if (manner == 2 && call.argument_count)
            call.arguments[0] =
                call.arguments[0] < range->high ? call.arguments[0] + 1 : range->low;
        scenario_insert(scenario, place++, call);
    }
}

// What the threads did becomes the start of new ones.
static void settle(struct editor editor, struct scenario *scenario) {
    for (unsigned i = 0; i < scenario->count; i++)
        if (lane_is_thread(scenario->calls[i].lane))
            scenario->calls[i].lane = LANE_START;
    for (unsigned left = 2 + below(editor, 3); left; left--)
        edit_add(editor, scenario, left <= 2 ? left : any_thread(editor));
}

// The reverse: the start ends early, and the threads make its next few calls before their own.
static void lift(struct editor editor, struct scenario *scenario) {
    unsigned end = start_length(scenario);
    unsigned cut = below(editor, end), lifted = 1 + below(editor, MOST_DRAWN_CALLS);
    for (; end > cut + lifted; end--)
        scenario_remove(scenario, end - 1);
    for (unsigned i = cut; i < end; i++)
        catalog_place(editor.catalog, &scenario->calls[i], any_thread(editor));
    scenario_sort(scenario);
}

// Most calls take one call's key.
static void focus(struct editor editor, struct scenario *scenario) {
    struct scenario_call giver = scenario->calls[any_call(editor, scenario)];
    unsigned index = below(editor, giver.argument_count);
    for (struct scenario_call *call = scenario->calls; call < scenario->calls + scenario->count;
         call++)
        if (call->lane != LANE_START && !rng_one_in(editor.rng, 4))
            catalog_share_argument(editor.catalog, &giver, index, call);
}

// Three or four threads each begin with one operation: some paths are only for those that queue up.
static void crowd(struct editor editor, struct scenario *scenario) {
    struct scenario_call call = scenario->calls[any_call(editor, scenario)];
    for (unsigned i = scenario->count; i-- > 0;)
        if (lane_is_thread(scenario->calls[i].lane) && !rng_one_in(editor.rng, 3))
            scenario_remove(scenario, i);
    for (unsigned lane = SCENARIO_THREADS - below(editor, 2); lane > 0; lane--) {
        catalog_place(editor.catalog, &call, lane);
        scenario_insert(scenario, 0, call);
        catalog_draw_arguments(editor.catalog, editor.rng, scenario, &call);
    }
    scenario_sort(scenario);
}

void edit_merge(struct editor editor, struct scenario *scenario, const struct scenario *donor) {
    unsigned own_left = scenario->count, place = 0;
    for (unsigned taken = 0; taken < donor->count; place++) {
        if (below(editor, own_left + donor->count - taken) < own_left)
            own_left--;
        else if (!scenario_insert(scenario, place, donor->calls[taken++]))
            break;
    }
    scenario_sort(scenario);
}

void edit_mutate(struct editor editor, struct scenario *scenario, const struct scenario *donor) {
    static edit *const edits[] = {add,  add,  add,   drop,  drop,  modify, modify, modify,
                                  move, move, focus, focus, crowd, repeat, settle, lift};
    for (unsigned left = 1 + below(editor, MOST_STACKED_EDITS); left; left--) {
        unsigned choice = scenario->count ? below(editor, G_N_ELEMENTS(edits) + 1) : 0;
        if (choice < G_N_ELEMENTS(edits))
            edits[choice](editor, scenario);
        else
            edit_merge(editor, scenario, donor);
    }
}

static bool has_call(const struct scenario *scenario, const struct scenario_call *call) {
    for (unsigned i = 0; i < scenario->count; i++)
        if (!memcmp(&scenario->calls[i], call, sizeof *call))
            return true;
    return false;
}

void edit_observe(struct editor editor, struct scenario *scenario) {
    while (scenario->count && scenario->calls[scenario->count - 1].lane == LANE_END)
        scenario->count--;
    unsigned first = start_length(scenario), end = scenario->count;
    for (unsigned left = OBSERVER_TRIES;
         left && first < end && scenario->count < end + MOST_END_CALLS; left--) {
        struct scenario_call call =
            catalog_draw_call(editor.catalog, editor.rng, scenario, LANE_END);
        const struct scenario_call *giver = &scenario->calls[first + below(editor, end - first)];
        bool is_related = catalog_share_argument(editor.catalog, giver,
                                                 below(editor, giver->argument_count), &call);
        if (editor.catalog->signatures[call.operation].is_revealing &&
            (is_related || !call.argument_count || left < OBSERVER_TRIES / 4) &&
            !has_call(scenario, &call))
            scenario_insert(scenario, scenario->count, call);
    }
}

void edit_draw(struct editor editor, struct scenario *scenario) {
    scenario->count = 0;
    unsigned threads = rng_one_in(editor.rng, 3) ? 3 : 2;
    for (unsigned lane = 0; lane < LANE_COUNT; lane++) {
        unsigned count = !lane_is_thread(lane) ? below(editor, MOST_DRAWN_CALLS + 1)
                         : lane <= threads     ? 1 + below(editor, MOST_DRAWN_CALLS)
                                               : 0;
        while (count--)
            edit_add(editor, scenario, lane);
    }
}

// Leaves `most` of the calls in the lanes from `first_lane` to `last_lane`.
static void thin_out(struct editor editor, struct scenario *scenario, unsigned first_lane,
                     unsigned last_lane, unsigned most) {
    unsigned first = calls_before(scenario, first_lane);
    unsigned count = calls_before(scenario, last_lane + 1) - first;
    for (; count > most; count--)
        scenario_remove(scenario, first + below(editor, count));
}

// The first thread with no calls, while fewer than two have any; otherwise 0.
static unsigned missing_thread(const struct scenario *scenario) {
    unsigned threads = 0;
    for (unsigned i = 0; i < scenario->count; i++)
        threads |= lane_is_thread(scenario->calls[i].lane) ? 1U << scenario->calls[i].lane : 0;
    return __builtin_popcount(threads) >= 2 ? 0 : (unsigned)__builtin_ctz(~(threads | 1));
}

void edit_finish(struct editor editor, struct scenario *scenario) {
    scenario_sort(scenario);
    thin_out(editor, scenario, LANE_START, LANE_START, MOST_START_CALLS);
    thin_out(editor, scenario, 1, SCENARIO_THREADS, MOST_CONCURRENT_CALLS);
    thin_out(editor, scenario, LANE_END, LANE_END, MOST_END_CALLS);
    for (unsigned left = SECOND_THREAD_TRIES, lane; left && (lane = missing_thread(scenario));
         left--)
        edit_add(editor, scenario, lane);
}
