#include "common/keeper/overlay.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"

enum { MAX_FILES = 200000 }; // Each takes about 1 KiB of the kernel's memory, beyond the size.

// Layers are named through descriptors: mount options cannot hold every path, and the directory's
// own path leads to the overlay once that is mounted.
struct overlay {
    char *directory;
    char *scratch;  // Through a descriptor.
    char *original; // Likewise.
    char *fixtures; // The layer that they wrote, or NULL.
    char *upper, *work;
    unsigned mounts;
    bool is_privileged;
};

static bool refused(const char *what, GError **error) {
    return error_set(error, "%s (%s)", what, g_strerror(errno));
}

static bool write_setting(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool is_written = file >= 0 && descriptor_write(file, text, strlen(text));
    if (file >= 0)
        close(file);
    return is_written;
}

static bool enter_namespace(struct overlay *overlay, GError **error) {
    g_autofree char *users = g_strdup_printf("%u %u 1", geteuid(), geteuid());
    g_autofree char *groups = g_strdup_printf("%u %u 1", getegid(), getegid());
    overlay->is_privileged = unshare(CLONE_NEWNS) == 0;
    if (!overlay->is_privileged && (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 ||
                                    !write_setting("/proc/self/setgroups", "deny") ||
                                    !write_setting("/proc/self/uid_map", users) ||
                                    !write_setting("/proc/self/gid_map", groups)))
        return refused("this system refuses namespaces", error);
    return mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 ||
           refused("this system refuses private mounts", error);
}

// An overlay would hide what is mounted inside the directory.
static bool check_no_mounts(const char *directory, GError **error) {
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    g_autofree char *inside = NULL;
    for (const struct mntent *entry; mounts && !inside && (entry = getmntent(mounts));)
        if (path_is_within(entry->mnt_dir, directory) && !g_str_equal(entry->mnt_dir, directory))
            inside = text_quote_word(entry->mnt_dir);
    if (mounts)
        endmntent(mounts);
    return !inside || error_set(error, "another file system is mounted at %s", inside);
}

// The upper layer's root stands for the directory itself.
static bool make_layers(struct overlay *overlay) {
    g_free(overlay->upper);
    g_free(overlay->work);
    overlay->upper = g_strdup_printf("%s/upper-%u", overlay->scratch, overlay->mounts);
    overlay->work = g_strdup_printf("%s/work-%u", overlay->scratch, overlay->mounts++);
    struct stat status;
    if (stat(overlay->original, &status) != 0 || mkdir(overlay->upper, 0700) != 0 ||
        mkdir(overlay->work, 0700) != 0)
        return false;
    if (chown(overlay->upper, status.st_uid, status.st_gid) != 0)
        status.st_mode |= S_IRWXU; // It stays ours, so the owner's rights are those that count.
    return chmod(overlay->upper, status.st_mode & 07777) == 0;
}

static bool mount_with(const struct overlay *overlay, const char *features) {
    g_autofree char *options =
        g_strdup_printf("lowerdir=%s%s%s,upperdir=%s,workdir=%s,index=off,%s",
                        overlay->fixtures ? overlay->fixtures : "", overlay->fixtures ? ":" : "",
                        overlay->original, overlay->upper, overlay->work, features);
    return mount("conzz", overlay->directory, "overlay", 0, options) == 0;
}

static bool mount_overlay(struct overlay *overlay) {
    if (!make_layers(overlay))
        return false;
    // Root in a rootless container may mount, but has no right to trusted attributes.
    if (overlay->is_privileged && setxattr(overlay->work, "trusted.conzz", "", 0, 0) != 0)
        overlay->is_privileged = false;
    return mount_with(overlay,
                      overlay->is_privileged ? "redirect_dir=on,metacopy=off" : "userxattr");
}

static bool set_up(struct overlay *overlay, const char *scratch, uint64_t max_bytes,
                   GError **error) {
    if (!check_no_mounts(overlay->directory, error) || !enter_namespace(overlay, error))
        return false;
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    g_autofree char *options = g_strdup_printf("size=%" PRIu64 ",nr_inodes=%d,mode=755",
                                               MIN(max_bytes, memory / 4), MAX_FILES);
    if (mount("conzz", scratch, "tmpfs", MS_NOSUID, options) != 0)
        return refused("this system refuses a tmpfs", error);
    overlay->scratch = directory_pin(scratch);
    overlay->original = directory_pin(overlay->directory);
    return mount_overlay(overlay) || refused("this system refuses to mount one", error);
}

struct overlay *overlay_open(const char *directory, const char *scratch, uint64_t max_bytes,
                             GError **error) {
    struct overlay *overlay = g_new0(struct overlay, 1);
    overlay->directory = g_strdup(directory);
    if (set_up(overlay, scratch, max_bytes, error))
        return overlay;
    g_free(overlay->directory);
    g_free(overlay->scratch);
    g_free(overlay->original);
    g_free(overlay->upper);
    g_free(overlay->work);
    g_free(overlay);
    return NULL;
}

bool overlay_is_in_place(const struct overlay *overlay) {
    struct stat seen, original;
    return stat(overlay->directory, &seen) == 0 && stat(overlay->original, &original) == 0 &&
           seen.st_dev != original.st_dev;
}

static bool mount_afresh(struct overlay *overlay, bool keep_upper, GError **error) {
    if (umount2(overlay->directory, MNT_DETACH) == 0 && tree_remove(overlay->work, NULL) &&
        (keep_upper || tree_remove(overlay->upper, NULL)) && mount_overlay(overlay))
        return true;
    g_autofree char *shown = text_quote_word(overlay->directory);
    return error_set(error,
                     "cannot restore the files in %s after a run: %s\n"
                     "  check that it still exists, or set CONZZ_FILES=copy",
                     shown, g_strerror(errno));
}

bool overlay_keep(struct overlay *overlay, GError **error) {
    overlay->fixtures = g_strdup(overlay->upper);
    return mount_afresh(overlay, true, error);
}

static bool look_at(const char *layer, const char *relative, struct stat *status) {
    g_autofree char *path = g_build_filename(layer, relative, NULL);
    return lstat(path, status) == 0;
}

// Whether a folder of the upper layer was made anew, and so hides the one below it.
static bool is_opaque(const struct overlay *overlay, const char *folder) {
    const char *name = overlay->is_privileged ? "trusted.overlay.opaque" : "user.overlay.opaque";
    return lgetxattr(folder, name, NULL, 0) >= 0;
}

// Returns false if the run did more below `relative` than add files.
static bool remove_additions(const struct overlay *overlay, const char *relative) {
    g_autofree char *folder = g_build_filename(overlay->upper, relative, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries || is_opaque(overlay, folder))
        return false;
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *entry = g_build_filename(relative, name, NULL);
        struct stat now, before;
        if (!look_at(overlay->upper, entry, &now))
            return false;
        if ((overlay->fixtures && look_at(overlay->fixtures, entry, &before)) ||
            look_at(overlay->original, entry, &before)) {
            if (!S_ISDIR(now.st_mode) || now.st_mode != before.st_mode ||
                !remove_additions(overlay, entry))
                return false;
        } else {
            g_autofree char *path = g_build_filename(overlay->directory, entry, NULL);
            if (!tree_remove(path, NULL))
                return false;
        }
    }
    return true;
}

// A mounted overlay's layers must not be changed behind its back. New files can be removed through
// it, which is the common case and the cheap one; anything else takes a new mount.
bool overlay_restore(struct overlay *overlay, bool *has_moved, GError **error) {
    *has_moved = !remove_additions(overlay, ".");
    return !*has_moved || mount_afresh(overlay, false, error);
}
