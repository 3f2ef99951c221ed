#include "common/keeper/children.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/process_tree.h"

// A process that gained privileges, or hangs in the kernel, may be beyond our reach.
enum { END_WAIT_US = 10000000, RETRY_US = 200 };

// Returns whether the keeper has any child left.
static bool reap(struct children *children) {
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (pid == children->target.pid)
            children->target = (struct child){pid, true, status};
        if (pid == children->helper.pid)
            children->helper = (struct child){pid, true, status};
        for (guint i = children->spared->len; i-- > 0;)
            if (g_array_index(children->spared, pid_t, i) == pid)
                g_array_remove_index_fast(children->spared, i);
    }
    return pid == 0;
}

void children_reap(struct children *children) { reap(children); }

void children_spare_all(struct children *children) {
    reap(children);
    g_autoptr(GArray) running = process_descendants(getpid(), children->spared);
    for (guint i = 0; i < running->len; i++) {
        const struct process *process = &g_array_index(running, struct process, i);
        if (process->parent == getpid())
            g_array_append_val(children->spared, process->pid);
    }
}

// One call stops a whole fork bomb. The group's id is ours for as long as its leader is unreaped.
static bool kill_group(const struct child *child) {
    if (child->pid <= 0 || child->has_ended)
        return false;
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL);
    return true;
}

void children_kill_groups(const struct children *children) {
    kill_group(&children->target);
    kill_group(&children->helper);
}

static void end_group(struct child *child) {
    if (kill_group(child)) // Waits for it, and leaves it to reap().
        waitid(P_PID, (id_t)child->pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
    *child = (struct child){0};
}

static void end_strays(struct children *children) {
    gint64 deadline_us = g_get_monotonic_time() + END_WAIT_US;
    while (reap(children) && g_get_monotonic_time() < deadline_us) {
        g_autoptr(GArray) spared = g_array_copy(children->spared);
        if (children->target.pid > 0 && !children->target.has_ended)
            g_array_append_val(spared, children->target.pid);
        if (process_signal_descendants(getpid(), spared, SIGKILL) == 0 && spared->len > 0)
            break;
        g_usleep(RETRY_US);
    }
}

void children_end_helper(struct children *children) {
    end_group(&children->helper);
    end_strays(children);
}

void children_end_all(struct children *children) {
    end_group(&children->target);
    children_end_helper(children);
}
