#include "pass/plugin/source_file.h"

#include "common/format/hash.h"

#include <glib.h>
#include <stdlib.h>

enum { LICENCE_BYTES = 1024 };

// Resolves links in the folder, where ".." may follow one, and keeps the file's own name.
static char *absolute_path(const char *directory, const char *name) {
    g_autofree char *joined =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, NULL);
    g_autofree char *folder = g_path_get_dirname(joined);
    g_autofree char *base = g_path_get_basename(joined);
    char *resolved = realpath(folder, NULL);
    char *path = resolved != NULL ? g_build_filename(resolved, base, NULL)
                                  : g_canonicalize_filename(joined, NULL);
    free(resolved);
    return path;
}

// glibc's headers share their folder with every other library's, so their notice tells them apart.
static bool is_standard(const char *path, const char *text) {
    static GRegex *toolchain;
    if (toolchain == NULL)
        toolchain = g_regex_new("/include/([^/]+/)?c\\+\\+/(v?[0-9])|"
                                "/lib(64)?/(clang/[0-9][^/]*|gcc/[^/]+/[0-9][^/]*)/include",
                                G_REGEX_RAW, 0, NULL);
    return g_regex_match(toolchain, path, 0, NULL) ||
           (strstr(path, "/usr/include/") != NULL &&
            g_strstr_len(text, LICENCE_BYTES, "part of the GNU C Library") != NULL);
}

static void find_meant_race(const char *text, const char *end, struct source_line *line) {
    const char *found = memmem(text, (size_t)(end - text), "data_race(", strlen("data_race("));
    if (found == NULL || found - text >= UINT16_MAX)
        return;
    line->meant_race_columns[0] = (uint16_t)(found - text + 1);
    for (int depth = 0; found > text; found--) {
        depth += (found[-1] == ')') - (found[-1] == '(');
        const char *name = found - 1;
        while (depth < 0 && name > text && (g_ascii_isalnum(name[-1]) || name[-1] == '_'))
            name--;
        if (name < found - 1)
            line->meant_race_columns[1] = (uint16_t)(name - text + 1);
        depth = MAX(depth, 0);
    }
}

// Squeezes the white space out of `text` as it goes.
static void hash_lines(struct source_file *file, char *text, size_t size) {
    GArray *lines = g_array_new(false, false, sizeof(struct source_line));
    for (size_t at = 0; at < size; at++) {
        struct source_line line = {0};
        char *kept = text + at;
        find_meant_race(kept, strchrnul(kept, '\n'), &line);
        size_t kept_size = 0;
        for (; at < size && text[at] != '\n'; at++) {
            if (!g_ascii_isspace(text[at]))
                kept[kept_size++] = text[at];
            else if (kept_size == 0)
                line.indent++;
        }
        line.hash = hash_bytes(kept, kept_size);
        g_array_append_val(lines, line);
    }
    file->line_count = lines->len;
    file->lines = (struct source_line *)g_array_free(lines, false);
}

struct source_file *source_file_read(const char *directory, const char *name) {
    struct source_file *file = g_new0(struct source_file, 1);
    file->path = absolute_path(directory, name);
    g_autofree char *base = g_path_get_basename(file->path);
    file->base_name_hash = hash_text(base);

    // Reading a pipe again would block.
    g_autofree char *text = NULL;
    gsize size = 0;
    if (g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(file->path, &text, &size, NULL);
    file->is_standard = is_standard(file->path, text != NULL ? text : "");
    hash_lines(file, text, size);
    return file;
}

void source_file_free(struct source_file *file) {
    g_free(file->lines);
    g_free(file->path);
    g_free(file);
}

static bool has_line(const struct source_file *file, uint32_t line) {
    return line >= 1 && line <= file->line_count;
}

uint64_t source_file_line_key(const struct source_file *file, const char *function,
                              uint32_t function_line, uint32_t line) {
    // Clang numbers lambdas ("$_3") and outlined blocks differently from version to version and
    // from edit to edit. Their names are left out, and like lines are counted over the whole file.
    bool is_numbered = strstr(function, "$_") != NULL || strstr(function, "omp_outlined") != NULL;
    uint64_t key = hash_roll(file->base_name_hash, is_numbered ? 0 : hash_text(function));
    if (!has_line(file, line))
        return hash_roll(key, is_numbered ? line : line - function_line);

    uint64_t text = file->lines[line - 1].hash;
    uint64_t earlier = 0;
    for (uint32_t at = is_numbered || function_line == 0 ? 1 : function_line; at < line; at++)
        earlier += file->lines[at - 1].hash == text;
    return hash_roll(hash_roll(key, text), earlier);
}

uint32_t source_file_column(const struct source_file *file, uint32_t line, uint32_t column) {
    uint32_t indent = has_line(file, line) ? file->lines[line - 1].indent : 0;
    return column > indent ? column - indent : 0;
}

bool source_file_means_race(const struct source_file *file, uint32_t line, uint32_t column) {
    if (line == 0 || line > file->line_count || column == 0)
        return false;
    const uint16_t *columns = file->lines[line - 1].meant_race_columns;
    return column == columns[0] || column == columns[1];
}
