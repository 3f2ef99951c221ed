#include "common/base/command_line.h"

#include <stdio.h>
#include <string.h>

#include "common/base/duration.h"

#define SEE_HELP "\n  see %s --help"

enum { HELP_TEXT_COLUMN = 24, HELP_WIDTH = 100 };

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

static bool parse_span(const char *text, void *field) { return duration_parse(text, field, NULL); }

static bool parse_duration(const char *text, void *field) {
    return parse_span(text, field) && *(option_duration *)field > 0;
}

struct option_type {
    bool (*parse)(const char *text, void *field);
    const char *expected;
};

const struct option_type option_type_flag = {parse_flag, "no value"};
const struct option_type option_type_text = {parse_text, "a value"};
const struct option_type option_type_number = {parse_number, "a whole number"};
const struct option_type option_type_count = {parse_count, "a whole number above 0"};
const struct option_type option_type_size = {parse_size, "a size, such as 512M or 4G"};
const struct option_type option_type_span = {parse_span, "a time, such as 0, 50ms or 2s"};
const struct option_type option_type_duration = {parse_duration,
                                                 "a time above 0, such as 500ms, 30s or 2h"};

static const struct option_row help_row = {.name = "-h, --help", .text = "show this text"},
                               version_row = {.name = "--version", .text = "show the version"};

struct parser {
    const struct command *command;
    struct command_line *line;
    void *values;
    const char **typed;
    char **next;
};

static bool is_among(const char *name, const char *names) {
    g_auto(GStrv) list = g_strsplit(names, ", ", -1);
    return g_strv_contains((const char *const *)list, name);
}

static const struct option_row *find_row(const struct command *command, const char *name) {
    for (size_t i = 0; i < command->row_count; i++)
        if (is_among(name, command->rows[i].name))
            return &command->rows[i];
    if (is_among(name, help_row.name) || is_among(name, "-?, --help-all"))
        return &help_row;
    return is_among(name, version_row.name) ? &version_row : NULL;
}

static bool set_value(const struct parser *parser, const struct option_row *row, const char *text,
                      GError **error) {
    return row->type->parse(text, (char *)parser->values + row->offset) ||
           error_set(error, "%s needs %s, not '%s'" SEE_HELP, row->name, row->type->expected, text,
                     parser->command->name);
}

// `value` is what was attached to the option's name, or NULL.
static bool take_option(struct parser *parser, const struct option_row *row, const char *name,
                        const char *value, GError **error) {
    const struct command *command = parser->command;
    if (!row)
        return error_set(error, "unknown option %s" SEE_HELP, name, command->name);
    if (!row->argument && value && !command->is_lenient)
        return error_set(error, "%s takes no value" SEE_HELP, name, command->name);
    if (row->argument && !value) {
        if (!*parser->next || g_str_equal(*parser->next, "--"))
            return error_set(error, "%s needs its %s" SEE_HELP, name, row->argument, command->name);
        value = *parser->next++;
    }
    if (row == &help_row)
        parser->line->wants_help = true;
    else if (row == &version_row)
        parser->line->wants_version = true;
    else
        parser->typed[row - command->rows] = row->argument ? value : "";
    return !row->argument || command->is_lenient || set_value(parser, row, value, error);
}

static bool take_long(struct parser *parser, const char *word, GError **error) {
    const char *equals = strchr(word, '=');
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    return take_option(parser, find_row(parser->command, name), name, equals ? equals + 1 : NULL,
                       error);
}

static bool take_shorts(struct parser *parser, const char *word, GError **error) {
    for (const char *letter = word + 1; *letter && !parser->line->wants_help; letter++) {
        const char name[] = {'-', *letter, '\0'};
        const struct option_row *row = find_row(parser->command, name);
        if (row && row->argument)
            return take_option(parser, row, name, letter[1] ? letter + 1 : NULL, error);
        if (!take_option(parser, row, row ? name : word, NULL, error))
            return false;
    }
    return true;
}

static char *as_operand(const struct command *command, char *word) {
    if (command->is_lenient && g_str_has_prefix(word, "--="))
        return word + strlen("--=");
    return word[0] != '-' || !word[1] ? word : NULL;
}

// Mixed operands are gathered at the start of `argv`, over words that have been read.
static bool take_words(struct parser *parser, char **argv, GError **error) {
    struct command_line *line = parser->line;
    bool mixes_operands = parser->command->mixes_operands;
    size_t gathered = 0;
    while (*parser->next && !g_str_equal(*parser->next, "--") && !line->wants_help) {
        char *word = *parser->next, *operand = as_operand(parser->command, word);
        if (operand && !mixes_operands)
            break;
        parser->next++;
        if (operand)
            argv[gathered++] = operand;
        else if (!(word[1] == '-' ? take_long : take_shorts)(parser, word, error))
            return false;
    }
    char **rest = g_strcmp0(*parser->next, "--") == 0 ? parser->next + 1 : NULL;
    if (mixes_operands) {
        argv[gathered] = NULL;
        line->operands = argv;
        line->rest = rest;
    } else {
        line->operands = rest ? rest : parser->next;
    }
    return true;
}

bool command_line_parse(const struct command *command, char **argv, struct command_line *line,
                        void *values, const char **typed, GError **error) {
    *line = (struct command_line){0};
    struct parser parser = {command, line, values, typed, argv[0] ? argv + 1 : argv};
    if (!take_words(&parser, argv, error))
        return false;
    for (size_t i = 0; i < command->row_count && !line->wants_help && !line->wants_version; i++) {
        const struct option_row *row = &command->rows[i];
        const char *text = typed[i] ? typed[i] : row->fallback;
        if (text && !set_value(&parser, row, text, error))
            return false;
    }
    return true;
}

static void print_row(const struct option_row *row) {
    g_autofree char *whole = row->fallback
                                 ? g_strdup_printf("%s (default %s)", row->text, row->fallback)
                                 : g_strdup(row->text);
    g_auto(GStrv) words = g_strsplit(whole, " ", -1);
    int column = printf("  %s %s", row->name, row->argument ? row->argument : "");
    for (char **word = words; *word; word++) {
        if (column + 1 + (int)strlen(*word) > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%s", MAX(1, HELP_TEXT_COLUMN - column), "", *word);
    }
    putchar('\n');
}

bool command_line_answer(const struct command *command, const struct command_line *line,
                         const char *notes) {
    if (line->wants_help) {
        fputs(command->introduction, stdout);
        for (size_t i = 0; i < command->row_count; i++) {
            if (command->rows[i].heading)
                printf("\n%s:\n", command->rows[i].heading);
            print_row(&command->rows[i]);
        }
        puts("\nHelp:");
        print_row(&help_row);
        print_row(&version_row);
        printf("\n%s", notes);
    } else if (line->wants_version) {
        printf("%s " CONZZ_VERSION "\n", command->name);
    }
    return line->wants_help || line->wants_version;
}
