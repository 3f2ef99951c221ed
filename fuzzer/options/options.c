#include "fuzzer/options/options.h"

#include <stddef.h>
#include <string.h>

#include "common/base/duration.h"
#include "common/format/bug_kind.h"
#include "fuzzer/search/search.h"

#define SEE_HELP "\n  see conzz-fuzz --help"
#define FAST_PATH_VARIABLE "CONZZ_FAST_PATH"

enum {
    DEFAULT_TIME_S = 30,
    MAX_JOBS = 1024,
    MAX_SHARDS = 100000,
    MAX_DURATION_S = 365 * 24 * 3600,
    HELP_TEXT_COLUMN = 24,
    HELP_WIDTH = 100,
};

static bool parse_flag(const char *text, void *field) {
    (void)text;
    *(option_flag *)field = true;
    return true;
}

static bool parse_text(const char *text, void *field) {
    *(option_text *)field = text;
    return *text != '\0';
}

static bool parse_number(const char *text, void *field) {
    return g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, field, NULL);
}

static bool parse_count(const char *text, void *field) {
    return g_ascii_string_to_unsigned(text, 10, 1, INT64_MAX, field, NULL);
}

static bool parse_size(const char *text, void *field) {
    static const char units[] = "KMGT";
    size_t length = strspn(text, "0123456789");
    unsigned shift = 0;
    if (text[length]) {
        const char *unit = strchr(units, g_ascii_toupper(text[length]));
        if (!unit || text[length + 1])
            return false;
        shift = 10 * (unsigned)(unit - units + 1);
    }
    g_autofree char *digits = g_strndup(text, length);
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(digits, 10, 1, (guint64)INT64_MAX >> shift, &count, NULL))
        return false;
    *(option_size *)field = count << shift;
    return true;
}

static bool parse_span(const char *text, void *field) {
    g_autoptr(GError) ignored = NULL;
    return duration_parse(text, field, &ignored) && *(option_span *)field <= MAX_DURATION_S;
}

static bool parse_duration(const char *text, void *field) {
    return parse_span(text, field) && *(option_duration *)field > 0;
}

struct value_type {
    bool (*parse)(const char *text, void *field);
    const char *expected;
};

static const struct value_type type_flag = {parse_flag, "no value"},
                               type_text = {parse_text, "a value"},
                               type_number = {parse_number, "a whole number"},
                               type_count = {parse_count, "a whole number above 0"},
                               type_size = {parse_size, "a size, such as 512M or 4G"},
                               type_span = {parse_span, "a time, such as 0, 50ms or 2s"},
                               type_duration = {parse_duration,
                                                "a time above 0, such as 500ms, 30s or 2h"};

static const struct option_row {
    const struct value_type *type;
    size_t offset;
    const char *name, *argument, *fallback;
} rows[OPTION_COUNT] = {
#define GROUP(title)
#define OPTION(type, field, name, argument, fallback, text)                                        \
    {&type_##type, offsetof(struct options, field), name, argument, fallback},
#include "fuzzer/options/options.def"
#undef OPTION
#undef GROUP
};

static bool set_value(struct options *options, const struct option_row *row, const char *text) {
    return row->type->parse(text, (char *)options + row->offset);
}

// Also matches "--name=value" and "-nvalue", and then sets `*attached`.
static const struct option_row *find_row(const char *word, const char **attached) {
    for (const struct option_row *row = rows; row < rows + OPTION_COUNT; row++) {
        if (!g_str_has_prefix(word, row->name))
            continue;
        const char *rest = word + strlen(row->name);
        bool is_long = row->name[1] == '-';
        if (*rest && is_long && *rest != '=')
            continue;
        *attached = *rest ? rest + is_long : NULL;
        return row;
    }
    return NULL;
}

// Takes one option from `*words`, with its value.
static bool parse_option(struct options *options, char ***words, GError **error) {
    const char *word = *(*words)++, *value = NULL;
    const struct option_row *row = find_row(word, &value);
    if (!row)
        return error_set(error, "unknown option %s" SEE_HELP, word);
    if (!row->argument && value)
        return error_set(error, "%s takes no value" SEE_HELP, row->name);
    if (!value)
        value = row->argument ? *(*words)++ : "";
    if (!value || strcmp(value, "--") == 0)
        return error_set(error, "%s needs its %s" SEE_HELP, row->name, row->argument);
    if (!set_value(options, row, value))
        return error_set(error, "%s needs %s, not '%s'" SEE_HELP, row->name, row->type->expected,
                         value);
    options->typed[row - rows] = value;
    return true;
}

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

static bool check_values(const struct options *options, GError **error) {
    if (strcmp(options->engine, "afl") != 0 && strcmp(options->engine, "builtin") != 0)
        return error_set(error, "there is no engine '%s'\n  choose afl or builtin",
                         options->engine);
    if (options->strategy && !search_check_strategy(options->strategy, error))
        return false;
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
    int sources = !!options->ctest + !!options->suite + !!*options->arguments;
    if (sources == 0)
        return error_set(error, "no program to run\n  try conzz-fuzz -- ./PROGRAM, or see "
                                "conzz-fuzz --help");
    if (sources > 1)
        return error_set(error, "more than one of a program, --ctest and --suite is given\n"
                                "  choose one of them");
    if (options->client && !*options->arguments)
        return error_set(error, "--client drives one server, not a suite\n"
                                "  name the server after --");
    if (options->dictionary && !options->inputs)
        return error_set(error, "--dictionary is for mutating inputs, and there are none\n"
                                "  give seed inputs with -i DIR");
    if (options->slurm && (options->shard || options->peers))
        return error_set(error, "--slurm sets --shard and --peers itself\n  leave them out");
    return true;
}

bool options_parse(struct options *options, char **argv, GError **error) {
    *options = (struct options){0};
    for (const struct option_row *row = rows; row < rows + OPTION_COUNT; row++)
        if (row->fallback)
            set_value(options, row, row->fallback);

    char **words = argv[0] ? argv + 1 : argv;
    while (*words && **words == '-' && strcmp(*words, "--") != 0)
        if (!parse_option(options, &words, error))
            return false;
    options->arguments = *words && strcmp(*words, "--") == 0 ? words + 1 : words;
    if (options->help || options->version)
        return true;

    if (!options->typed[OPTION_time_s] && !options->runs)
        options->time_s = DEFAULT_TIME_S;
    if (!options->typed[OPTION_seed])
        options->seed = g_random_int();
    return parse_kinds(options, error) && parse_shard(options, error) &&
           parse_fast_path(options, error) && check_values(options, error) &&
           (options->merge ? check_merge(options, error) : check_campaign(options, error));
}

void options_repeat(const struct options *options, enum option_id id, GStrvBuilder *words) {
    if (!options->typed[id])
        return;
    g_strv_builder_add(words, rows[id].name);
    if (rows[id].argument)
        g_strv_builder_add(words, options->typed[id]);
}

static void print_option(FILE *stream, const struct option_row *row, const char *text) {
    g_autofree char *whole =
        row->fallback ? g_strdup_printf("%s (default %s)", text, row->fallback) : g_strdup(text);
    g_auto(GStrv) words = g_strsplit(whole, " ", -1);
    int column = fprintf(stream, "  %s %s", row->name, row->argument ? row->argument : "");
    for (char **word = words; *word; word++) {
        if (column + 1 + (int)strlen(*word) > HELP_WIDTH) {
            fputc('\n', stream);
            column = 0;
        }
        column += fprintf(stream, "%*s%s", MAX(1, HELP_TEXT_COLUMN - column), "", *word);
    }
    fputc('\n', stream);
}

void options_print_help(FILE *stream) {
    fputs("Usage: conzz-fuzz [OPTIONS] -- PROGRAM [ARGS...]\n"
          "       conzz-fuzz [OPTIONS] --ctest BUILD_DIR | --suite FILE\n"
          "       conzz-fuzz [-o DIR] --merge OUT_DIR...\n\n"
          "Searches the thread schedules of a program built with conzz-cc or conzz-c++, and\n"
          "reports the bugs that it can prove and replay.\n",
          stream);
#define GROUP(title) fputs("\n" title ":\n", stream);
#define OPTION(type, field, name, argument, fallback, text)                                        \
    print_option(stream, &rows[OPTION_##field], text);
#include "fuzzer/options/options.def"
#undef OPTION
#undef GROUP
    g_autofree char *kinds = list_kinds();
    g_autofree char *strategies = list_strategies();
    fprintf(stream,
            "\nKinds: %s.\n\nStrategies: %s.\n\n"
            "Exit status: 0 nothing found, 1 proven findings, 2 could not do the job.\n",
            kinds, strategies);
}
