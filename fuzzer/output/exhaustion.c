#include "fuzzer/output/exhaustion.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/json_fields.h"
#include "common/base/text.h"

// The shares of one division of the search.
struct total {
    uint64_t shares, correct, executions, runs, runs_left;
    const json_t *sample; // One with an obstacle, if any has.
};

static uint64_t shares_in(const char *name) {
    const char *slash = strchr(name, '/');
    return slash ? g_ascii_strtoull(slash + 1, NULL, 10) : 0;
}

static struct total add_up(json_t *shares, uint64_t count) {
    struct total total = {.shares = count};
    const char *name;
    json_t *share;
    json_object_foreach(shares, name, share) {
        if (shares_in(name) != count)
            continue;
        total.correct += field_flag(share, "correct");
        total.executions += field_number(share, "executions");
        total.runs += field_number(share, "runs");
        total.runs_left = MIN(total.runs_left + field_number(share, "runs_left"), INT64_MAX / 2);
        if (!total.sample || *field_text(share, "obstacle"))
            total.sample = share;
    }
    return total;
}

static bool is_complete(const struct total *total) {
    return total->shares && total->correct == total->shares;
}

// Campaigns with other numbers of workers divide it in other ways.
static struct total furthest(json_t *shares) {
    struct total best = {0};
    const char *name;
    json_t *share;
    json_object_foreach(shares, name, share) {
        struct total total = add_up(shares, shares_in(name));
        if (!is_complete(&best) && (is_complete(&total) || total.runs > best.runs))
            best = total;
    }
    return best;
}

void exhaustion_refresh(json_t *test) {
    struct total total =
        furthest(json_object_get(json_object_get(test, "this_build"), EXHAUSTIVE_SHARES));
    json_object_set_new(test, "exhausted", json_boolean(is_complete(&total)));
    json_object_del(test, "exhaustive");
    if (total.sample)
        json_object_set_new(test, "exhaustive",
                            json_pack("{ss sb sI sI sI ss sI sI}", "memory_model",
                                      field_text(total.sample, "memory_model"), "asked_for",
                                      field_flag(total.sample, "asked_for"), "executions",
                                      (json_int_t)total.executions, "runs", (json_int_t)total.runs,
                                      "runs_left", (json_int_t)total.runs_left, "obstacle",
                                      field_text(total.sample, "obstacle"), "shares",
                                      (json_int_t)total.shares, "shares_correct",
                                      (json_int_t)total.correct));
}

void exhaustion_describe(const json_t *test, GString *text) {
    const json_t *search = json_object_get(test, "exhaustive");
    uint64_t executions = field_number(search, "executions");
    const char *model = field_text(search, "memory_model");
    if (field_flag(test, "exhausted") && executions == 1)
        g_string_append_printf(text, "; its one execution under %s is correct", model);
    else if (field_flag(test, "exhausted"))
        g_string_append_printf(text, "; all %" PRIu64 " executions under %s are correct",
                               executions, model);
    else if (!field_flag(search, "asked_for"))
        return;
    else if (*field_text(search, "obstacle"))
        g_string_append_printf(text, "; not exhausted: %s", field_text(search, "obstacle"));
    else if (field_number(search, "runs_left"))
        g_string_append_printf(text,
                               "; not exhausted: %" PRIu64 " execution%s tried, and about %.2g "
                               "runs are left, with which the same command goes on",
                               executions, plural(executions, "s"),
                               (double)field_number(search, "runs_left"));
    else
        g_string_append_printf(text, "; not exhausted: %" PRIu64 " of %" PRIu64 " shares are done",
                               field_number(search, "shares_correct"),
                               field_number(search, "shares"));
}

bool exhaustion_is_complete(json_t *tests) {
    bool is_any = false;
    const char *name;
    json_t *test;
    json_object_foreach(tests, name, test) {
        const json_t *verdict = json_object_get(test, "verdict");
        if (verdict && !field_flag(test, "exhausted") &&
            (field_is(test, "status", "searched") || field_flag(verdict, "lacking")))
            return false;
        is_any |= verdict && field_flag(test, "exhausted");
    }
    return is_any;
}

uint64_t exhaustion_runs_left(json_t *tests) {
    uint64_t left = 0;
    const char *name;
    json_t *test;
    json_object_foreach(tests, name, test) {
        exhaustion_refresh(test);
        const json_t *search = json_object_get(test, "exhaustive");
        if (!*field_text(search, "obstacle"))
            left = MIN(left + field_number(search, "runs_left"), INT64_MAX / 2);
    }
    return left;
}

json_t *exhaustion_assumptions(void) {
    return json_pack(
        "[sssssss]", "the input, the date and the random bytes are these, and no call fails",
        "the clock matters only through timeouts: one within --max-stall may come at any moment, "
        "once at each place, and a longer one only when no thread can move",
        "a turn of a loop that changes no memory, register or stack only waits",
        "at most one compare-exchange or wait ends spuriously, and none that is tried again at "
        "once",
        "calls on locks and their like acquire and release, and no load sees a later store",
        "the other threads get as far as they can before the process exits",
        "the compiled code does what the source says, and its plain accesses were all checked");
}
