#include "common/keeper/real_tree.h"

#include <fcntl.h>
#include <string.h>

#include "common/base/files.h"

struct real_tree {
    char *directory;
    char *uncovered;    // The directory through a descriptor.
    GPtrArray *paths;   // The directory, then the other places at which any of it is mounted.
    GHashTable *linked; // Of struct linked_file, by identity(); NULL until it is needed.
};

struct linked_file {
    nlink_t links_outside;
    char path[];
};

// The first fields of a line of mountinfo, in proc(5).
enum { MOUNT_DEVICE = 2, MOUNT_ROOT, MOUNT_POINT, MOUNT_FIELDS };

static GPtrArray *list_mounts(void) {
    GPtrArray *mounts = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/self/mountinfo", &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", MOUNT_FIELDS + 1);
        if (g_strv_length(fields) < MOUNT_FIELDS)
            continue;
        char **mount = g_new0(char *, MOUNT_FIELDS + 1);
        for (int i = 0; i < MOUNT_FIELDS; i++)
            mount[i] = g_strcompress(fields[i]);
        g_ptr_array_add(mounts, mount);
    }
    return mounts;
}

// What `to` calls the part of `path` that lies in `from`; NULL if there is none.
static char *carry_over(const char *path, const char *from, const char *to) {
    if (path_is_within(from, path))
        return g_strdup(to);
    return path_is_within(path, from) ? g_build_filename(to, path + strlen(from), NULL) : NULL;
}

static void add_other_mounts(struct real_tree *tree, char **holder, const GPtrArray *mounts) {
    g_autofree char *held = carry_over(tree->directory, holder[MOUNT_POINT], holder[MOUNT_ROOT]);
    for (guint i = 0; held && i < mounts->len; i++) {
        char **other = mounts->pdata[i];
        if (!g_str_equal(other[MOUNT_DEVICE], holder[MOUNT_DEVICE]))
            continue;
        g_autofree char *alias = carry_over(held, other[MOUNT_ROOT], other[MOUNT_POINT]);
        if (!alias || path_is_within(alias, tree->directory))
            continue;
        // Either mount may be hidden by a later one.
        const char *shared = path_is_within(held, other[MOUNT_ROOT]) ? held : other[MOUNT_ROOT];
        g_autofree char *twin = carry_over(shared, holder[MOUNT_ROOT], holder[MOUNT_POINT]);
        if (file_is_same(alias, twin))
            g_ptr_array_add(tree->paths, g_steal_pointer(&alias));
    }
}

struct real_tree *real_tree_open(const char *directory) {
    struct real_tree *tree = g_new0(struct real_tree, 1);
    tree->directory = g_strdup(directory);
    tree->uncovered = directory_pin(directory);
    tree->paths = g_ptr_array_new();
    g_ptr_array_add(tree->paths, tree->directory);
    g_autoptr(GPtrArray) mounts = list_mounts();
    for (guint i = 0; i < mounts->len; i++)
        add_other_mounts(tree, mounts->pdata[i], mounts);
    return tree;
}

static char *identity(const struct stat *status) {
    return g_strdup_printf("%lu:%lu", status->st_dev, status->st_ino);
}

static void note_link(struct real_tree *tree, const char *path, const struct stat *status) {
    g_autofree char *key = identity(status);
    struct linked_file *file = g_hash_table_lookup(tree->linked, key);
    if (!file) {
        g_autofree char *shown = carry_over(path, tree->uncovered, tree->directory);
        file = g_malloc(sizeof *file + strlen(shown) + 1);
        file->links_outside = status->st_nlink;
        g_stpcpy(file->path, shown);
        g_hash_table_insert(tree->linked, g_steal_pointer(&key), file);
    }
    file->links_outside--;
}

static void find_links(struct real_tree *tree, const char *folder) {
    g_auto(GStrv) names = directory_list(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            find_links(tree, path);
        else if (status.st_nlink > 1)
            note_link(tree, path, &status);
    }
}

static GHashTable *linked_files(struct real_tree *tree) {
    if (!tree->linked) {
        tree->linked = g_hash_table_new(g_str_hash, g_str_equal);
        find_links(tree, tree->uncovered);
    }
    return tree->linked;
}

bool real_tree_is_hit(struct real_tree *tree, const struct place *place, enum effect effect) {
    bool moves = effect == EFFECT_MOVE || effect == EFFECT_REPLACE;
    for (guint i = 0; i < tree->paths->len; i++)
        if (path_is_within(place->path, tree->paths->pdata[i]) ||
            (moves && path_is_within(tree->paths->pdata[i], place->path)))
            return true;
    if ((effect != EFFECT_WRITE && effect != EFFECT_ALTER) || S_ISDIR(place->status.st_mode) ||
        place->status.st_nlink < 2)
        return false;
    g_autofree char *key = identity(&place->status);
    return g_hash_table_contains(linked_files(tree), key);
}

const char *real_tree_find_way_round(struct real_tree *tree) {
    if (tree->paths->len > 1)
        return tree->paths->pdata[1];
    GHashTableIter files;
    g_hash_table_iter_init(&files, linked_files(tree));
    for (struct linked_file *file; g_hash_table_iter_next(&files, NULL, (void **)&file);)
        if (file->links_outside > 0)
            return file->path;
    return NULL;
}
