#include "common/base/paths.h"

#define PRIVATE_DIRECTORY "lib/conzz"

// The folder that holds bin/ and lib/conzz.
static char *find_prefix(GError **error) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (!program) {
        error_set(error, "cannot read /proc/self/exe\n  conzz needs /proc to be mounted");
        return NULL;
    }
    g_autofree char *prefix = g_path_get_dirname(program);
    for (;;) {
        g_autofree char *wanted = g_build_filename(prefix, PRIVATE_DIRECTORY, NULL);
        if (g_file_test(wanted, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&prefix);
        if (g_str_equal(prefix, "/"))
            break;
        char *parent = g_path_get_dirname(prefix);
        g_free(prefix);
        prefix = parent;
    }
    error_set(error,
              "there is no " PRIVATE_DIRECTORY " beside the folder of %s\n"
              "  build or install conzz again, and keep its bin and lib folders together",
              program);
    return NULL;
}

static char *find_in(const char *folder, const char *name, GError **error) {
    g_autofree char *prefix = find_prefix(error);
    if (!prefix)
        return NULL;
    g_autofree char *path = g_build_filename(prefix, folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    error_set(error, "%s, a part of conzz, is missing\n  build or install conzz again", path);
    return NULL;
}

char *path_of_private_file(const char *name, GError **error) {
    return find_in(PRIVATE_DIRECTORY, name, error);
}

char *path_of_command(const char *name, GError **error) { return find_in("bin", name, error); }
