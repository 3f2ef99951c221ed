#include "checker/prove/move.h"

#include "common/base/files.h"
#include "common/execution/program.h"

void move_clear(struct move *move) {
    g_clear_pointer(&move->from, g_free);
    g_clear_pointer(&move->to, g_free);
}

// Replaces `*path` with its parent, unless that is the root, which is nobody's tree.
static bool go_up(char **path) {
    g_autofree char *parent = g_path_get_dirname(*path);
    if (!g_path_is_absolute(parent) || g_str_equal(parent, "/"))
        return false;
    g_free(*path);
    *path = g_steal_pointer(&parent);
    return true;
}

struct move move_between(const char *old_path, const char *new_path) {
    if (g_str_equal(old_path, new_path))
        return (struct move){0};
    struct move move = {g_strdup(old_path), g_strdup(new_path)};
    for (;;) {
        char *old_end = strrchr(move.from, '/'), *new_end = strrchr(move.to, '/');
        if (!old_end || !new_end || old_end == move.from || new_end == move.to ||
            !g_str_equal(old_end, new_end))
            return move;
        *old_end = *new_end = '\0';
    }
}

static bool is_in_name(char c) {
    return g_ascii_isalnum(c) || c & 0x80 || (c && strchr("._+-", c));
}

char *move_text(const char *text, const char *from, const char *to) {
    GString *moved = g_string_new(NULL);
    size_t length = from ? strlen(from) : 0;
    for (const char *at = text; *at;) {
        bool is_start = at == text || !is_in_name(at[-1]);
        if (length && is_start && g_str_has_prefix(at, from) && !is_in_name(at[length])) {
            g_string_append(moved, to);
            at += length;
        } else {
            g_string_append_c(moved, *at++);
        }
    }
    return g_string_free(moved, false);
}

struct move move_of_program(const char *old_path, const char *new_path, const char *directory) {
    struct move move = move_between(old_path, new_path);
    g_autofree char *moved = move_text(directory, move.from, move.to);
    if (g_str_equal(moved, directory) || !g_file_test(moved, G_FILE_TEST_IS_DIR))
        move_clear(&move);
    return move;
}

// The instrumented files that the finding knows of.
static GPtrArray *list_code(const struct finding *finding) {
    GPtrArray *paths = g_ptr_array_new();
    if (!finding)
        return paths;
    FOR_EACH_IN (file, finding->run.code)
        g_ptr_array_add(paths, (char *)file->name);
    FOR_EACH_IN (actor, finding->actors) {
        const char *path = actor_frame(actor)->module;
        if (g_path_is_absolute(path) &&
            !g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
            g_ptr_array_add(paths, (char *)path);
    }
    return paths;
}

// Whether `to` has the test's directory and some of its code, just where `from` had them.
static bool is_same_tree(const char *from, const char *to, const char *directory,
                         const GPtrArray *code) {
    g_autofree char *new_directory = move_text(directory, from, to);
    for (guint i = 0; i < code->len && !g_str_equal(from, to); i++) {
        g_autofree char *path = move_text(code->pdata[i], from, to);
        if (path_is_within(code->pdata[i], from) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(new_directory, G_FILE_TEST_IS_DIR))
            return true;
    }
    return false;
}

// While the stored tree is there, a folder that holds it cannot be its copy.
static struct move search_up(const char *start, const char *directory, const GPtrArray *code,
                             bool is_gone) {
    g_autofree char *to = g_strdup(start);
    do {
        if (!is_gone && path_is_within(directory, to))
            break;
        g_autofree char *from = g_strdup(directory);
        do {
            if (is_same_tree(from, to, directory, code))
                return (struct move){g_steal_pointer(&from), g_steal_pointer(&to)};
        } while (go_up(&from));
    } while (go_up(&to));
    return (struct move){0};
}

struct move move_find(const struct target *target, const struct finding *finding,
                      const char *folder) {
    g_autoptr(GPtrArray) code = list_code(finding);
    g_autofree char *program = g_canonicalize_filename(target->argv[0], target->directory);
    if (strchr(target->argv[0], '/'))
        g_ptr_array_add(code, program);
    g_autofree char *found = program_find(target, NULL);
    bool is_gone = !found || !g_file_test(target->directory, G_FILE_TEST_IS_DIR);
    g_autofree char *start = realpath(folder, NULL), *here = g_get_current_dir();
    struct move move = search_up(start ? start : here, target->directory, code, is_gone);
    return !move.from && is_gone ? search_up(here, target->directory, code, true) : move;
}

static void move_in_place(const struct move *move, char **text) {
    g_autofree char *old = *text;
    *text = old ? move_text(old, move->from, move->to) : NULL;
}

static void move_command(const struct move *move, struct target *target) {
    move_in_place(move, &target->directory);
    move_in_place(move, &target->client);
    for (char **word = target->argv; *word; word++)
        move_in_place(move, word);
    for (char **change = target->environment; change && *change; change++)
        move_in_place(move, change);
}

static void prefer_own_libraries(const struct move *move, struct target *target,
                                 const struct finding *finding) {
    g_autoptr(GPtrArray) code = list_code(finding);
    g_autoptr(GString) folders = g_string_new(NULL);
    for (guint i = 0; i < code->len; i++) {
        g_autofree char *path = move_text(code->pdata[i], move->from, move->to);
        if (path_is_within(code->pdata[i], move->from) && strstr(strrchr(path, '/'), ".so") &&
            go_up(&path))
            g_string_append_printf(folders, "%s%s", folders->len ? ":" : "", path);
    }
    if (folders->len > 0)
        target_extend_variable(target, "LD_LIBRARY_PATH", folders->str, ':', true);
}

void move_target(const struct move *move, struct target *target, const struct finding *finding) {
    if (!move->from)
        return;
    move_command(move, target);
    GPtrArray *const fixtures[] = {target->set_up, target->tear_down};
    for (size_t list = 0; list < G_N_ELEMENTS(fixtures); list++)
        for (guint i = 0; fixtures[list] && i < fixtures[list]->len; i++)
            move_command(move, fixtures[list]->pdata[i]);
    prefer_own_libraries(move, target, finding);
}
