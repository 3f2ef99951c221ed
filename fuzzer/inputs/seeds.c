#include "fuzzer/inputs/seeds.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/files.h"

enum { MAX_TOTAL_SIZE = 1 << 30 }; // They are held in memory; more is the wrong folder.

struct gathering {
    GPtrArray *seeds;
    GHashTable *seen;
    size_t total_size;
};

static bool gather_file(struct gathering *gathering, const char *path, GError **error) {
    g_autoptr(GBytes) seed = file_read(path, MAX_SEED_SIZE, error);
    if (!seed)
        return false;
    if (g_hash_table_contains(gathering->seen, seed))
        return true;
    gathering->total_size += g_bytes_get_size(seed);
    if (gathering->total_size > MAX_TOTAL_SIZE)
        return error_set(error, "the seed inputs pass 1 GiB at %s\n  give fewer or smaller ones",
                         path);
    g_hash_table_add(gathering->seen, seed);
    g_ptr_array_add(gathering->seeds, g_steal_pointer(&seed));
    return true;
}

static bool gather(struct gathering *gathering, const char *path, GError **error) {
    if (access(path, R_OK) != 0)
        return error_set(error, "cannot read %s: %s\n  give -i a folder of sample inputs", path,
                         g_strerror(errno));
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return gather_file(gathering, path, error);
    g_autoptr(GPtrArray) children = directory_paths(path);
    for (unsigned i = 0; i < children->len; i++) {
        const char *child = children->pdata[i];
        bool may_loop =
            g_file_test(child, G_FILE_TEST_IS_SYMLINK) && g_file_test(child, G_FILE_TEST_IS_DIR);
        if (!may_loop && !gather(gathering, child, error))
            return false;
    }
    return true;
}

GPtrArray *seeds_load(const char *path, GError **error) {
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    if (!gather(&(struct gathering){.seeds = seeds, .seen = seen}, path, error))
        return NULL;
    if (seeds->len == 0) {
        error_set(error, "%s holds no seed inputs\n  put at least one sample input there", path);
        return NULL;
    }
    return g_steal_pointer(&seeds);
}
