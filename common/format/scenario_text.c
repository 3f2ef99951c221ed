#include "common/format/scenario_text.h"

#include <inttypes.h>
#include <string.h>

void scenario_append_call(GString *text, const char *name, const int64_t *arguments,
                          unsigned count) {
    g_string_append_c(g_string_append(text, name), '(');
    for (unsigned i = 0; i < count; i++) {
        char digits[sizeof ", -9223372036854775808"];
        g_snprintf(digits, sizeof digits, "%s%" PRId64, i ? ", " : "", arguments[i]);
        g_string_append(text, digits);
    }
    g_string_append_c(text, ')');
}

GBytes *scenario_to_input(const struct scenario *scenario,
                          const struct scenario_operations *operations) {
    static const char *const lanes[LANE_COUNT] = {
        "\nstart:", "\nthread 1:", "\nthread 2:", "\nthread 3:", "\nthread 4:", "\nend:"};
    GString *text = g_string_append(g_string_sized_new(256), "conzz-scenario 1");
    struct scenario_call last = {.lane = LANE_COUNT};
    for (unsigned i = 0; i < scenario->count; i++) {
        const struct scenario_call *call = &scenario->calls[i];
        if (call->pace != last.pace)
            g_string_append(text, call->pace == PACE_IN_TURN ? "\nin turn" : "\nuntil blocked");
        if (call->pace != last.pace || call->lane != last.lane)
            g_string_append(text, lanes[call->lane]);
        scenario_append_call(g_string_append_c(text, ' '), operations->items[call->operation].name,
                             call->arguments, call->argument_count);
        last = *call;
    }
    return g_string_free_to_bytes(g_string_append_c(text, '\n'));
}

bool scenario_from_input(GBytes *input, const struct scenario_operations *operations,
                         struct scenario *scenario, GError **error) {
    size_t size = g_bytes_get_size(input);
    g_autofree char *text = g_strndup(size ? g_bytes_get_data(input, NULL) : "", size);
    struct scenario_problem problem;
    return conzz_scenario_parse(text, operations, scenario, &problem) ||
           error_set(error, "%s", problem.text);
}

void scenario_sort(struct scenario *scenario) {
    for (unsigned i = 1; i < scenario->count; i++) {
        struct scenario_call call = scenario->calls[i];
        unsigned place = i;
        for (; place > 0 && scenario->calls[place - 1].lane > call.lane; place--)
            scenario->calls[place] = scenario->calls[place - 1];
        scenario->calls[place] = call;
    }
}

void scenario_copy(struct scenario *to, const struct scenario *from) {
    to->count = from->count;
    memcpy(to->calls, from->calls, from->count * sizeof *from->calls);
}

bool scenario_insert(struct scenario *scenario, unsigned index, struct scenario_call call) {
    if (scenario->count == SCENARIO_MOST_CALLS)
        return false;
    struct scenario_call *place = &scenario->calls[index];
    memmove(place + 1, place, (scenario->count++ - index) * sizeof *place);
    *place = call;
    return true;
}

void scenario_remove(struct scenario *scenario, unsigned index) {
    struct scenario_call *place = &scenario->calls[index];
    memmove(place, place + 1, (--scenario->count - index) * sizeof *place);
}
