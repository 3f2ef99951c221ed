#include "fuzzer/campaign/crew.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/execution/process_tree.h"
#include "fuzzer/campaign/console.h"
#include "fuzzer/worker/worker.h"

enum {
    MAX_REPLACEMENTS = 3,
    ORPHAN_WAIT_US = 500000,
    ORPHAN_POLL_US = 500,
    WAKE_EVERY_US = 1000000
};

struct member {
    pid_t pid; // 0 once it has ended.
    unsigned replacements;
    GString *unread; // The start of a message.
};

struct crew {
    const struct campaign *campaign;
    crew_listener *listener;
    void *context;
    unsigned size;
    struct member *members;
    struct pollfd *uplinks;
    int64_t next_wake_us;
    bool is_killed;
};

G_GNUC_PRINTF(2, 3) static void fail(struct crew *crew, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_auto_t *message = json_pack("{so}", "error", json_vsprintf(format, arguments));
    va_end(arguments);
    crew->listener(crew->context, message);
}

static void start_member(struct crew *crew, unsigned index) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        fail(crew, "cannot start a worker: %s\n  use a smaller -j", g_strerror(errno));
        return;
    }
    sigset_t all, before; // Blocked until the worker has its own handlers.
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    fflush(NULL);
    pid_t supervisor = getpid(), pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != supervisor)
            _exit(EXIT_TROUBLE);
        close(ends[0]);
        for (unsigned i = 0; i < crew->size; i++)
            if (crew->members[i].pid)
                close(crew->uplinks[i].fd);
        worker_run(crew->campaign, index, ends[1]);
        _exit(EXIT_NOTHING);
    }
    int cause = errno;
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        fail(crew, "cannot start a worker: %s\n  use a smaller -j", g_strerror(cause));
        return;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    crew->members[index].pid = pid;
    crew->uplinks[index].fd = ends[0];
}

struct crew *crew_start(const struct campaign *campaign, crew_listener *listener, void *context) {
    // What a dead worker leaves behind becomes ours to reap, even where init reaps nothing.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    unsigned size = (unsigned)campaign->options->jobs;
    struct crew *crew = g_new(struct crew, 1);
    *crew = (struct crew){
        .campaign = campaign,
        .listener = listener,
        .context = context,
        .size = size,
        .members = g_new0(struct member, size),
        .uplinks = g_new(struct pollfd, size),
    };
    for (unsigned i = 0; i < size; i++) {
        crew->members[i].unread = g_string_new(NULL);
        crew->uplinks[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    }
    for (unsigned i = 0; i < size && !campaign->board->must_stop; i++)
        start_member(crew, i);
    return crew;
}

void crew_free(struct crew *crew) {
    int64_t deadline_us = g_get_monotonic_time() + ORPHAN_WAIT_US;
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (pid == 0 && g_get_monotonic_time() > deadline_us)
            break;
        if (pid == 0)
            g_usleep(ORPHAN_POLL_US);
    }
    for (unsigned i = 0; i < crew->size; i++)
        g_string_free(crew->members[i].unread, true);
    g_free(crew->members);
    g_free(crew->uplinks);
    g_free(crew);
}

// Returns false at the end of the stream.
static bool read_messages(struct crew *crew, unsigned index) {
    GString *unread = crew->members[index].unread;
    char block[1 << 14];
    ssize_t size;
    while ((size = read(crew->uplinks[index].fd, block, sizeof block)) > 0)
        g_string_append_len(unread, block, size);
    for (const char *end; (end = memchr(unread->str, '\n', unread->len));) {
        json_auto_t *message = json_loadb(unread->str, (size_t)(end - unread->str), 0, NULL);
        g_string_erase(unread, 0, end + 1 - unread->str);
        crew->listener(crew->context, message);
    }
    return size != 0;
}

static void bury(struct crew *crew, unsigned index, int status) {
    struct member *member = &crew->members[index];
    member->pid = 0;
    read_messages(crew, index);
    close(crew->uplinks[index].fd);
    crew->uplinks[index].fd = -1;
    g_string_truncate(member->unread, 0);
    if (status == 0)
        return;

    const char *cause = WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "internal error";
    if (crew->is_killed) {
        console_say(
            "warning: worker %u did not end in time, and was killed; its findings are saved",
            index + 1);
    } else if (crew->campaign->board->must_stop) {
        console_say("warning: worker %u died (%s); its findings are saved", index + 1, cause);
    } else if (member->replacements++ < MAX_REPLACEMENTS) {
        console_say("warning: worker %u died (%s); another takes over from its last saved state",
                    index + 1, cause);
        start_member(crew, index);
    } else {
        fail(crew,
             "worker %u died %d times (%s); the findings so far are saved\n"
             "  if the machine ran out of memory, lower -j or --max-memory; otherwise please "
             "report this as a bug in conzz",
             index + 1, MAX_REPLACEMENTS + 1, cause);
    }
}

static void reap(struct crew *crew) {
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (unsigned i = 0; i < crew->size; i++)
            if (crew->members[i].pid == pid)
                bury(crew, i, status);
}

bool crew_attend(struct crew *crew, int timeout_ms) {
    if (poll(crew->uplinks, crew->size, timeout_ms) > 0)
        for (unsigned i = 0; i < crew->size; i++) {
            int status = 0;
            if (crew->uplinks[i].revents && !read_messages(crew, i) &&
                waitpid(crew->members[i].pid, &status, 0) > 0)
                bury(crew, i, status);
        }
    reap(crew); // A worker's child may keep its pipe open.
    for (unsigned i = 0; i < crew->size; i++)
        if (crew->members[i].pid)
            return true;
    return false;
}

void crew_signal(struct crew *crew, int number) {
    for (unsigned i = 0; i < crew->size; i++)
        if (crew->members[i].pid)
            kill(crew->members[i].pid, number);
}

// A target may stop a process on purpose, so the signal goes to the workers' children and no
// deeper.
static void wake_children(pid_t worker) {
    g_autoptr(GArray) processes = process_descendants(worker, NULL);
    for (guint i = 0; i < processes->len; i++)
        if (g_array_index(processes, struct process, i).parent == worker)
            kill(g_array_index(processes, struct process, i).pid, SIGCONT);
}

void crew_wake(struct crew *crew) {
    crew_signal(crew, SIGCONT);
    // Finding the children is costly, and most campaigns have ended before it is due.
    int64_t now_us = g_get_monotonic_time();
    if (crew->next_wake_us > now_us)
        return;
    for (unsigned i = 0; crew->next_wake_us && i < crew->size; i++)
        if (crew->members[i].pid)
            wake_children(crew->members[i].pid);
    crew->next_wake_us = now_us + WAKE_EVERY_US;
}

void crew_kill(struct crew *crew) {
    crew->is_killed = true;
    crew_signal(crew, SIGKILL);
}
