#include "common/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool descriptor_write(int file, const void *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        bytes = (const char *)bytes + written;
        size -= (size_t)written;
    }
    return true;
}

static bool cannot_write(const char *path, int cause, GError **error) {
    bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return error_set(error, "cannot write %s: %s\n  %s", path, g_strerror(cause),
                     is_full ? "free some disk space and try again"
                             : "check that its folder exists and that you may write there");
}

bool file_write(const char *path, const void *bytes, size_t size, GError **error) {
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *draft = g_build_filename(directory, FILE_DRAFT_PREFIX "XXXXXX", NULL);
    int file = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0)
        return cannot_write(path, errno, error);

    int cause = descriptor_write(file, bytes, size) && fsync(file) == 0 ? 0 : errno;
    if (close(file) != 0 && cause == 0)
        cause = errno;
    if (cause == 0 && rename(draft, path) != 0)
        cause = errno;
    if (cause != 0) {
        unlink(draft);
        return cannot_write(path, cause, error);
    }
    return directory_sync(directory, error);
}

bool file_write_bytes(const char *path, GBytes *bytes, GError **error) {
    return file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

// Returns 0 or an errno value, EFBIG when there are more than `limit` bytes.
static int read_all(int file, size_t limit, GString *bytes) {
    for (;;) {
        char block[65536];
        ssize_t size = read(file, block, sizeof block);
        if (size < 0 && errno == EINTR)
            continue;
        if (size <= 0)
            return size < 0 ? errno : 0;
        if ((size_t)size > limit - bytes->len)
            return EFBIG;
        g_string_append_len(bytes, block, size);
    }
}

GBytes *file_read(const char *path, size_t limit, GError **error) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    int cause = file < 0 ? errno : read_all(file, limit, bytes);
    if (file >= 0)
        close(file);
    if (cause == 0)
        return g_string_free_to_bytes(g_steal_pointer(&bytes));

    g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    if (cause == EFBIG)
        error_set(error, "%s is larger than %s\n  check that it is the right file", path, most);
    else
        error_set(error, "cannot read %s: %s\n  check the path and its permissions", path,
                  g_strerror(cause));
    return NULL;
}

// Reads rather than maps, because a linker may be cutting the file short.
uint64_t file_hash(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    XXH64_state_t state;
    XXH64_reset(&state, 0);
    char block[65536];
    ssize_t size;
    while ((size = TEMP_FAILURE_RETRY(read(file, block, sizeof block))) > 0)
        XXH64_update(&state, block, (size_t)size);
    close(file);
    return size == 0 ? XXH64_digest(&state) : 0;
}

static bool is_same_time(struct timespec one, struct timespec other) {
    return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

bool file_is_untouched(const struct stat *before, const struct stat *after) {
    return before->st_ino == after->st_ino && before->st_mode == after->st_mode &&
           before->st_size == after->st_size && is_same_time(before->st_mtim, after->st_mtim) &&
           is_same_time(before->st_ctim, after->st_ctim);
}

bool file_is_same(const char *one, const char *other) {
    struct stat first, second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_is_runnable(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
}

bool directory_sync(const char *directory, GError **error) {
    int folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return cannot_write(directory, errno, error);
    // Some network file systems cannot sync a folder, and need not.
    int cause = fsync(folder) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
    close(folder);
    return cause == 0 || cannot_write(directory, cause, error);
}

// Returns 0 or an errno value.
static int remove_at(int parent, const char *name) {
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? 0 : errno;
    if (!S_ISDIR(status.st_mode))
        return unlinkat(parent, name, 0) == 0 || errno == ENOENT ? 0 : errno;

    // A mount point answers EBUSY here, before any of what is mounted on it is touched.
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT)
        return 0;
    if (errno != ENOTEMPTY && errno != EEXIST)
        return errno;

    if ((status.st_mode & S_IRWXU) != S_IRWXU)
        fchmodat(parent, name, S_IRWXU, 0);
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *entries = folder < 0 ? NULL : fdopendir(folder);
    if (!entries)
        return errno;
    int cause = 0;
    for (const struct dirent *entry; cause == 0 && (entry = readdir(entries));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            cause = remove_at(folder, entry->d_name);
    closedir(entries);
    if (cause == 0 && unlinkat(parent, name, AT_REMOVEDIR) != 0 && errno != ENOENT)
        cause = errno;
    return cause;
}

bool tree_remove(const char *path, GError **error) {
    int cause = remove_at(AT_FDCWD, path);
    return cause == 0 ||
           error_set(error, "cannot remove %s: %s\n  remove it by hand", path, g_strerror(cause));
}

int file_open_unnoticed(const char *path, int flags) {
    int file = open(path, flags | O_RDONLY | O_CLOEXEC | O_NOATIME);
    return file < 0 && errno == EPERM ? open(path, flags | O_RDONLY | O_CLOEXEC) : file;
}

char **directory_list(const char *folder) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    int file = file_open_unnoticed(folder, O_DIRECTORY);
    DIR *entries = file < 0 ? NULL : fdopendir(file);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_strv_builder_add(names, entry->d_name);
    if (entries)
        closedir(entries);
    return g_strv_builder_end(names);
}

static int compare_paths(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

GPtrArray *directory_paths(const char *directory) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(directory, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

char *directory_pin(const char *folder) {
    return g_strdup_printf("/proc/self/fd/%d", open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

bool path_is_within(const char *path, const char *directory) {
    size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

const char *path_under(const char *directory, const char *path) {
    if (!*directory || !path_is_within(path, directory))
        return NULL;
    const char *rest = g_str_equal(directory, "/") ? path : path + strlen(directory);
    return *rest ? rest + 1 : NULL;
}
