#include "common/keeper/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mount.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/keeper/overlay.h"
#include "common/keeper/protection.h"
#include "common/keeper/scratch_copy.h"

// The scratch folder must not be inside the directory that it stands in for.
static char *make_scratch(const char *directory) {
    const char *places[] = {g_get_tmp_dir(), "/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *place = realpath(places[i], NULL);
        if (!place || (directory && path_is_within(place, directory)))
            continue;
        g_autofree char *scratch = g_build_filename(place, "conzz-XXXXXX", NULL);
        if (g_mkdtemp(scratch))
            return g_steal_pointer(&scratch);
    }
    return NULL;
}

bool sandbox_create(struct sandbox *sandbox, const struct target *target, enum files_mode mode,
                    GError **error) {
    *sandbox = (struct sandbox){.mode = mode, .changes = -1, .change_writer = -1};
    sandbox->kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sandbox->given_directory = g_canonicalize_filename(target->directory, "/");
    sandbox->directory = realpath(target->directory, NULL);
    if (!sandbox->directory) {
        g_autofree char *shown = text_quote_word(target->directory);
        return error_set(error, "cannot enter %s: %s\n  the program is to run there", shown,
                         g_strerror(errno));
    }
    // Nothing can stand in for "/", so there the guard alone keeps runs from the files.
    bool is_top = g_str_equal(sandbox->directory, "/");
    if (is_top && mode == FILES_OVERLAY)
        sandbox->mode = FILES_COPY;
    sandbox->scratch = make_scratch(is_top || mode == FILES_SHARED ? NULL : sandbox->directory);
    if (!sandbox->scratch)
        return error_set(error,
                         "cannot make a temporary folder: %s\n"
                         "  set TMPDIR to a writable folder outside the program's directory",
                         g_strerror(errno));
    sandbox->temporary = g_build_filename(sandbox->scratch, "tmp", NULL);
    sandbox->inputs = g_build_filename(sandbox->scratch, "in", NULL);
    sandbox->input = g_build_filename(sandbox->inputs, INPUT_FILE, NULL);
    return true;
}

static bool cannot_watch(GError **error) {
    return error_set(error,
                     "cannot watch the program's files for changes: %s\n"
                     "  use fewer workers, or raise `ulimit -n` and those in /proc/sys/fs/inotify",
                     g_strerror(errno));
}

// Removes what is in `folder`, but for the names in `kept` (may be NULL).
static bool renew_folder(const struct sandbox *sandbox, const char *folder, GHashTable *kept,
                         GError **error) {
    unlink(folder); // A run may have put a link to the user's files in its place.
    mkdir(folder, 0700);
    chmod(folder, 01777); // A server may give up its privileges.
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return error_set(error, "cannot make %s\n  check that its disk has room", folder);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!(kept && g_hash_table_contains(kept, name)) && !tree_remove(path, error))
            return false;
    }
    uint32_t events = IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_MOVE | IN_CREATE | IN_DELETE |
                      IN_DELETE_SELF | IN_MOVE_SELF;
    return sandbox->mode != FILES_SHARED ||
           inotify_add_watch(sandbox->changes, folder, events) >= 0 || cannot_watch(error);
}

static bool renew_folders(const struct sandbox *sandbox, GError **error) {
    return renew_folder(sandbox, sandbox->temporary, sandbox->kept, error) &&
           renew_folder(sandbox, sandbox->inputs, NULL, error);
}

static bool open_copy(struct sandbox *sandbox, GError **error) {
    int ends[2];
    if (pipe2(ends, O_NONBLOCK | O_CLOEXEC) != 0)
        return cannot_watch(error);
    sandbox->changes = ends[0];
    sandbox->change_writer = ends[1];
    if (g_str_equal(sandbox->directory, "/"))
        return true;
    g_autofree char *shown = text_quote_word(sandbox->directory);
    sandbox->notice = g_strdup_printf("runs use a scratch copy of %s, so a path built into the "
                                      "program reads the real files and may not change them",
                                      shown);
    sandbox->copy =
        scratch_copy_open(sandbox->directory, sandbox->given_directory, sandbox->scratch, error);
    return sandbox->copy != NULL;
}

bool sandbox_enter(struct sandbox *sandbox, GError **error) {
    if (sandbox->mode == FILES_SHARED) {
        sandbox->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        return sandbox->changes < 0 ? cannot_watch(error) : renew_folders(sandbox, error);
    }
    sandbox->real = real_tree_open(sandbox->directory);
    if (sandbox->mode == FILES_OVERLAY)
        sandbox->overlay =
            overlay_open(sandbox->directory, sandbox->scratch, SANDBOX_MAX_BYTES, error);
    return (sandbox->mode == FILES_OVERLAY ? sandbox->overlay != NULL
                                           : open_copy(sandbox, error)) &&
           renew_folders(sandbox, error) && protection_begin(sandbox, error);
}

pid_t sandbox_fork(const struct sandbox *sandbox) {
    return sandbox->guard ? guard_fork(sandbox->guard) : fork();
}

// Under an overlay, the executor goes by the inodes that a run has taken.
void sandbox_note_change(const struct sandbox *sandbox) {
    if (sandbox->change_writer >= 0) {
        descriptor_write(sandbox->change_writer, "", 1);
    } else if (sandbox->failure) {
        g_autofree char *mark = g_build_filename(sandbox->scratch, "failed", NULL);
        mkdir(mark, 0700);
    }
}

bool sandbox_keep(struct sandbox *sandbox, GError **error) {
    g_autoptr(GDir) entries = g_dir_open(sandbox->temporary, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        g_hash_table_add(sandbox->kept, g_strdup(name));
    if (sandbox->overlay)
        return overlay_keep(sandbox->overlay, error);
    return !sandbox->copy || scratch_copy_keep(sandbox->copy, error);
}

bool sandbox_restore(struct sandbox *sandbox, bool *has_moved, GError **error) {
    *has_moved = false;
    if (sandbox->failure)
        return error_set(error, "%s", sandbox->failure->message);
    if (!renew_folders(sandbox, error))
        return false;
    if (sandbox->overlay)
        return overlay_restore(sandbox->overlay, has_moved, error);
    return !sandbox->copy || scratch_copy_restore(sandbox->copy, has_moved, error);
}

static bool continues_name(char character) {
    return character && (g_ascii_isalnum(character) || strchr("_-+.~@", character) ||
                         (unsigned char)character >= 0x80);
}

// The length of `directory` if it stands at `at` as a whole path or the start of one, or else 0.
static size_t match_directory(const char *word, const char *at, const char *directory) {
    bool follows_option = at == word + 2 && word[0] == '-'; // As in -I/path.
    if (at > word && !follows_option && (continues_name(at[-1]) || at[-1] == '/'))
        return 0;
    size_t length = strlen(directory);
    return strncmp(at, directory, length) == 0 && !continues_name(at[length]) ? length : 0;
}

char *sandbox_translate(const struct sandbox *sandbox, const char *word) {
    if (!sandbox->copy)
        return g_strdup(word);
    GString *text = g_string_new(NULL);
    for (const char *at = word; *at;) {
        size_t length = match_directory(word, at, sandbox->given_directory);
        if (length == 0)
            length = match_directory(word, at, sandbox->directory);
        if (length > 0)
            g_string_append(text, scratch_copy_path(sandbox->copy));
        else
            g_string_append_c(text, *at);
        at += MAX(length, 1);
    }
    return g_string_free(text, FALSE);
}

char **sandbox_translate_all(const struct sandbox *sandbox, char *const *words) {
    char **translated = g_new0(char *, g_strv_length((char **)words) + 1);
    for (size_t i = 0; words[i]; i++)
        translated[i] = sandbox_translate(sandbox, words[i]);
    return translated;
}

// The keeper is about to exit, which frees the memory and the mounts.
void sandbox_destroy(struct sandbox *sandbox) {
    if (!sandbox->scratch)
        return;
    if (sandbox->mode == FILES_OVERLAY)
        umount2(sandbox->scratch, MNT_DETACH);
    tree_remove(sandbox->scratch, NULL);
}
