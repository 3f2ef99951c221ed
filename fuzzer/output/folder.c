#include "fuzzer/output/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/base/files.h"

// The workers of a campaign that was just killed hold its lock for a moment longer.
enum { LOCK_TRIES = 50, LOCK_RETRY_US = 20000 };

enum { DEEPEST_FOLDER = 3 }; // state/TEST/inputs

static bool fail_to_write(const char *directory, int cause, GError **error) {
    return error_set(error, "cannot write to %s: %s\n  %s", directory, g_strerror(cause),
                     cause == ENOSPC || cause == EDQUOT
                         ? "free some space, and run the same command again"
                         : "name an output folder that you can write to, with -o");
}

bool folder_make(const char *directory, GError **error) {
    return g_mkdir_with_parents(directory, 0777) == 0 || fail_to_write(directory, errno, error);
}

static bool is_empty(const char *directory) {
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (strcmp(name, "lost+found") != 0)
            return false;
    return true;
}

// A copy of an output folder may lack the lock file, which is empty.
static bool has_summary(const char *directory) {
    g_autofree char *path = g_build_filename(directory, FOLDER_SUMMARY, NULL);
    json_auto_t *summary = json_load_file(path, 0, NULL);
    return json_is_integer(json_object_get(summary, "format")) &&
           json_is_integer(json_object_get(summary, "pairs")) &&
           json_is_array(json_object_get(summary, "findings"));
}

bool folder_is_output(const char *directory) {
    g_autofree char *path = g_build_filename(directory, FOLDER_LOCK, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) || has_summary(directory);
}

static bool take_lock(int lock, const char *directory, GError **error) {
    for (int tries = 1; flock(lock, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK) // Some cluster file systems have no locks.
            return true;
        if (tries == LOCK_TRIES)
            return error_set(error,
                             "another campaign is using %s\n"
                             "  wait for it to end, or name another folder with -o",
                             directory);
        g_usleep(LOCK_RETRY_US);
    }
    return true;
}

// Removes file_write()'s drafts, down to `depth` levels of folders. Shards have their own locks.
static void remove_drafts(const char *directory, int depth) {
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (g_str_has_prefix(name, FILE_DRAFT_PREFIX))
            unlink(path);
        else if (depth > 0 && strcmp(name, FOLDER_SHARDS) != 0 && strcmp(name, FOLDER_AFL) != 0)
            remove_drafts(path, depth - 1);
    }
}

int folder_claim(const char *directory, GError **error) {
    if (!folder_make(directory, error))
        return -1;
    g_autofree char *path = g_build_filename(directory, FOLDER_LOCK, NULL);
    if (!is_empty(directory) && !folder_is_output(directory)) {
        error_set(error,
                  "%s holds other files, and is not a conzz output folder\n"
                  "  name a new or empty folder with -o",
                  directory);
        return -1;
    }
    int lock = access(directory, W_OK) == 0 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (lock < 0) {
        fail_to_write(directory, errno, error);
        return -1;
    }
    if (!take_lock(lock, directory, error)) {
        close(lock);
        return -1;
    }
    remove_drafts(directory, DEEPEST_FOLDER);
    return lock;
}
