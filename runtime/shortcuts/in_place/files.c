#include "runtime/shortcuts/in_place/files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "runtime/arch/fast_path/real_call.h"
#include "runtime/base/run.h"
#include "runtime/shortcuts/in_place/in_place.h"
#include "runtime/shortcuts/in_place/snapshot.h"

enum { MOST_DESCRIPTORS = 32 };

static struct {
    uint32_t opened; // One bit for each descriptor that the run opened.
    bool has_moved_input;
    struct stat output_status;
} files;

void files_begin(void) { REAL_CALL(SYS_fstat, STDOUT_FILENO, &files.output_status); }

void files_end_run(void) {
    for (; files.opened; files.opened &= files.opened - 1)
        REAL_CALL(SYS_close, __builtin_ctz(files.opened));
}

static bool is_output(long descriptor) {
    return (int)descriptor == STDOUT_FILENO || (int)descriptor == STDERR_FILENO;
}

static bool is_opened(long descriptor) {
    return (unsigned)descriptor < MOST_DESCRIPTORS && (files.opened >> (unsigned)descriptor & 1);
}

// Other runs share the input's offset, so it is set at each run's first use.
static bool is_readable(long descriptor) {
    if ((int)descriptor != STDIN_FILENO)
        return is_opened(descriptor);
    if (!files.has_moved_input)
        REAL_CALL(SYS_lseek, STDIN_FILENO, 0, SEEK_SET);
    files.has_moved_input = true;
    return true;
}

static long write_output(const struct iovec *parts, long count) {
    struct channel *channel = this_run.channel;
    size_t before = channel->state.output_used, used = before;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        if (used > CHANNEL_OUTPUT_SIZE || part->iov_len > CHANNEL_OUTPUT_SIZE - used)
            in_place_abandon("much output");
        memcpy(channel->output + used, part->iov_base, part->iov_len);
        used += part->iov_len;
    }
    channel->state.output_used = (uint32_t)used;
    return (long)(used - before);
}

// What /proc says is about this process, and not about the one that the program believes it is.
static long open_to_read(long directory, long path, long flags) {
    if (flags & ~(O_CLOEXEC | O_NOCTTY | O_NOFOLLOW))
        in_place_abandon("a file that is opened for more than reading");
    long file = REAL_CALL(SYS_openat, directory, path, flags | O_NONBLOCK);
    if (file < 0)
        return file;
    struct stat status = {0};
    struct statfs system = {0};
    if (file >= MOST_DESCRIPTORS || !snapshot_touch((uintptr_t)&status, sizeof status) ||
        REAL_CALL(SYS_fstat, file, &status) != 0 || !S_ISREG(status.st_mode) ||
        REAL_CALL(SYS_fstatfs, file, &system) != 0 || system.f_type == PROC_SUPER_MAGIC) {
        REAL_CALL(SYS_close, file);
        in_place_abandon("a file that is not a regular one");
    }
    files.opened |= 1U << file;
    return file;
}

static long describe(const struct trap_frame *call, bool is_of_descriptor, struct stat *status) {
    const long *a = call->arguments;
    if (is_of_descriptor && is_output(a[0])) {
        *status = files.output_status;
        status->st_size = this_run.channel->state.output_used;
        return 0;
    }
    if (!snapshot_touch((uintptr_t)status, sizeof *status))
        in_place_abandon_call(call->number);
    return real_call(call->number, a[0], a[1], a[2], a[3], 0, 0);
}

long files_serve(const struct trap_frame *call) {
    const long *a = call->arguments;
    bool is_harmless = false;
    switch (call->number) {
    case SYS_write:
        if (is_output(a[0]))
            return write_output(&(struct iovec){(void *)a[1], (size_t)a[2]}, 1);
        break;
    case SYS_writev:
        if (is_output(a[0]))
            return write_output((const struct iovec *)a[1], (int)a[2]);
        break;
    case SYS_openat:
        return open_to_read(a[0], a[1], (int)a[2]);
    case SYS_fstat:
        return describe(call, true, (struct stat *)a[1]);
    case SYS_newfstatat:
        return describe(call, a[1] && !*(const char *)a[1], (struct stat *)a[2]);
    case SYS_read:
    case SYS_pread64:
        is_harmless = is_readable(a[0]) && snapshot_touch((uintptr_t)a[1], (size_t)a[2]);
        break;
    case SYS_readv: {
        const struct iovec *part = (const struct iovec *)a[1];
        is_harmless = is_readable(a[0]) && (int)a[2] == 1 &&
                      snapshot_touch((uintptr_t)part->iov_base, part->iov_len);
        break;
    }
    case SYS_lseek:
        is_harmless = is_readable(a[0]);
        break;
    case SYS_close:
        is_harmless = is_opened(a[0]);
        if (is_harmless)
            files.opened &= ~(1U << (unsigned)a[0]);
        break;
    default:
        break;
    }
    if (!is_harmless)
        in_place_abandon_call(call->number);
    return real_call(call->number, a[0], a[1], a[2], a[3], 0, 0);
}
