#include "common/execution/build_files.h"

#include <string.h>

#include "common/base/files.h"
#include "common/execution/program.h"
#include "common/format/hash.h"

#define LOADER "/lib64/ld-linux-x86-64.so.2"
#define LIBTOOL_LIBRARY_PATH "LD_LIBRARY_PATH=\""

enum { MAX_WRAPPER_BYTES = 1 << 20 }; // libtool's scripts are a few KiB.

static bool is_in_system_folder(const char *path) {
    static const char *const folders[] = {"/bin",     "/lib",     "/lib64",
                                          "/usr/bin", "/usr/lib", "/usr/lib64"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (path_is_within(path, folders[i]))
            return true;
    return false;
}

static bool add_file(GPtrArray *files, const char *path) {
    bool is_new = !g_ptr_array_find_with_equal_func(files, path, g_str_equal, NULL);
    if (is_new)
        g_ptr_array_add(files, g_strdup(path));
    return is_new;
}

// The loader lists them as "NAME => PATH (ADDRESS)", and runs none of the program's code.
static void add_libraries(GPtrArray *files, const char *program, const struct target *target,
                          const char *library_path) {
    g_autofree char *real = realpath(program, NULL), *listing = NULL;
    g_auto(GStrv) environment = g_environ_unsetenv(target_environment(target), "LD_PRELOAD");
    if (library_path)
        environment = g_environ_setenv(environment, "LD_LIBRARY_PATH", library_path, TRUE);
    if (!real || is_in_system_folder(real) ||
        !g_spawn_sync(target->directory, (char *[]){LOADER, "--list", real, NULL}, environment,
                      G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing, NULL, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *arrow = strstr(*line, " => "), *address = g_strrstr(*line, " (0x");
        if (!address || g_str_has_prefix(*line, "\tlibconzz.so"))
            continue;
        *address = '\0';
        const char *library = arrow ? arrow + strlen(" => ") : g_strchug(*line);
        g_autofree char *path = g_canonicalize_filename(library, target->directory);
        if (!is_in_system_folder(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            add_file(files, path);
    }
}

// The folders in which a libtool wrapper has its program look for libraries, or NULL.
static char *read_library_path(const char *wrapper) {
    g_autoptr(GBytes) bytes = file_read(wrapper, MAX_WRAPPER_BYTES, NULL);
    if (!bytes || g_bytes_get_size(bytes) == 0)
        return NULL;
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    const char *setting = strstr(text, LIBTOOL_LIBRARY_PATH);
    if (!setting)
        return NULL;
    setting += strlen(LIBTOOL_LIBRARY_PATH);
    return g_strndup(setting, strcspn(setting, "$\""));
}

static void add_program(GPtrArray *files, const char *path, const struct target *target) {
    if (!add_file(files, path))
        return;
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *wrapped = g_build_filename(folder, ".libs", name, NULL);
    if (!file_is_runnable(wrapped)) {
        add_libraries(files, path, target, NULL);
        return;
    }
    g_autofree char *library_path = read_library_path(path);
    add_file(files, wrapped);
    add_libraries(files, wrapped, target, library_path);
}

static void add_if_program(GPtrArray *files, const char *word, const struct target *target) {
    g_autofree char *path = g_canonicalize_filename(word, target->directory);
    if (file_is_runnable(path))
        add_program(files, path, target);
}

GPtrArray *build_files_list(const struct target *target) {
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *program = program_find(target, NULL);
    if (!program)
        return files;
    add_program(files, program, target);
    for (char **word = target->argv + 1; *word; word++) {
        add_if_program(files, *word, target);
        g_auto(GStrv) parts = g_strsplit_set(*word, " \t;&|<>()'\"", -1); // It may be a command.
        for (char **part = parts; *part && parts[1]; part++)
            add_if_program(files, *part, target);
    }
    return files;
}

uint64_t target_build_id(const struct target *target) {
    g_autoptr(GPtrArray) files = build_files_list(target);
    uint64_t id = files->len > 0 ? file_hash(files->pdata[0]) : 0;
    for (guint i = 1; id != 0 && i < files->len; i++)
        id = hash_roll(id, file_hash(files->pdata[i]));
    return id;
}
