#include "common/keeper/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; // The kernel's.

struct walk {
    pid_t thread;
    char root[PATH_MAX]; // The process's.
    unsigned links;
    lookup_visitor *visit;
    void *context;
    struct place *place;
};

static int read_link(const char *path, char aim[PATH_MAX]) {
    ssize_t size = readlink(path, aim, PATH_MAX - 1);
    aim[size < 0 ? 0 : size] = '\0';
    return size < 0 ? errno : 0;
}

static void go_up(char *path) {
    char *slash = strrchr(path, '/');
    slash[slash == path] = '\0';
}

static bool go_down(char *path, const char *name, size_t length) {
    size_t used = path[1] ? strlen(path) : 0;
    return (size_t)snprintf(path + used, PATH_MAX - used, "/%.*s", (int)length, name) <
           PATH_MAX - used;
}

// A link such as /proc/1/cwd leads straight to a file, which its text may no longer name.
static int jump(const struct walk *walk) {
    struct place *place = walk->place;
    char aim[PATH_MAX];
    struct statx reached, named;
    unsigned wanted = STATX_INO | STATX_MNT_ID;
    if (read_link(place->path, aim) != 0 || stat(place->path, &place->status) != 0)
        return errno;
    place->exists = true;
    if (aim[0] != '/' || place->status.st_nlink == 0)
        return 0;
    if (statx(AT_FDCWD, place->path, 0, wanted, &reached) != 0 ||
        statx(AT_FDCWD, aim, AT_SYMLINK_NOFOLLOW, wanted, &named) != 0)
        return errno == ENOENT ? 0 : errno;
    // A run may have made a namespace of its own, which has our file systems in other mounts.
    bool is_own = strtol(place->path + strlen("/proc/"), NULL, 10) == walk->thread;
    place->is_foreign |= reached.stx_dev_major != named.stx_dev_major ||
                         reached.stx_dev_minor != named.stx_dev_minor ||
                         (!is_own && reached.stx_mnt_id != named.stx_mnt_id);
    g_strlcpy(place->path, aim, sizeof place->path);
    return 0;
}

static int walk_path(struct walk *walk, const char *path, bool follows_link);

static int follow(struct walk *walk) {
    char *path = walk->place->path, aim[PATH_MAX];
    if (++walk->links > MAX_LINKS)
        return ELOOP;
    if (g_str_equal(path, "/proc/self") || g_str_equal(path, "/proc/thread-self"))
        snprintf(aim, sizeof aim, "%d", walk->thread);
    else if (g_str_has_prefix(path, "/proc/") && g_ascii_isdigit(path[strlen("/proc/")]))
        return jump(walk);
    else if (read_link(path, aim) != 0)
        return errno;
    go_up(path);
    return walk_path(walk, aim, true);
}

static int walk_path(struct walk *walk, const char *path, bool follows_link) {
    struct place *place = walk->place;
    if (path[0] == '/') {
        g_strlcpy(place->path, walk->root, sizeof place->path);
        place->exists = lstat(place->path, &place->status) == 0;
    }
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        if (!place->exists)
            return ENOENT;
        if (length == 2 && strncmp(path, "..", length) == 0) {
            if (!g_str_equal(place->path, walk->root))
                go_up(place->path);
        } else if (length > 1 || path[0] != '.') {
            if (!go_down(place->path, path, length))
                return ENAMETOOLONG;
            walk->visit(walk->context, place->path);
        }
        path += length;
        place->exists = lstat(place->path, &place->status) == 0;
        int cause = place->exists || errno == ENOENT ? 0 : errno;
        if (place->exists && S_ISLNK(place->status.st_mode) && (follows_link || *path))
            cause = follow(walk);
        if (cause != 0)
            return cause;
    }
    return 0;
}

int lookup(pid_t thread, const struct file_operand *operand, lookup_visitor *visit, void *context,
           struct place *place) {
    struct walk walk = {.thread = thread, .visit = visit, .context = context, .place = place};
    place->is_foreign = false;
    snprintf(place->path, sizeof place->path, "/proc/%d/root", thread);
    int cause = read_link(place->path, walk.root);
    if (cause == 0 && operand->path[0] != '/') {
        if (operand->folder == AT_FDCWD)
            snprintf(place->path, sizeof place->path, "/proc/%d/cwd", thread);
        else
            snprintf(place->path, sizeof place->path, "/proc/%d/fd/%d", thread, operand->folder);
        cause = jump(&walk);
    }
    return cause != 0 ? cause : walk_path(&walk, operand->path, operand->follows_link);
}
