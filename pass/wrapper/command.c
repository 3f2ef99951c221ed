#include "pass/wrapper/command.h"

#include <glib.h>
#include <string.h>

enum { MAX_RESPONSE_DEPTH = 16 };

static const char *const stop_before_linking[] = {"-c",
                                                  "-S",
                                                  "-E",
                                                  "-M",
                                                  "-MM",
                                                  "-r",
                                                  "-fsyntax-only",
                                                  "-emit-ast",
                                                  "--precompile",
                                                  "--analyze",
                                                  "--compile",
                                                  "--assemble",
                                                  "--preprocess",
                                                  "--dependencies",
                                                  "--user-dependencies",
                                                  "--emit-static-lib",
                                                  NULL};

static const char *const take_a_value[] = {"-o",
                                           "-I",
                                           "-L",
                                           "-D",
                                           "-U",
                                           "-B",
                                           "-F",
                                           "-T",
                                           "-u",
                                           "-e",
                                           "-z",
                                           "-MF",
                                           "-MT",
                                           "-MQ",
                                           "-MJ",
                                           "-include",
                                           "-include-pch",
                                           "-imacros",
                                           "-isystem",
                                           "-iquote",
                                           "-idirafter",
                                           "-iprefix",
                                           "-iwithprefix",
                                           "-iwithprefixbefore",
                                           "-isysroot",
                                           "-ivfsoverlay",
                                           "-cxx-isystem",
                                           "--sysroot",
                                           "-target",
                                           "-arch",
                                           "-resource-dir",
                                           "-rpath",
                                           "-mllvm",
                                           "-Xclang",
                                           "-Xassembler",
                                           "-Xpreprocessor",
                                           "-Xanalyzer",
                                           "--param",
                                           "--config",
                                           "--output",
                                           "-working-directory",
                                           "-serialize-diagnostics",
                                           "--serialize-diagnostics",
                                           "-fdebug-compilation-dir",
                                           NULL};

static const char *const give_line_tables[] = {"-g",
                                               "-g1",
                                               "-g2",
                                               "-g3",
                                               "-ggdb",
                                               "-ggdb1",
                                               "-ggdb2",
                                               "-ggdb3",
                                               "-glldb",
                                               "-gfull",
                                               "-gline-tables-only",
                                               "-gmlt",
                                               "-gdwarf",
                                               "-gdwarf-2",
                                               "-gdwarf-3",
                                               "-gdwarf-4",
                                               "-gdwarf-5",
                                               "--debug",
                                               NULL};

static const char *const drop_line_tables[] = {"-g0", "-ggdb0", "-gline-directives-only", NULL};
static const char *const link_statically[] = {"-static", "--static", "-static-pie", NULL};
static const char *const link_partly[] = {"-r", "-i", "-Ur", "--relocatable", NULL};
static const char *const header_suffixes[] = {".h", ".H", ".hh", ".hpp", ".hxx", NULL};

static void add_word(GPtrArray *words, const char *word, int depth);

// Clang's rules: quotes of either kind group, and a backslash escapes.
static void add_response(GPtrArray *words, const char *text, int depth) {
    g_autoptr(GString) word = g_string_new(NULL);
    char quote = '\0';
    for (const char *at = text;; at++) {
        if (*at == '\0' || (quote == '\0' && g_ascii_isspace(*at))) {
            if (word->len > 0)
                add_word(words, word->str, depth);
            g_string_truncate(word, 0);
            if (*at == '\0')
                return;
        } else if (*at == '\\' && at[1] != '\0') {
            g_string_append_c(word, *++at);
        } else if (*at == quote) {
            quote = '\0';
        } else if (quote == '\0' && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else {
            g_string_append_c(word, *at);
        }
    }
}

static void add_word(GPtrArray *words, const char *word, int depth) {
    g_autofree char *text = NULL;
    // A pipe can be read only once, and that is for clang to do.
    if (word[0] == '@' && depth < MAX_RESPONSE_DEPTH &&
        g_file_test(word + 1, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(word + 1, &text, NULL, NULL))
        add_response(words, text, depth + 1);
    else
        g_ptr_array_add(words, g_strdup(word));
}

// A header is precompiled, and gives the linker nothing.
static bool is_header(const char *input, const char *language) {
    if (strcmp(language, "none") != 0)
        return g_str_has_suffix(language, "-header");
    const char *suffix = strrchr(input, '.');
    return suffix != NULL && g_strv_contains(header_suffixes, suffix);
}

// Whether one of `wanted` is among the items of an option such as -Wl,a,b or -fsanitize=a,b.
static bool lists(const char *option, const char *const *wanted) {
    g_auto(GStrv) items = g_strsplit_set(option, ",=", 0);
    for (char **item = items; *item != NULL; item++)
        if (g_strv_contains(wanted, *item))
            return true;
    return false;
}

struct command command_read(char *const *arguments) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (; *arguments != NULL; arguments++)
        add_word(words, *arguments, 0);

    struct command command = {0};
    bool has_input = false, stops_early = false;
    const char *language = "none";
    for (unsigned at = 0; at < words->len; at++) {
        const char *word = words->pdata[at];
        const char *next = at + 1 < words->len ? words->pdata[at + 1] : "";
        if (word[0] != '-' || word[1] == '\0') {
            has_input |= word[0] != '\0' && !is_header(word, language);
        } else if (g_str_has_prefix(word, "-x")) {
            language = word[2] != '\0' ? word + 2 : (at++, next);
        } else if (g_str_has_prefix(word, "-Wl,") || strcmp(word, "-Xlinker") == 0) {
            has_input = true;
            stops_early |= lists(word[1] == 'W' ? word : (at++, next), link_partly);
        } else if (g_str_has_prefix(word, "-fsanitize=")) {
            command.asks_for_fuzzer |= lists(word, (const char *[]){"fuzzer", NULL});
        } else if (g_str_has_prefix(word, "-fno-sanitize=")) {
            command.asks_for_fuzzer &= !lists(word, (const char *[]){"fuzzer", "all", NULL});
        } else if (g_strv_contains(take_a_value, word)) {
            command.lacks_value = ++at == words->len;
        } else if (g_strv_contains(give_line_tables, word)) {
            command.has_line_tables = true;
        } else if (g_strv_contains(drop_line_tables, word)) {
            command.has_line_tables = false;
        } else {
            has_input |= g_str_has_prefix(word, "-l");
            stops_early |= g_strv_contains(stop_before_linking, word) != 0;
            command.is_static |= g_strv_contains(link_statically, word) != 0;
            command.is_shared |= strcmp(word, "-shared") == 0;
            command.asks_for_lto |= g_str_has_prefix(word, "-flto");
        }
    }
    command.links = has_input && !stops_early;
    return command;
}
