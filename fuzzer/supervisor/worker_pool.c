#include "fuzzer/supervisor/worker_pool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/failure.h"
#include "common/base/process_tree.h"
#include "fuzzer/output/console.h"
#include "fuzzer/worker/worker.h"

enum {
    MAX_REPLACEMENTS = 3, // A worker that is killed again and again lacks memory for good.
    // For a dead worker's keeper to clean up, which it finishes without us if need be.
    ORPHAN_WAIT_US = 500000,
    ORPHAN_POLL_US = 500,   // That usually takes milliseconds.
    WAKE_EVERY_US = 1000000 // It reads all of /proc for each worker.
};

struct worker_process {
    pid_t pid; // 0 once it has ended.
    unsigned replacements;
    GString *unread; // The start of a message.
};

struct worker_pool {
    const struct campaign *campaign;
    worker_listener *listener;
    void *context;
    unsigned size;
    struct worker_process *workers;
    struct pollfd *pipes;
    int64_t next_wake_us;
    bool is_killed;
};

G_GNUC_PRINTF(2, 3) static void fail(struct worker_pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_auto_t *message = json_pack("{so}", "error", json_vsprintf(format, arguments));
    va_end(arguments);
    pool->listener(pool->context, message);
}

static void start_worker(struct worker_pool *pool, unsigned index) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        fail(pool, "cannot start a worker: %s\n  use a smaller -j", g_strerror(errno));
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
        for (unsigned i = 0; i < pool->size; i++)
            if (pool->workers[i].pid)
                close(pool->pipes[i].fd);
        worker_run(pool->campaign, index, ends[1]);
        _exit(EXIT_NOTHING);
    }
    int cause = errno;
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        fail(pool, "cannot start a worker: %s\n  use a smaller -j", g_strerror(cause));
        return;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    pool->workers[index].pid = pid;
    pool->pipes[index].fd = ends[0];
}

struct worker_pool *worker_pool_start(const struct campaign *campaign, worker_listener *listener,
                                      void *context) {
    // What a dead worker leaves behind becomes ours to reap, even where init reaps nothing.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    unsigned size = (unsigned)campaign->options->jobs;
    struct worker_pool *pool = g_new(struct worker_pool, 1);
    *pool = (struct worker_pool){
        .campaign = campaign,
        .listener = listener,
        .context = context,
        .size = size,
        .workers = g_new0(struct worker_process, size),
        .pipes = g_new(struct pollfd, size),
    };
    for (unsigned i = 0; i < size; i++) {
        pool->workers[i].unread = g_string_new(NULL);
        pool->pipes[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    }
    for (unsigned i = 0; i < size && !campaign->shared->must_stop; i++)
        start_worker(pool, i);
    return pool;
}

void worker_pool_free(struct worker_pool *pool) {
    int64_t deadline_us = g_get_monotonic_time() + ORPHAN_WAIT_US;
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (pid == 0 && g_get_monotonic_time() > deadline_us)
            break;
        if (pid == 0)
            g_usleep(ORPHAN_POLL_US);
    }
    for (unsigned i = 0; i < pool->size; i++)
        g_string_free(pool->workers[i].unread, true);
    g_free(pool->workers);
    g_free(pool->pipes);
    g_free(pool);
}

// Returns false at the end of the stream.
static bool read_messages(struct worker_pool *pool, unsigned index) {
    GString *unread = pool->workers[index].unread;
    char block[1 << 14];
    ssize_t size;
    while ((size = read(pool->pipes[index].fd, block, sizeof block)) > 0)
        g_string_append_len(unread, block, size);
    for (const char *end; (end = memchr(unread->str, '\n', unread->len));) {
        json_auto_t *message = json_loadb(unread->str, (size_t)(end - unread->str), 0, NULL);
        g_string_erase(unread, 0, end + 1 - unread->str);
        pool->listener(pool->context, message);
    }
    return size != 0;
}

static void handle_exit(struct worker_pool *pool, unsigned index, int status) {
    struct worker_process *worker = &pool->workers[index];
    worker->pid = 0;
    read_messages(pool, index);
    close(pool->pipes[index].fd);
    pool->pipes[index].fd = -1;
    g_string_truncate(worker->unread, 0);
    if (status == 0)
        return;

    if (WIFEXITED(status) || failure_is_crash(status)) {
        fail(pool,
             "worker %u ended with an internal error; the findings so far are saved\n "
             " " FAILURE_ADVICE,
             index + 1);
        return;
    }
    const char *cause = g_strsignal(WTERMSIG(status));
    if (pool->is_killed) {
        console_say(
            "warning: worker %u did not end in time, and was killed; its findings are saved",
            index + 1);
    } else if (pool->campaign->shared->must_stop) {
        console_say("warning: worker %u died (%s); its findings are saved", index + 1, cause);
    } else if (worker->replacements++ < MAX_REPLACEMENTS) {
        console_say("warning: worker %u died (%s); another takes over from its last saved state",
                    index + 1, cause);
        start_worker(pool, index);
    } else {
        fail(pool,
             "worker %u died %d times (%s); the findings so far are saved\n"
             "  if the machine ran out of memory, lower -j or --max-memory",
             index + 1, MAX_REPLACEMENTS + 1, cause);
    }
}

static void reap(struct worker_pool *pool) {
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (unsigned i = 0; i < pool->size; i++)
            if (pool->workers[i].pid == pid)
                handle_exit(pool, i, status);
}

bool worker_pool_wait(struct worker_pool *pool, int timeout_ms) {
    if (poll(pool->pipes, pool->size, timeout_ms) > 0)
        for (unsigned i = 0; i < pool->size; i++) {
            int status = 0;
            if (pool->pipes[i].revents && !read_messages(pool, i) &&
                waitpid(pool->workers[i].pid, &status, 0) > 0)
                handle_exit(pool, i, status);
        }
    reap(pool); // A worker's child may keep its pipe open.
    for (unsigned i = 0; i < pool->size; i++)
        if (pool->workers[i].pid)
            return true;
    return false;
}

void worker_pool_signal(struct worker_pool *pool, int number) {
    for (unsigned i = 0; i < pool->size; i++)
        if (pool->workers[i].pid)
            kill(pool->workers[i].pid, number);
}

// A target may stop a process on purpose, so the signal goes to the workers' children and no
// deeper.
static void wake_children(pid_t worker) {
    g_autoptr(GArray) processes = process_descendants(worker, NULL);
    for (guint i = 0; i < processes->len; i++)
        if (g_array_index(processes, struct process, i).parent == worker)
            kill(g_array_index(processes, struct process, i).pid, SIGCONT);
}

void worker_pool_wake(struct worker_pool *pool) {
    worker_pool_signal(pool, SIGCONT);
    // Finding the children is costly, and most campaigns have ended before it is due.
    int64_t now_us = g_get_monotonic_time();
    if (pool->next_wake_us > now_us)
        return;
    for (unsigned i = 0; pool->next_wake_us && i < pool->size; i++)
        if (pool->workers[i].pid)
            wake_children(pool->workers[i].pid);
    pool->next_wake_us = now_us + WAKE_EVERY_US;
}

void worker_pool_kill(struct worker_pool *pool) {
    pool->is_killed = true;
    worker_pool_signal(pool, SIGKILL);
}
