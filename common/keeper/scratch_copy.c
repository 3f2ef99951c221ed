#include "common/keeper/scratch_copy.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/format/keeper_protocol.h"
#include "common/keeper/placeholder.h"

// So much is copied in tens of milliseconds, and runs then look at files without the keeper.
enum { SMALL_ENTRIES = 1024, SMALL_BYTES = 32 << 20 };

enum entry_state { ENTRY_DONE, ENTRY_UNLISTED, ENTRY_UNFILLED };

// A name in the copy that has been made, or that a run has changed.
struct entry {
    char *path, *source;
    enum entry_state state;
    struct stat made; // Zero if the source has no such name.
    bool is_changed;
    bool is_kept;         // A fixture made it.
    GHashTable *children; // By name; may be NULL.
};

struct scratch_copy {
    char *directory, *given_directory, *scratch;
    char *path;         // Of what stands for the directory.
    struct entry top;   // Stands for "/".
    GPtrArray *changes; // The paths of changed entries.
    GHashTable *kept;   // From a path that a fixture changed, to where the result lies.
    bool is_whole, forbids_programs;
};

static bool cannot_copy(const struct scratch_copy *copy, const struct entry *entry,
                        GError **error) {
    const char *cause = g_strerror(errno);
    g_autofree char *shown = text_quote_word(entry->source);
    return error_set(error,
                     "cannot make a scratch copy of %s in %s: %s\n"
                     "  set TMPDIR to a folder with more room",
                     shown, copy->scratch, cause);
}

static void free_entry(void *pointer) {
    struct entry *entry = pointer;
    g_free(entry->path);
    g_free(entry->source);
    g_clear_pointer(&entry->children, g_hash_table_unref);
    g_free(entry);
}

// Whether it is reached through a link. The guard refuses any change that would follow one.
static bool stays_real(const struct scratch_copy *copy, const struct entry *entry,
                       const struct stat *original) {
    if (!entry->is_kept && !path_is_within(entry->path, copy->path))
        return !path_is_within(copy->path, entry->path);
    if (S_ISLNK(original->st_mode))
        return false;
    if (S_ISFIFO(original->st_mode))
        return entry->is_kept; // The fixture may be at its other end.
    if (S_ISREG(original->st_mode) && copy->forbids_programs && access(entry->source, X_OK) == 0)
        return true;
    return (!S_ISREG(original->st_mode) && !S_ISDIR(original->st_mode)) ||
           access(entry->source, R_OK) != 0;
}

// An absolute link into the directory is made to lead into the copy.
static bool copy_link(const struct scratch_copy *copy, const struct entry *entry) {
    g_autofree char *aim = g_file_read_link(entry->source, NULL);
    const char *spellings[] = {copy->directory, copy->given_directory};
    for (size_t i = 0; aim && !entry->is_kept && i < G_N_ELEMENTS(spellings); i++) {
        if (path_is_within(aim, spellings[i])) {
            g_autofree char *inside = g_strconcat(copy->path, aim + strlen(spellings[i]), NULL);
            return symlink(inside, entry->path) == 0;
        }
    }
    return !aim || symlink(aim, entry->path) == 0;
}

static bool make(const struct scratch_copy *copy, struct entry *entry, GError **error) {
    const char *kept = g_hash_table_lookup(copy->kept, entry->path);
    if (kept) {
        g_free(entry->source);
        entry->source = g_strdup(kept);
        entry->is_kept = true;
    }
    entry->state = ENTRY_DONE;
    entry->made = (struct stat){0};
    struct stat original;
    if (lstat(entry->source, &original) != 0)
        return true;
    bool is_made = stays_real(copy, entry, &original) ? symlink(entry->source, entry->path) == 0
                   : S_ISLNK(original.st_mode)        ? copy_link(copy, entry)
                                                      : placeholder_make(entry->path, &original);
    if (!is_made)
        return cannot_copy(copy, entry, error);
    lstat(entry->path, &entry->made);
    if (S_ISDIR(entry->made.st_mode))
        entry->state = ENTRY_UNLISTED;
    else if (S_ISREG(entry->made.st_mode))
        entry->state = ENTRY_UNFILLED;
    return true;
}

static struct entry *find_child(const struct entry *folder, const char *name) {
    return folder->children ? g_hash_table_lookup(folder->children, name) : NULL;
}

static struct entry *add_child(struct entry *folder, const char *name) {
    struct entry *entry = g_new0(struct entry, 1);
    entry->path = g_build_filename(folder->path, name, NULL);
    entry->source = g_build_filename(folder->source, name, NULL);
    entry->is_kept = folder->is_kept;
    if (!folder->children)
        folder->children = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry);
    g_hash_table_insert(folder->children, g_strdup(name), entry);
    return entry;
}

// Each name is made once, so one that a run has removed stays away.
static bool make_child(const struct scratch_copy *copy, struct entry *folder, const char *name,
                       GError **error) {
    if (folder->state != ENTRY_UNLISTED || find_child(folder, name))
        return true;
    struct entry *entry = add_child(folder, name);
    bool is_made = make(copy, entry, error);
    if (!entry->made.st_mode) // Runs may look for any number of names.
        g_hash_table_remove(folder->children, name);
    return is_made;
}

static bool list(const struct scratch_copy *copy, struct entry *folder, GError **error) {
    if (folder->state != ENTRY_UNLISTED)
        return true;
    g_auto(GStrv) names = directory_list(folder->source);
    for (char **name = names; *name; name++)
        if (!make_child(copy, folder, *name, error))
            return false;
    GHashTableIter kept;
    g_hash_table_iter_init(&kept, copy->kept);
    for (char *path; g_hash_table_iter_next(&kept, (void **)&path, NULL);) {
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_str_equal(parent, folder->path) &&
            !make_child(copy, folder, path + strlen(parent) + 1, error))
            return false;
    }
    folder->state = ENTRY_DONE;
    return true;
}

static bool fill(const struct scratch_copy *copy, struct entry *entry, GError **error) {
    struct stat now; // A run may have put another file in its place.
    if (entry->state != ENTRY_UNFILLED || lstat(entry->path, &now) != 0 ||
        !file_is_untouched(&entry->made, &now))
        return true;
    entry->state = ENTRY_DONE;
    return placeholder_fill(entry->path, entry->source) || cannot_copy(copy, entry, error);
}

static bool complete(const struct scratch_copy *copy, struct entry *entry, GError **error) {
    if (!fill(copy, entry, error) || !list(copy, entry, error))
        return false;
    g_autoptr(GList) children = entry->children ? g_hash_table_get_values(entry->children) : NULL;
    for (const GList *child = children; child; child = child->next)
        if (!complete(copy, child->data, error))
            return false;
    return true;
}

static char **names_on_way(const struct scratch_copy *copy, const char *path) {
    const char *rest = path + strlen(copy->top.path);
    return g_strsplit(rest + (*rest == '/'), "/", -1);
}

static void note_change(struct scratch_copy *copy, struct entry *entry) {
    if (!entry->is_changed)
        g_ptr_array_add(copy->changes, g_strdup(entry->path));
    entry->is_changed = true;
}

bool scratch_copy_prepare(struct scratch_copy *copy, const char *path, enum effect effect,
                          GError **error) {
    if (!path_is_within(path, copy->top.path))
        return true;
    bool changes = effect >= EFFECT_CREATE;
    struct entry *entry = &copy->top;
    g_auto(GStrv) names = names_on_way(copy, path);
    for (char **name = names; *name; name++) {
        if (!make_child(copy, entry, *name, error))
            return false;
        struct entry *child = find_child(entry, *name);
        if (!child) {
            if (changes)
                note_change(copy, add_child(entry, *name));
            return true;
        }
        entry = child;
    }
    if (changes)
        note_change(copy, entry);
    if (effect == EFFECT_MOVE || effect == EFFECT_REPLACE)
        return complete(copy, entry, error);
    bool needs_contents = effect == EFFECT_READ || (changes && effect != EFFECT_REMOVE);
    return (!needs_contents || fill(copy, entry, error)) &&
           (effect < EFFECT_LIST || list(copy, entry, error));
}

// The changed entry nearest the top on the way to `path`, or NULL. All above it is as it was made,
// so its own path holds no link that a run has put there.
static struct entry *first_change(struct scratch_copy *copy, const char *path,
                                  struct entry **folder) {
    struct entry *entry = &copy->top;
    *folder = NULL;
    g_auto(GStrv) names = names_on_way(copy, path);
    for (char **name = names; *name && entry && !entry->is_changed; name++) {
        *folder = entry;
        entry = find_child(entry, *name);
    }
    return entry && entry->is_changed ? entry : NULL;
}

bool scratch_copy_restore(struct scratch_copy *copy, bool *has_moved, GError **error) {
    for (guint i = 0; i < copy->changes->len; i++) {
        struct entry *folder, *entry = first_change(copy, copy->changes->pdata[i], &folder);
        if (!entry)
            continue;
        *has_moved |= S_ISDIR(entry->made.st_mode);
        entry->is_changed = false;
        g_clear_pointer(&entry->children, g_hash_table_unref);
        if (!tree_remove(entry->path, error) || !make(copy, entry, error) ||
            (copy->is_whole && !complete(copy, entry, error)))
            return false;
        if (folder && !entry->made.st_mode)
            g_hash_table_remove(folder->children, strrchr(entry->path, '/') + 1);
    }
    g_ptr_array_set_size(copy->changes, 0);
    return true;
}

bool scratch_copy_keep(struct scratch_copy *copy, GError **error) {
    for (guint i = 0; i < copy->changes->len; i++) {
        struct entry *folder, *entry = first_change(copy, copy->changes->pdata[i], &folder);
        if (!entry || g_hash_table_contains(copy->kept, entry->path))
            continue;
        if (!complete(copy, entry, error))
            return false;
        char *kept = g_strdup_printf("%s/kept-%u", copy->scratch, i);
        g_hash_table_insert(copy->kept, g_strdup(entry->path), kept);
        if (rename(entry->path, kept) != 0 && errno != ENOENT)
            return error_set(error,
                             "cannot keep what the fixtures made: %s\n"
                             "  check that they leave their folders open to their owner",
                             g_strerror(errno));
    }
    return scratch_copy_restore(copy, &(bool){false}, error);
}

struct room_left {
    int64_t entries, bytes;
};

static bool fits(const struct scratch_copy *copy, const char *folder, struct room_left *left) {
    g_auto(GStrv) names = directory_list(folder);
    left->entries -= g_strv_length(names);
    for (char **name = names; *name && left->entries >= 0 && left->bytes >= 0; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        struct stat status;
        if ((!path_is_within(path, copy->directory) && !path_is_within(copy->directory, path)) ||
            lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            fits(copy, path, left);
        else
            left->bytes -= status.st_size;
    }
    return left->entries >= 0 && left->bytes >= 0;
}

bool scratch_copy_make_whole(struct scratch_copy *copy, GError **error) {
    if (copy->is_whole)
        return true;
    // A parent of the directory may not let itself be listed.
    copy->is_whole = true;
    return scratch_copy_prepare(copy, copy->path, EFFECT_LOOK, error) &&
           complete(copy, &copy->top, error);
}

// A copy lasts as long as the keeper, so nothing frees it.
struct scratch_copy *scratch_copy_open(const char *directory, const char *given_directory,
                                       const char *scratch, GError **error) {
    struct statvfs room;
    struct scratch_copy *copy = g_new(struct scratch_copy, 1);
    *copy = (struct scratch_copy){
        .directory = g_strdup(directory),
        .given_directory = g_strdup(given_directory),
        .scratch = g_strdup(scratch),
        .path = g_strconcat(scratch, COPY_ROOT, directory, NULL),
        .top = {.path = g_strconcat(scratch, COPY_ROOT, NULL), .source = g_strdup("/")},
        .changes = g_ptr_array_new_with_free_func(g_free),
        .kept = g_hash_table_new(g_str_hash, g_str_equal),
        .forbids_programs = statvfs(scratch, &room) == 0 && (room.f_flag & ST_NOEXEC)};
    bool is_small = fits(copy, "/", &(struct room_left){SMALL_ENTRIES, SMALL_BYTES});
    if (!make(copy, &copy->top, error) || (is_small && !scratch_copy_make_whole(copy, error)))
        return NULL;
    return copy;
}

const char *scratch_copy_path(const struct scratch_copy *copy) { return copy->path; }

bool scratch_copy_is_whole(const struct scratch_copy *copy) { return copy->is_whole; }
