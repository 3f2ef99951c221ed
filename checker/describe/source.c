#include "checker/describe/source.h"

#include <string.h>

#include "common/base/text.h"

enum {
    MAX_EXPRESSION = 60,   // A longer one is no use as a name in a title.
    MAX_CACHED_FILES = 64, // Bounds the memory; one finding quotes far fewer.
};

struct sources {
    GHashTable *files; // Path to a GPtrArray of lines.
};

struct sources *sources_new(void) {
    struct sources *sources = g_new(struct sources, 1);
    sources->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return sources;
}

void sources_free(struct sources *sources) {
    g_hash_table_unref(sources->files);
    g_free(sources);
}

static GPtrArray *read_lines(const char *file) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char **read =
        g_file_test(file, G_FILE_TEST_IS_REGULAR) ? text_read_lines(file, NULL) : NULL;
    for (char **line = read; line && *line; line++)
        g_ptr_array_add(lines, *line);
    return lines;
}

const char *sources_line(struct sources *sources, const char *file, uint64_t line) {
    GPtrArray *lines = g_hash_table_lookup(sources->files, file);
    if (!lines) {
        if (g_hash_table_size(sources->files) >= MAX_CACHED_FILES)
            g_hash_table_remove_all(sources->files);
        lines = read_lines(file);
        g_hash_table_insert(sources->files, g_strdup(file), lines);
    }
    return line >= 1 && line <= lines->len ? lines->pdata[line - 1] : NULL;
}

static bool is_word(char c) { return g_ascii_isalnum(c) || c == '_' || c & 0x80; }
static bool is_opening(char c) { return c == '(' || c == '['; }
static bool is_closing(char c) { return c == ')' || c == ']'; }

static const char *skip_word(const char *at) {
    while (is_word(*at))
        at++;
    return at;
}

static const char *skip_spaces(const char *at) { return at + strspn(at, " \t"); }

static const char *back_over_spaces(const char *line, const char *at) {
    while (at > line && g_ascii_isspace(at[-1]))
        at--;
    return at;
}

// Past the bracket that closes the one at `at`, or at the end of the line.
static const char *skip_brackets(const char *at) {
    int depth = 0;
    do
        depth += is_opening(*at) - is_closing(*at);
    while (*++at && depth > 0);
    return at;
}

// The length of the ".", "->" or "::" that ends just before `at`, or 0.
static size_t selector_before(const char *line, const char *at) {
    if (at - line >= 2 && (strncmp(at - 2, "->", 2) == 0 || strncmp(at - 2, "::", 2) == 0))
        return 2;
    return at > line && at[-1] == '.';
}

// The start of the postfix expression that ends just before `end`.
static const char *postfix_start(const char *line, const char *end) {
    for (const char *at = end;;) {
        for (int depth = 0; at > line && (depth > 0 || is_closing(at[-1])); at--)
            depth += is_closing(at[-1]) - is_opening(at[-1]);
        while (at > line && is_word(at[-1]))
            at--;
        size_t selector = selector_before(line, at);
        if (!selector)
            return at;
        at -= selector;
    }
}

// The end of the unary expression that starts at `at`.
static const char *unary_end(const char *at) {
    for (at += strspn(at, "*");;) {
        for (at = skip_word(at); is_opening(*at);)
            at = skip_brackets(at);
        if (*at != '.' && !g_str_has_prefix(at, "->"))
            return at;
        at += *at == '.' ? 1 : 2;
    }
}

static char *copy_span(const char *start, const char *end) {
    bool is_useful = end > start && end - start <= MAX_EXPRESSION && !g_ascii_isdigit(*start);
    return is_useful ? g_strndup(start, (size_t)(end - start)) : NULL;
}

static char *first_argument(const char *bracket) {
    const char *start = skip_spaces(bracket + 1);
    start += *start == '&';
    const char *end = unary_end(start);
    char next = *skip_spaces(end);
    return next == ',' || next == ')' ? copy_span(start, end) : NULL;
}

// The compiler points at the last name of a member access, at the name of a callee, and at the
// start of a subscript. So a read at the `p` of `p->a[i]` is of `p` or of the element.
static char *at_name(const char *line, const char *name, uint64_t size, bool of_argument) {
    const char *end = skip_word(name);
    while (g_str_has_prefix(end, "::"))
        end = skip_word(end + 2);
    const char *start = postfix_start(line, end);
    if (*skip_spaces(end) == '(') {
        size_t selector = selector_before(line, name);
        if (selector && name[-1] != ':')
            return copy_span(start, name - selector);
        return of_argument ? first_argument(skip_spaces(end)) : NULL;
    }
    while (*end == '[')
        end = skip_brackets(end);
    const char *whole_end = unary_end(name);
    bool may_be_pointer = *end != '.' && size == sizeof(void *);
    bool is_element =
        start == name && whole_end > end && whole_end[-1] == ']' && size && !may_be_pointer;
    return copy_span(start, is_element ? whole_end : end);
}

// It points at the operator of an assignment, an increment or a dereference.
static char *at_operator(const char *line, const char *symbol) {
    if (symbol[0] == '*' && symbol[1] != '=')
        return copy_span(symbol, unary_end(symbol));
    bool is_step = g_str_has_prefix(symbol, "++") || g_str_has_prefix(symbol, "--");
    if (is_step && (is_word(symbol[2]) || symbol[2] == '*' || symbol[2] == '('))
        return copy_span(symbol + 2, unary_end(symbol + 2));
    if (!is_step && symbol[strspn(symbol, "+-*/%&|^<>")] != '=')
        return NULL;
    const char *end = back_over_spaces(line, symbol);
    const char *start = postfix_start(line, end);
    while (!is_step && start > line && start[-1] == '*')
        start--;
    return copy_span(start, end);
}

char *source_expression(const char *line, uint64_t column, uint64_t size, bool of_argument) {
    if (!line || column == 0 || column > strlen(line))
        return NULL;
    const char *at = line + column - 1;
    if (!is_word(*at))
        return at_operator(line, at);
    if (at > line && is_word(at[-1]))
        return NULL; // The file has changed since it was compiled.
    if (g_regex_match_simple("^(__)?asm(__)?\\b", at, 0, 0))
        return NULL;
    if (g_str_has_prefix(at, "delete "))
        return copy_span(skip_spaces(skip_word(at)), unary_end(skip_spaces(skip_word(at))));
    return at_name(line, at, size, of_argument);
}

// At the comma or the bracket that ends the argument, or at the end of the line.
static const char *argument_end(const char *at) {
    while (*at && !strchr(",)}", *at))
        at = is_opening(*at) ? skip_brackets(at) : at + 1;
    return at;
}

static char **list_arguments(const char *bracket) {
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (const char *end = bracket; end == bracket || *end == ',';) {
        const char *start = skip_spaces(end + 1), *plain_end = unary_end(start + (*start == '&'));
        end = argument_end(start);
        g_autofree char *text =
            *end && skip_spaces(plain_end) == end ? copy_span(start, plain_end) : NULL;
        if (end > start || !*end)
            g_strv_builder_add(arguments, text ? text : "");
    }
    return g_strv_builder_end(arguments);
}

struct source_call source_call(const char *line, uint64_t column) {
    if (!line || column == 0 || column > strlen(line))
        return (struct source_call){0};
    const char *name = line + column - 1, *end = skip_word(name);
    size_t selector = selector_before(line, name);
    while (g_str_has_prefix(end, "::"))
        end = skip_word(end + 2);
    const char *bracket = skip_spaces(end);
    if (end == name || (name > line && is_word(name[-1])) || (*bracket != '(' && *bracket != '{'))
        return (struct source_call){0};
    bool is_method = selector && name[-1] != ':';
    return (struct source_call){g_strndup(name, (size_t)(end - name)),
                                is_method ? copy_span(postfix_start(line, end), name - selector)
                                          : NULL,
                                list_arguments(bracket)};
}

void source_call_clear(struct source_call *call) {
    g_free(call->name);
    g_free(call->receiver);
    g_strfreev(call->arguments);
}

char *source_last_name(const char *expression, bool *is_member) {
    const char *end = strchr(expression, '\0');
    for (int depth = 0; end > expression && (depth > 0 || end[-1] == ']'); end--)
        depth += is_closing(end[-1]) - is_opening(end[-1]);
    const char *start = end;
    while (start > expression && is_word(start[-1]))
        start--;
    *is_member = selector_before(expression, start) != 0;
    return g_strndup(start, (size_t)(end - start));
}
