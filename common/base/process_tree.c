#include "common/base/process_tree.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Fields of /proc/PID/stat, counted as in proc(5).
enum { FIELD_NAME = 2, FIELD_PARENT = 4, FIELD_START_TIME = 22 };

static bool read_process(pid_t pid, struct process *process) {
    char path[32], line[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, line, sizeof line - 1);
    close(file);
    line[MAX(size, 0)] = '\0';

    uint64_t fields[FIELD_START_TIME + 1];
    const char *next = strrchr(line, ')'); // The name may hold anything.
    for (int field = FIELD_NAME + 1; field <= FIELD_START_TIME; field++) {
        if (!next || !(next = strchr(next, ' ')))
            return false;
        fields[field] = strtoull(++next, NULL, 10);
    }
    *process = (struct process){
        .pid = pid, .parent = (pid_t)fields[FIELD_PARENT], .start_time = fields[FIELD_START_TIME]};
    return true;
}

static GArray *read_all_processes(void) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct process));
    g_autoptr(GDir) entries = g_dir_open("/proc", 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        guint64 pid;
        struct process process;
        if (g_ascii_string_to_unsigned(name, 10, 1, INT_MAX, &pid, NULL) &&
            read_process((pid_t)pid, &process))
            g_array_append_val(all, process);
    }
    return all;
}

static bool is_listed(const GArray *pids, pid_t pid) {
    for (guint i = 0; pids && i < pids->len; i++)
        if (g_array_index(pids, pid_t, i) == pid)
            return true;
    return false;
}

static void move_children(GArray *from, GArray *to, pid_t parent, const GArray *spared) {
    for (guint i = from->len; i-- > 0;) {
        struct process process = g_array_index(from, struct process, i);
        if (process.parent == parent && !is_listed(spared, process.pid)) {
            g_array_append_val(to, process);
            g_array_remove_index_fast(from, i);
        }
    }
}

GArray *process_descendants(pid_t root, const GArray *spared) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct process));
    g_return_val_if_fail(root > 0, found); // Everything descends from 0.
    g_autoptr(GArray) others = read_all_processes();
    move_children(others, found, root, spared);
    for (guint i = 0; i < found->len; i++)
        move_children(others, found, g_array_index(found, struct process, i).pid, spared);
    return found;
}

unsigned process_signal_descendants(pid_t root, const GArray *spared, int signal) {
    g_autoptr(GArray) found = process_descendants(root, spared);
    for (guint i = 0; i < found->len; i++) {
        const struct process *process = &g_array_index(found, struct process, i);
        struct process now;
        if (read_process(process->pid, &now) && now.start_time == process->start_time)
            kill(process->pid, signal);
    }
    return found->len;
}
