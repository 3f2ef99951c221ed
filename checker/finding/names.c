#include "checker/finding/names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define LAMBDA "{lambda}"
#define OPERATION "conzz_operation_" // As <conzz.h> names the function of one.
#define ANONYMOUS "(anonymous namespace)::"

enum { SCOPES_KEPT = 2 }; // The function and its class.

static bool is_word(char c) { return g_ascii_isalnum(c) || c == '_'; }

// The length of the "operator<<" or the like at `at`, or 0. A conversion goes on with its type.
static size_t operator_length(const char *name, const char *at) {
    size_t length = strlen("operator");
    if (!g_str_has_prefix(at, "operator") || is_word(at[length]) || (at > name && is_word(at[-1])))
        return 0;
    const char *symbol = at + length;
    if (g_str_has_prefix(symbol, "()") || g_str_has_prefix(symbol, "[]"))
        return length + 2;
    if (*symbol == ' ')
        return length + strcspn(symbol, "<(");
    if (*symbol == '<') // The demangler puts a space between this and template arguments.
        return length + strspn(symbol, "<=>");
    return length + strspn(symbol, "+-*/%^&|~!=>,");
}

// Past the bracket that closes the one at `at`. Within other brackets, < and > may be operators.
static const char *skip_brackets(const char *name, const char *at) {
    int angles = 0, others = 0;
    do {
        size_t length = operator_length(name, at);
        if (!length) {
            others += (strchr("({[", *at) != NULL) - (strchr(")}]", *at) != NULL);
            angles += others ? 0 : (*at == '<') - (*at == '>');
        }
        at += MAX(length, 1);
    } while (*at && (angles > 0 || others > 0));
    return at;
}

static const char *skip_qualifiers(const char *at) {
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        if (g_str_has_prefix(at, qualifiers[i]) && !is_word(at[strlen(qualifiers[i])]))
            at += strlen(qualifiers[i]);
    return at;
}

// Appends the scope or name at `at` to `part`, and returns where it ends.
static const char *read_part(const char *name, const char *at, GString *part) {
    while (*at && *at != ' ' && !g_str_has_prefix(at, "::")) {
        size_t length = operator_length(name, at);
        if (length) {
            g_string_append_len(part, at, (gssize)length);
            at += length + (g_str_has_prefix(at + length, " <") ? 1 : 0);
        } else if (g_str_has_prefix(at, ANONYMOUS)) {
            at += strlen(ANONYMOUS);
        } else if (strchr("<{([", *at)) {
            g_string_append(part, *at == '<' ? "<…>" : *at == '{' ? LAMBDA : "");
            at = *at == '(' ? skip_qualifiers(skip_brackets(name, at)) : skip_brackets(name, at);
        } else {
            g_string_append_c(part, *at++);
        }
    }
    if (g_str_has_prefix(part->str, "$_")) // Clang's name for a lambda that is local to its file.
        g_string_assign(part, LAMBDA);
    return at;
}

// An inline namespace such as __cxx11, __1 or lts_20220623, which the source never spells.
static bool is_version(const char *part) {
    return g_regex_match_simple("^(_+[A-Za-z]*|v|[a-z]+_)[0-9][0-9_]*$", part, G_REGEX_RAW, 0);
}

static GPtrArray *split(const char *name) {
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = name; *at && !g_str_has_prefix(at, " [clone ");) {
        if (*at == ' ') // What came before was the return type.
            g_ptr_array_set_size(parts, 0);
        at += *at == ' ' ? 1 : g_str_has_prefix(at, "::") ? 2 : 0;
        g_autoptr(GString) part = g_string_new(NULL);
        at = read_part(name, at, part);
        bool is_in_lambda = parts->len && g_str_equal(parts->pdata[parts->len - 1], LAMBDA);
        bool is_implied = is_in_lambda ? g_str_has_prefix(part->str, "operator()") ||
                                             g_str_equal(part->str, LAMBDA)
                                       : parts->len && *at == ':' && is_version(part->str);
        if (part->len && !is_implied)
            g_ptr_array_add(parts, g_strdup(part->str));
    }
    return parts;
}

char *name_short(const char *name) {
    name += g_str_has_prefix(name, OPERATION) ? strlen(OPERATION) : 0;
    if (!strpbrk(name, ":<("))
        return g_strdup(name);
    g_autoptr(GPtrArray) parts = split(name);
    guint first = parts->len;
    for (unsigned kept = 0; first > 0 && kept < SCOPES_KEPT;)
        kept += !g_str_equal(parts->pdata[--first], LAMBDA);
    GString *text = g_string_new(first > 0 && g_str_equal(parts->pdata[0], "std") ? "std" : NULL);
    for (guint i = first; i < parts->len; i++)
        g_string_append_printf(text, "%s%s", text->len ? "::" : "", (char *)parts->pdata[i]);
    if (!text->len)
        g_string_assign(text, name);
    return g_string_free(text, false);
}
