#include "fuzzer/options/options.h"

#include <stddef.h>
#include <string.h>

#include "common/format/bug_kind.h"
#include "fuzzer/search/search.h"

#define SEE_HELP "\n  see conzz-fuzz --help"
#define FAST_PATH_VARIABLE "CONZZ_FAST_PATH"

enum {
    DEFAULT_TIME_S = 30, // A first try that one can sit and wait for.
    MAX_JOBS = 1024,     // The cores that a cpu_set_t can name.
    MAX_SHARDS = 100000, // Catches a slip of the finger; most clusters allow far smaller arrays.
    MAX_DURATION_S = 365 * 24 * 3600, // So that sums of times in nanoseconds cannot overflow.
};

static const struct option_row rows[OPTION_COUNT] = {
#define GROUP(first, title) [OPTION_##first].heading = title,
#define OPTION(kind, field, ...)                                                                   \
    [OPTION_##field].type = &option_type_##kind, offsetof(struct options, field), __VA_ARGS__,
#include "fuzzer/options/options.def"
#undef OPTION
#undef GROUP
};

static const struct command command = {
    .name = "conzz-fuzz",
    .introduction =
        "Usage: conzz-fuzz [OPTIONS] -- PROGRAM [ARGS...]\n"
        "       conzz-fuzz [OPTIONS] --ctest BUILD_DIR | --tests-of CMD | --suite FILE\n"
        "       conzz-fuzz [-o DIR] --merge OUT_DIR...\n\n"
        "Searches the thread schedules of a program built with conzz-cc or conzz-c++, and\n"
        "reports the bugs that it can prove and replay.\n",
    .rows = rows,
    .row_count = OPTION_COUNT,
};

static char *list_kinds(void) {
    GString *list = g_string_new(NULL);
    for (enum bug_kind kind = 0; kind < BUG_KIND_COUNT; kind++)
        g_string_append_printf(list, "%s%s", kind ? ", " : "", bug_kind_name(kind));
    return g_string_free(list, false);
}

static char *list_strategies(void) { return g_strjoinv(", ", (char **)search_strategy_names()); }

static bool parse_kinds(struct options *options, GError **error) {
    if (!options->only) {
        options->kinds = (1U << BUG_KIND_COUNT) - 1;
        return true;
    }
    g_auto(GStrv) names = g_strsplit(options->only, ",", -1);
    for (char **name = names; *name; name++) {
        enum bug_kind kind;
        if (!bug_kind_parse(g_strstrip(*name), &kind)) {
            g_autofree char *kinds = list_kinds();
            return error_set(error, "--only: '%s' is not a kind of finding\n  choose from %s",
                             *name, kinds);
        }
        options->kinds |= 1U << kind;
    }
    return true;
}

// The kernel relies on dependencies and on compiler barriers, which C11's model lacks.
static bool parse_rules(struct options *options, GError **error) {
    while (strcmp(options->rules_name, race_rules_name(options->race_rules)) != 0)
        if (++options->race_rules == RULES_COUNT)
            return error_set(error,
                             "there are no race rules '%s'\n  choose c11, volatile or kernel",
                             options->rules_name);
    if (options->race_rules == RULES_KERNEL && !options->typed[OPTION_model_name])
        options->model = MODEL_X86;
    return true;
}

static bool parse_model(struct options *options, GError **error) {
    for (options->model = 0; options->model < MODEL_COUNT; options->model++)
        if (strcmp(options->model_name, memory_model_name(options->model)) == 0)
            return true;
    return error_set(error, "there is no memory model '%s'\n  choose c11, x86 or sc",
                     options->model_name);
}

static bool parse_shard(struct options *options, GError **error) {
    g_auto(GStrv) parts = g_strsplit(options->shard ? options->shard : "1/1", "/", 2);
    guint64 index = 0, count = 0;
    if (!parts[1] || !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        return error_set(error, "--shard needs K/N with K from 1 to N, not '%s'" SEE_HELP,
                         options->shard);
    options->shard_index = (unsigned)index - 1;
    options->shards = (unsigned)count;
    return true;
}

static bool parse_fast_path(struct options *options, GError **error) {
    const char *mode = g_getenv(FAST_PATH_VARIABLE);
    options->shortcuts = SHORTCUT_WARM | SHORTCUT_IN_PLACE;
    if (g_strcmp0(mode, "off") == 0)
        options->shortcuts = 0;
    else if (g_strcmp0(mode, "always") == 0)
        options->shortcuts |= SHORTCUT_AT_ONCE;
    else if (mode && *mode && strcmp(mode, "auto") != 0)
        return error_set(error, FAST_PATH_VARIABLE " is '%s'\n  set it to auto, always or off",
                         mode);
    return true;
}

static bool parse_branches(struct options *options, GError **error) {
    const char *mode = g_getenv(BRANCHES_VARIABLE);
    if (g_strcmp0(mode, "off") == 0)
        return true;
    if (mode && *mode && strcmp(mode, "auto") != 0)
        return error_set(error, BRANCHES_VARIABLE " is '%s'\n  set it to auto or off", mode);
    if (options->shortcuts)
        options->shortcuts |= SHORTCUT_BRANCH;
    return true;
}

static bool check_values(const struct options *options, GError **error) {
    if (strcmp(options->engine, "afl") != 0 && strcmp(options->engine, "builtin") != 0)
        return error_set(error, "there is no engine '%s'\n  choose afl or builtin",
                         options->engine);
    if (options->strategy && !search_check_strategy(options->strategy, error))
        return false;
    if (MAX(options->time_s, MAX(options->timeout_s, options->max_stall_s)) > MAX_DURATION_S)
        return error_set(error, "--time, --timeout and --max-stall are at most 365d\n"
                                "  give a shorter time");
    if (options->jobs > MAX_JOBS)
        return error_set(error, "-j is at most %d\n  use --slurm or --shard for more", MAX_JOBS);
    if (options->slurm > MAX_SHARDS)
        return error_set(error, "--slurm is at most %d\n  use -j for more workers", MAX_SHARDS);
    return true;
}

static bool check_merge(const struct options *options, GError **error) {
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (options->typed[id] && id != OPTION_merge && id != OPTION_output &&
            id != OPTION_baseline && id != OPTION_suppressions && id != OPTION_strict)
            return error_set(error, "--merge runs nothing, so %s does not apply\n  leave it out",
                             rows[id].name);
    return *options->arguments ||
           error_set(error, "--merge has no folders to merge\n  name them after the options");
}

static bool check_campaign(const struct options *options, GError **error) {
    int sources = !!options->ctest + !!options->suite + !!options->tests_of + !!*options->arguments;
    if (sources == 0)
        return error_set(error, "no program to run\n  try conzz-fuzz -- ./PROGRAM, or see "
                                "conzz-fuzz --help");
    if (sources > 1)
        return error_set(error,
                         "more than one of a program, --ctest, --tests-of and --suite is given\n"
                         "  choose one of them");
    if (options->client && !*options->arguments)
        return error_set(error, "--client drives one server, not a suite\n"
                                "  name the server after --");
    if (options->exhaustive && !options_allow_exhaustion(options))
        return error_set(error,
                         "--exhaustive tries the schedules of one process with one input\n"
                         "  leave it out, or leave out -i, --faults, --client, --strategy and "
                         "--race-rules");
    if (options->dictionary && !options->inputs)
        return error_set(error, "--dictionary is for mutating inputs, and there are none\n"
                                "  give seed inputs with -i DIR");
    if (options->slurm && (options->shard || options->peers))
        return error_set(error, "--slurm sets --shard and --peers itself\n  leave them out");
    return true;
}

static bool answer_request(const struct command_line *line) {
    g_autofree char *kinds = list_kinds(), *strategies = list_strategies();
    g_autofree char *notes = g_strdup_printf(
        "Kinds: %s.\n\nStrategies: %s.\n\n"
        "Exit status: 0 nothing found, 1 proven findings, 2 could not do the job.\n",
        kinds, strategies);
    return command_line_answer(&command, line, notes);
}

bool options_parse(struct options *options, char **argv, GError **error) {
    *options = (struct options){0};
    struct command_line line;
    if (!command_line_parse(&command, argv, &line, options, options->typed, error))
        return false;
    options->arguments = line.operands;
    options->is_answered = answer_request(&line);
    if (options->is_answered)
        return true;

    if (!options->typed[OPTION_time_s] && !options->runs)
        options->time_s = DEFAULT_TIME_S;
    if (!options->typed[OPTION_seed])
        options->seed = g_random_int();
    return parse_kinds(options, error) && parse_model(options, error) &&
           parse_rules(options, error) && parse_shard(options, error) &&
           parse_fast_path(options, error) && parse_branches(options, error) &&
           check_values(options, error) &&
           (options->merge ? check_merge(options, error) : check_campaign(options, error));
}

void options_repeat(const struct options *options, enum option_id id, GStrvBuilder *words) {
    if (!options->typed[id])
        return;
    g_strv_builder_add(words, rows[id].name);
    if (rows[id].argument)
        g_strv_builder_add(words, options->typed[id]);
}
