#include "runtime/shortcuts/branches/mapped_files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/memory/arena.h"
#include "runtime/processes/shared_memory.h"
#include "runtime/shortcuts/branches/contents.h"

struct mapped_file {
    const char *path;
    struct stat status;
    uintptr_t start, end;
    uint64_t offset;
    int protection;
};

static struct {
    struct mapped_file *items;
    unsigned count, capacity;
} mapped;

// From a line such as "7f00-7f10 rw-s 00000000 00:1f 55 /path". Returns false if it is private.
static bool read_shared(char *line, struct mapped_file *file) {
    *file = (struct mapped_file){.path = strchr(line, '/')};
    file->start = strtoull(line, &line, 16);
    file->end = strtoull(line + 1, &line, 16);
    const char *rights = line + 1;
    file->offset = strtoull(rights + strlen("rw-s"), NULL, 16);
    file->protection = (rights[0] == 'r' ? PROT_READ : 0) | (rights[1] == 'w' ? PROT_WRITE : 0) |
                       (rights[2] == 'x' ? PROT_EXEC : 0);
    return rights[3] == 's' && file->start != (uintptr_t)this_run.channel;
}

const char *mapped_files_save(void) {
    mapped.count = 0;
    char *rest = shared_memory.count ? contents_of_path("/proc/self/maps") : NULL;
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        struct mapped_file file;
        if (!read_shared(line, &file))
            continue;
        if (file.path && RAW_SYSCALL(SYS_newfstatat, AT_FDCWD, file.path, &file.status) == 0) {
            mapped.items =
                arena_grow(mapped.items, sizeof file, &mapped.capacity, mapped.count + 1);
            mapped.items[mapped.count++] = file;
        } else if (file.protection & PROT_WRITE) {
            return "shared memory that is no file's";
        }
    }
    return NULL;
}

static bool map_again(const struct mapped_file *file) {
    long fd = RAW_SYSCALL(SYS_openat, AT_FDCWD, file->path,
                          file->protection & PROT_WRITE ? O_RDWR : O_RDONLY);
    long start = RAW_SYSCALL(SYS_mmap, file->start, file->end - file->start, file->protection,
                             MAP_SHARED | MAP_FIXED, fd, file->offset);
    RAW_SYSCALL(SYS_close, fd);
    return start >= 0;
}

bool mapped_files_restore(void) {
    for (const struct mapped_file *file = mapped.items; file < mapped.items + mapped.count;
         file++) {
        struct stat now = {0};
        RAW_SYSCALL(SYS_newfstatat, AT_FDCWD, file->path, &now);
        if (now.st_ino != file->status.st_ino && !map_again(file))
            return false;
    }
    return true;
}
