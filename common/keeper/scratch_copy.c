#include "common/keeper/scratch_copy.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "common/execution/keeper_link.h"
#include "common/files.h"
#include "common/text.h"

enum { MAX_NAMED_BYTES = 1 << 30, MAX_OTHER_BYTES = 64 << 20, MAX_ENTRIES = 4096 };

enum entry_kind { ENTRY_FOLDER, ENTRY_FILE, ENTRY_LINK };

struct entry {
    char *path;   // In the copy.
    char *source; // What it is a copy of, or where the link points.
    enum entry_kind kind;
    struct stat original, made;
};

struct scratch_copy {
    char *directory, *scratch, *root;
    GPtrArray *named;  // Absolute paths that the command mentions.
    GArray *entries;   // Of struct entry, each folder before what it holds.
    GHashTable *paths; // Those of the entries.
    int changes;
    uint64_t named_bytes, other_bytes;
    bool is_bounded, is_partial;
};

static bool cannot_watch(GError **error) {
    return error_set(error,
                     "cannot watch the program's files for changes: %s\n"
                     "  use fewer workers, or raise the limits in /proc/sys/fs/inotify",
                     g_strerror(errno));
}

int changes_open(GError **error) {
    int changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (changes < 0)
        cannot_watch(error);
    return changes;
}

bool changes_watch(int changes, const char *folder, GError **error) {
    uint32_t events = IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_MOVE | IN_CREATE | IN_DELETE |
                      IN_DELETE_SELF | IN_MOVE_SELF;
    return inotify_add_watch(changes, folder, events) >= 0 || cannot_watch(error);
}

static void add_named(struct scratch_copy *copy, const char *word) {
    g_autofree char *path = g_canonicalize_filename(word, copy->directory);
    char *real = realpath(path, NULL);
    if (real && path_is_within(real, copy->directory) && !g_str_equal(real, copy->directory))
        g_ptr_array_add(copy->named, real);
    else
        free(real);
}

// Looks inside words too, for "--file=name" and for a command that a shell is given.
static void find_named(struct scratch_copy *copy, const struct target *target) {
    for (char **word = target->argv + 1; *word; word++) {
        add_named(copy, *word);
        g_auto(GStrv) parts = g_strsplit_set(*word, "= \t;&|<>'\"", -1);
        for (char **part = parts; *part && parts[1]; part++)
            add_named(copy, *part);
    }
}

static bool leads_to_named(const struct scratch_copy *copy, const char *source) {
    for (guint i = 0; i < copy->named->len; i++)
        if (path_is_within(copy->named->pdata[i], source))
            return true;
    return false;
}

static bool is_compiled(const char *path) {
    char magic[SELFMAG];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_elf = read(file, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(file);
    return is_elf;
}

static void follow_link(const struct scratch_copy *copy, struct entry *entry) {
    g_autofree char *aim = g_file_read_link(entry->source, NULL);
    if (!aim)
        return;
    g_free(entry->source);
    // After the fixtures, a link into the real directory is one that stands for a file not copied.
    entry->source = copy->is_bounded && path_is_within(aim, copy->directory)
                        ? g_strconcat(copy->root, aim + strlen(copy->directory), NULL)
                        : g_steal_pointer(&aim);
}

static bool take_room(struct scratch_copy *copy, const struct stat *status, bool is_named) {
    if (S_ISDIR(status->st_mode)) {
        dev_t device = g_array_index(copy->entries, struct entry, 0).original.st_dev;
        return is_named || (copy->entries->len <= MAX_ENTRIES && status->st_dev == device);
    }
    uint64_t *used = is_named ? &copy->named_bytes : &copy->other_bytes;
    if (*used + (uint64_t)status->st_size > (is_named ? MAX_NAMED_BYTES : MAX_OTHER_BYTES))
        return false;
    *used += (uint64_t)status->st_size;
    return true;
}

static enum entry_kind choose_kind(struct scratch_copy *copy, const struct entry *entry) {
    bool is_folder = S_ISDIR(entry->original.st_mode);
    if ((!is_folder && !S_ISREG(entry->original.st_mode)) || access(entry->source, R_OK) != 0)
        return ENTRY_LINK;
    if (copy->is_bounded) {
        bool is_named = leads_to_named(copy, entry->source);
        if (!is_named && !is_folder && is_compiled(entry->source))
            return ENTRY_LINK;
        if (!take_room(copy, &entry->original, is_named)) {
            copy->is_partial = true;
            return ENTRY_LINK;
        }
    }
    return is_folder ? ENTRY_FOLDER : ENTRY_FILE;
}

static void add_entry(struct scratch_copy *copy, char *path, char *source) {
    struct entry entry = {.path = path, .source = source};
    lstat(source, &entry.original);
    g_array_append_val(copy->entries, entry);
    g_hash_table_add(copy->paths, path);
}

// Lists the entries breadth first.
static void plan(struct scratch_copy *copy, const char *source) {
    g_hash_table_remove_all(copy->paths);
    g_array_set_size(copy->entries, 0);
    add_entry(copy, g_strdup(copy->root), g_strdup(source));
    for (guint i = 0; i < copy->entries->len; i++) {
        struct entry *entry = &g_array_index(copy->entries, struct entry, i);
        entry->kind = choose_kind(copy, entry);
        if (S_ISLNK(entry->original.st_mode))
            follow_link(copy, entry);
        const char *folder = entry->path, *from = entry->source; // `entry` moves as the list grows.
        g_autoptr(GDir) names = entry->kind == ENTRY_FOLDER ? g_dir_open(from, 0, NULL) : NULL;
        for (const char *name; names && (name = g_dir_read_name(names));)
            add_entry(copy, g_build_filename(folder, name, NULL),
                      g_build_filename(from, name, NULL));
    }
}

// It keeps the original's times, so any later write shows, however coarse the clock.
static bool copy_file(const struct entry *entry) {
    int from = open(entry->source, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return errno == ENOENT; // Others may be at work in the directory.
    int to = open(entry->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent = -1;
    while (to >= 0 && (sent = sendfile(to, from, NULL, 1 << 30)) > 0)
        ;
    struct timespec times[] = {entry->original.st_atim, entry->original.st_mtim};
    bool is_copied =
        sent == 0 && fchmod(to, entry->original.st_mode & 0777) == 0 && futimens(to, times) == 0;
    close(from);
    if (to >= 0)
        close(to);
    return is_copied;
}

static bool make_entry(const struct scratch_copy *copy, struct entry *entry, GError **error) {
    bool is_made = entry->kind == ENTRY_FOLDER ? mkdir(entry->path, 0777) == 0
                   : entry->kind == ENTRY_FILE ? copy_file(entry)
                                               : symlink(entry->source, entry->path) == 0;
    if (!is_made) {
        const char *cause = g_strerror(errno);
        g_autofree char *shown = text_quote_word(entry->source);
        return error_set(error,
                         "cannot make a scratch copy of %s in %s: %s\n"
                         "  set TMPDIR to a folder with more room",
                         shown, copy->scratch, cause);
    }
    lstat(entry->path, &entry->made);
    return entry->kind != ENTRY_FOLDER || changes_watch(copy->changes, entry->path, error);
}

static bool remove_additions(const struct scratch_copy *copy, const char *folder, GError **error) {
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_hash_table_contains(copy->paths, path) && !tree_remove(path, error))
            return false;
    }
    return true;
}

bool scratch_copy_restore(struct scratch_copy *copy, bool *has_moved, GError **error) {
    for (guint i = 0; i < copy->entries->len; i++) {
        struct entry *entry = &g_array_index(copy->entries, struct entry, i);
        struct stat now;
        bool is_there = lstat(entry->path, &now) == 0;
        if (is_there && entry->kind == ENTRY_FOLDER && now.st_ino == entry->made.st_ino &&
            now.st_mode == entry->made.st_mode) {
            // A new folder may have got the old one's number, so it is watched again.
            if (!remove_additions(copy, entry->path, error) ||
                !changes_watch(copy->changes, entry->path, error))
                return false;
        } else if (!is_there || !file_is_untouched(&entry->made, &now)) {
            *has_moved |= i == 0;
            if (!tree_remove(entry->path, error) || !make_entry(copy, entry, error))
                return false;
        }
    }
    return true;
}

static void link_neighbours(const struct scratch_copy *copy, const char *mirror) {
    g_autofree char *child = g_strdup(copy->directory);
    while (!g_str_equal(child, "/")) {
        char *parent = g_path_get_dirname(child);
        g_autoptr(GDir) names = g_dir_open(parent, 0, NULL);
        const char *name;
        for (int count = 0; names && count < MAX_ENTRIES && (name = g_dir_read_name(names));
             count++) {
            g_autofree char *original = g_build_filename(parent, name, NULL);
            g_autofree char *link = g_build_filename(mirror, original, NULL);
            if (!g_str_equal(original, child) && symlink(original, link) != 0)
                break;
        }
        g_free(child);
        child = parent;
    }
}

static void clear_entry(void *entry) {
    g_free(((struct entry *)entry)->path);
    g_free(((struct entry *)entry)->source);
}

// A copy lasts as long as the keeper, so nothing frees it.
struct scratch_copy *scratch_copy_open(const char *directory, const char *scratch,
                                       const struct target *target, int changes, GError **error) {
    g_autofree char *mirror = g_strconcat(scratch, COPY_ROOT, NULL);
    struct scratch_copy *copy = g_new(struct scratch_copy, 1);
    *copy = (struct scratch_copy){.directory = g_strdup(directory),
                                  .scratch = g_strdup(scratch),
                                  .root = g_build_filename(mirror, directory, NULL),
                                  .named = g_ptr_array_new_with_free_func(free),
                                  .entries = g_array_new(FALSE, FALSE, sizeof(struct entry)),
                                  .paths = g_hash_table_new(g_str_hash, g_str_equal),
                                  .changes = changes,
                                  .is_bounded = true};
    g_array_set_clear_func(copy->entries, clear_entry);
    g_autofree char *parent = g_path_get_dirname(copy->root);
    g_mkdir_with_parents(parent, 0777);
    link_neighbours(copy, mirror);
    find_named(copy, target);
    plan(copy, directory);
    return scratch_copy_restore(copy, &(bool){false}, error) ? copy : NULL;
}

const char *scratch_copy_path(const struct scratch_copy *copy) { return copy->root; }

char *scratch_copy_describe(const struct scratch_copy *copy) {
    g_autofree char *shown = text_quote_word(copy->directory);
    return g_strdup_printf(
        "runs use a scratch copy of %s, so a path built into the program still reaches the real "
        "files%s",
        shown, copy->is_partial ? ", as do writes to the part that was too large to copy" : "");
}

bool scratch_copy_keep(struct scratch_copy *copy, GError **error) {
    g_autofree char *fixtures = g_build_filename(copy->scratch, "fixtures", NULL);
    if (rename(copy->root, fixtures) != 0)
        return error_set(error,
                         "cannot keep what the fixtures made: %s\n"
                         "  check that they leave their own directory in place",
                         g_strerror(errno));
    copy->is_bounded = false;
    plan(copy, fixtures);
    return scratch_copy_restore(copy, &(bool){false}, error);
}
