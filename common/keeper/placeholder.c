#include "common/keeper/placeholder.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "common/base/files.h"

static bool take_status(const char *path, const struct stat *original) {
    // The keeper must be able to add to a folder.
    mode_t mode = original->st_mode & 01777;
    if (S_ISDIR(original->st_mode))
        mode |= S_IRWXU;
    // If it cannot be given away it stays ours, and the owner's rights are those that count.
    if (lchown(path, original->st_uid, original->st_gid) != 0 && original->st_uid != geteuid())
        mode |= (mode & S_IRWXG) << 3 | (mode & S_IRWXO) << 6;
    struct timespec times[] = {original->st_atim, original->st_mtim};
    return chmod(path, mode) == 0 && utimensat(AT_FDCWD, path, times, 0) == 0;
}

bool placeholder_make(const char *path, const struct stat *original) {
    mode_t kind = original->st_mode & S_IFMT;
    return (kind == S_IFDIR ? mkdir(path, 0700) : mknod(path, kind | 0600, 0)) == 0 &&
           (kind != S_IFREG || truncate(path, original->st_size) == 0) &&
           take_status(path, original);
}

// Holes stay holes.
static bool copy_contents(int from, int to) {
    if (ioctl(to, FICLONE, from) == 0)
        return true;
    off_t at = 0;
    while ((at = lseek(from, at, SEEK_DATA)) >= 0) {
        off_t end = lseek(from, at, SEEK_HOLE);
        if (end < 0 || lseek(to, at, SEEK_SET) < 0)
            return false;
        ssize_t sent = sendfile(to, from, &at, (size_t)(end - at));
        if (sent <= 0)
            return sent == 0;
    }
    return errno == ENXIO;
}

bool placeholder_fill(const char *path, const char *source) {
    int from = file_open_unnoticed(source, 0);
    if (from < 0)
        return errno == ENOENT && unlink(path) == 0; // Others may be at work in the directory.
    struct stat original;
    int to = chmod(path, 0600) == 0 ? open(path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC) : -1;
    bool is_filled = to >= 0 && fstat(from, &original) == 0 &&
                     ftruncate(to, original.st_size) == 0 && copy_contents(from, to) &&
                     take_status(path, &original);
    int cause = errno;
    close(from);
    if (to >= 0)
        close(to);
    errno = cause;
    return is_filled;
}
