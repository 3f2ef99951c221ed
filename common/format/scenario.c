#include "common/format/scenario.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT 1

enum { LONGEST_QUOTE = 60 };

struct parser {
    const char *next;
    unsigned line;
    enum pace pace;
    const struct scenario_operations *operations;
    struct scenario *scenario;
    struct scenario_problem *problem;
};

static bool fail(struct parser *parser, const char *cause, const char *advice) {
    size_t shown = strcspn(parser->next, "\r\n");
    snprintf(parser->problem->text, sizeof parser->problem->text, "line %u, at '%.*s': %s\n  %s",
             parser->line, (int)(shown < LONGEST_QUOTE ? shown : LONGEST_QUOTE), parser->next,
             cause, advice);
    return false;
}

static void skip_blanks(struct parser *parser) { parser->next += strspn(parser->next, " \t\r"); }

static bool take(struct parser *parser, const char *word) {
    skip_blanks(parser);
    if (strncmp(parser->next, word, strlen(word)) != 0)
        return false;
    parser->next += strlen(word);
    return true;
}

static bool is_at_line_end(struct parser *parser) {
    if (take(parser, "#"))
        parser->next += strcspn(parser->next, "\n");
    return *parser->next == '\n' || *parser->next == '\0';
}

static bool take_number(struct parser *parser, int64_t low, int64_t high, int64_t *number) {
    skip_blanks(parser);
    char *end;
    errno = 0;
    *number = strtoll(parser->next, &end, 10);
    if (*parser->next == '\n' || end == parser->next || errno || *number < low || *number > high)
        return false;
    parser->next = end;
    return true;
}

static bool parse_name(struct parser *parser, struct scenario_call *call) {
    size_t length = strcspn(parser->next, "( \t\r\n");
    for (; call->operation < parser->operations->count; call->operation++) {
        const struct scenario_operation *operation = &parser->operations->items[call->operation];
        if (strncmp(operation->name, parser->next, length) != 0 || operation->name[length])
            continue;
        if (!operation_suits_lane(operation, call->lane))
            return fail(parser, "only another thread performs this operation",
                        "move it to the thread that CONZZ_OPERATION_ON names");
        parser->next += length;
        return true;
    }
    return fail(parser, "the program has no such operation", "run it alone to list those it has");
}

static bool parse_arguments(struct parser *parser, struct scenario_call *call) {
    const char *advice = "write a call as name() or name(1, 2), with at most 8 arguments";
    if (!take(parser, "("))
        return fail(parser, "a ( is missing", advice);
    while (!take(parser, ")")) {
        if (call->argument_count == SCENARIO_MOST_ARGUMENTS ||
            (call->argument_count && !take(parser, ",")) ||
            !take_number(parser, INT64_MIN, INT64_MAX, &call->arguments[call->argument_count++]))
            return fail(parser, "the arguments are malformed", advice);
    }
    return true;
}

static bool parse_lane(struct parser *parser) {
    int64_t lane = take(parser, "start") ? LANE_START : take(parser, "end") ? LANE_END : -1;
    if ((lane < 0 &&
         !(take(parser, "thread") && take_number(parser, 1, SCENARIO_THREADS, &lane))) ||
        !take(parser, ":"))
        return fail(parser, "this is no lane",
                    "begin the line with 'start:', 'thread 1:' to 'thread 4:', or 'end:'");
    struct scenario *scenario = parser->scenario;
    while (!is_at_line_end(parser)) {
        if (scenario->count == SCENARIO_MOST_CALLS)
            return fail(parser, "a scenario has at most 256 calls", "leave some out");
        struct scenario_call *call = &scenario->calls[scenario->count++];
        *call = (struct scenario_call){.lane = (uint8_t)lane, .pace = parser->pace};
        if (!parse_name(parser, call) || !parse_arguments(parser, call))
            return false;
    }
    return true;
}

static bool parse_line(struct parser *parser) {
    if (take(parser, "in turn"))
        parser->pace = PACE_IN_TURN;
    else if (take(parser, "until blocked"))
        parser->pace = PACE_UNTIL_BLOCKED;
    else
        return parse_lane(parser);
    return true;
}

static bool parse_heading(struct parser *parser) {
    int64_t format;
    if (!take(parser, "conzz-scenario") || !take_number(parser, 1, INT64_MAX, &format))
        return fail(parser, "this is not a scenario", "its first line must be 'conzz-scenario 1'");
    return format == FORMAT || fail(parser, "the scenario is of a later format than 1",
                                    "build the program with the conzz that wrote it");
}

// Returns false at the end of the text.
static bool find_line(struct parser *parser) {
    for (; is_at_line_end(parser) && *parser->next; parser->next++)
        parser->line++;
    return *parser->next != '\0';
}

bool conzz_scenario_parse(const char *text, const struct scenario_operations *operations,
                          struct scenario *scenario, struct scenario_problem *problem) {
    struct parser parser = {text, 1, PACE_FREE, operations, scenario, problem};
    scenario->count = 0;
    take(&parser, "\xef\xbb\xbf");
    find_line(&parser);
    if (!parse_heading(&parser))
        return false;
    while (find_line(&parser))
        if (!parse_line(&parser))
            return false;
    return true;
}
