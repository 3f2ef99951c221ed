#include "runtime/processes/status.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/text.h"

// Fields of /proc/PID/stat, counted as in proc(5).
enum {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_FIRST_TIME = 14,
    FIELD_LAST_TIME = 17,
    FIELD_THREADS = 20,
    FIELD_HANDLED = 34,
};
enum { TICK_NS = 10000000, LINE_BYTES = 1024 };

static long open_file(int pid, int tid, const char *name) {
    char bytes[64];
    struct text path = text_in(bytes, sizeof bytes);
    text_add(&path, "/proc/");
    text_add_number(&path, (uint64_t)pid);
    text_add(&path, "/task/");
    if (tid)
        text_add_number(&path, (uint64_t)tid);
    text_add(&path, name);
    return RAW_SYSCALL(SYS_openat, AT_FDCWD, bytes, O_RDONLY | O_CLOEXEC);
}

static bool read_line(long file, char line[LINE_BYTES]) {
    line[0] = 0;
    if (file < 0)
        return false;
    long size = RAW_SYSCALL(SYS_read, file, line, LINE_BYTES - 1);
    RAW_SYSCALL(SYS_close, file);
    line[size > 0 ? size : 0] = 0;
    return size >= 0;
}

// Stops at the first thread for which `visit` returns true, and returns whether there was one.
static bool find_thread(int pid, bool (*visit)(int pid, int tid, void *state), void *state) {
    long folder = open_file(pid, 0, "");
    _Alignas(8) char entries[LINE_BYTES];
    bool is_found = false;
    for (long size; folder >= 0 && !is_found &&
                    (size = RAW_SYSCALL(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size && !is_found;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            int tid = (int)strtol(entry->d_name, NULL, 10);
            is_found = tid && visit(pid, tid, state);
            at += entry->d_reclen;
        }
    }
    if (folder >= 0)
        RAW_SYSCALL(SYS_close, folder);
    return is_found;
}

// The name before it may hold anything.
static const char *state_in(const char *line) {
    const char *name_end = strrchr(line, ')');
    return name_end && name_end[1] ? name_end + 2 : "X";
}

static enum activity activity_in(int pid, int tid, char state) {
    char line[LINE_BYTES];
    if (state == 'Z' || state == 'X')
        return ACTIVITY_GONE;
    if (state == 'T')
        return ACTIVITY_STOPPED;
    if (state != 'S')
        return ACTIVITY_RUNS;
    read_line(open_file(pid, tid, "/wchan"), line);
    if (!strcmp(line, "0")) { // It has just been woken, or the kernel does not say.
        read_line(open_file(pid, tid, "/stat"), line);
        if (*state_in(line) != 'S')
            return ACTIVITY_RUNS;
        read_line(open_file(pid, tid, "/wchan"), line);
    }
    return strstr(line, "seccomp") ? ACTIVITY_RUNS : ACTIVITY_SLEEPS;
}

static bool add_activity(int pid, int tid, void *state) {
    char line[LINE_BYTES];
    read_line(open_file(pid, tid, "/stat"), line);
    enum activity activity = activity_in(pid, tid, *state_in(line));
    if (activity != ACTIVITY_GONE)
        *(enum activity *)state = activity;
    return activity == ACTIVITY_RUNS;
}

bool status_thread_runs(int tid) {
    enum activity activity = ACTIVITY_GONE;
    return add_activity(tid, tid, &activity);
}

struct status status_of(int pid) {
    char line[LINE_BYTES];
    struct status status = {0};
    read_line(open_file(pid, pid, "/../../stat"), line);
    const char *state = state_in(line), *next = state;
    for (int field = FIELD_STATE + 1; field <= FIELD_HANDLED && (next = strchr(next, ' '));
         field++) {
        uint64_t value = strtoull(++next, NULL, 10);
        if (field == FIELD_PARENT)
            status.parent = (int)value;
        else if (field >= FIELD_FIRST_TIME && field <= FIELD_LAST_TIME)
            status.cpu_ns += value * TICK_NS;
        else if (field == FIELD_THREADS)
            status.threads = (unsigned)value;
        else if (field == FIELD_HANDLED)
            status.handles_alarms = value >> (SIGALRM - 1) & 1;
    }
    status.activity = activity_in(pid, pid, *state);
    if (status.threads > 1 && status.activity != ACTIVITY_RUNS) {
        status.activity = ACTIVITY_RUNS; // If every thread has ended, the last is about to go.
        find_thread(pid, add_activity, &status.activity);
    }
    return status;
}

bool status_is_secret(int pid) {
    char line[LINE_BYTES];
    return read_line(open_file(pid, pid, "/wchan"), line) && !strcmp(line, "0");
}

bool status_awaits_peer(int pid) {
    static const char *const calls[] = {"pipe_read", "pipe_write", "pipe_wait",
                                        "do_wait",   "sigsuspend", "wait_for_partner"};
    char line[LINE_BYTES];
    read_line(open_file(pid, pid, "/wchan"), line);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strstr(line, calls[i]))
            return true;
    if (strcmp(line, "0") != 0)
        return false;
    read_line(open_file(pid, pid, "/comm"), line);
    return !strcmp(line, "sh\n") && read_line(open_file(pid, pid, "/children"), line) && *line;
}

struct listing {
    int *pids;
    unsigned *count, room;
};

// Returns true if the list is not whole.
static bool add_children(int pid, int tid, void *state) {
    const struct listing *listing = state;
    char line[LINE_BYTES];
    if (!read_line(open_file(pid, tid, "/children"), line))
        return read_line(open_file(pid, tid, "/stat"), line); // Else it has only just ended.
    char *next = line;
    for (int child; (child = (int)strtol(next, &next, 10));) {
        if (*listing->count == listing->room)
            return true;
        listing->pids[(*listing->count)++] = child;
    }
    return strlen(line) == LINE_BYTES - 1;
}

bool status_list_children(int pid, int *pids, unsigned *count, unsigned room) {
    return !find_thread(pid, add_children, &(struct listing){pids, count, room});
}

bool status_knows_own_id(void) {
    char name[16] = {0};
    RAW_SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self", name, sizeof name - 1);
    return strtol(name, NULL, 10) == RAW_SYSCALL(SYS_getpid);
}
