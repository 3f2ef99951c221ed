#include "common/execution/monitor.h"

#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/base/process_tree.h"
#include "common/execution/channel_io.h"
#include "common/execution/memory_watch.h"

enum {
    TICK_MS = 5,              // Output and time pass their limits by no more than this.
    LISTEN_POLL_NS = 1000000, // How soon a server that ends before it listens is noticed.
    // From SIGTERM to SIGKILL. A server that ignores the first costs each run this much.
    SERVER_GRACE_US = 500000,
    REPORT_GRACE_US = 250000, // For a process that has stopped the run to finish its trace.
    KILL_WAIT_US = 200000,    // Past this, the keeper ends the run and its server too.
    // A scan reads all of /proc, so it takes at most a small part of the time.
    GAP_TO_SCAN = 50,
    MIN_SCAN_GAP_US = 10000,  // Short runs need no scan at all.
    MAX_SCAN_GAP_US = 200000, // A fork bomb makes scans slow, and must still be seen.
};

struct watch {
    struct session *session;
    struct server server;
    const struct run_limits *limits;
    bool has_client;
    struct run_end result;
    bool first_ended, all_ended, client_ended;
    bool was_asked_to_end; // A server, while it still ran.
    int first_status, client_status;
    gint64 deadline_us, scan_us;
    struct memory_watch memory;
    gint64 stopped_us, client_ended_us; // When each was first seen, or 0.
};

static void hear_server(struct watch *watch) {
    struct fork_message message;
    ssize_t size = recv(watch->server.socket, &message, sizeof message, MSG_DONTWAIT);
    if (size == 0 && watch->server.pid != watch->session->target)
        message = (struct fork_message){
            .event = FORK_ABANDONED, .others_live = true, .cause = "an early end"};
    else if (size != sizeof message)
        return;
    if (message.event == FORK_ABANDONED) {
        watch->result.ending = ENDING_ABANDONED;
        memcpy(watch->result.cause, message.cause, sizeof message.cause);
    }
    if (message.event == FORK_FAILED) {
        watch->result = (struct run_end){.ending = ENDING_NO_FORK, .status = message.status};
        watch->all_ended = true;
        return;
    }
    watch->first_ended = true;
    watch->first_status = message.status;
    watch->all_ended = !message.others_live;
    watch->result.cpu_ns = message.cpu_ns;
    watch->result.peak_memory_bytes = message.peak_memory_bytes;
}

static void hear_keeper(struct watch *watch) {
    struct session *session = watch->session;
    struct keeper_message message;
    if (!keeper_receive(session->keeper_socket, &message)) {
        session->is_broken = true;
    } else if (message.type == KEEPER_FAILED) {
        session->is_broken = true;
        session->keeper_error = g_strdup(message.text);
    }
    if (session->is_broken || message.type == KEEPER_TARGET_ENDED) {
        session->target = 0;
        watch->first_status = session->is_broken ? SIGKILL : message.value;
        watch->all_ended = true;
        if (watch->result.ending == ENDING_NATURAL)
            watch->result.ending = ENDING_LOST;
    } else if (message.type == KEEPER_CLIENT_ENDED) {
        watch->client_ended = true;
        watch->client_status = message.value;
    }
}

static void listen_for_news(struct watch *watch, int timeout_ms) {
    struct pollfd sources[] = {{.fd = watch->server.socket, .events = POLLIN},
                               {.fd = watch->session->keeper_socket, .events = POLLIN}};
    if (poll(sources, G_N_ELEMENTS(sources), timeout_ms) <= 0)
        return;
    if (sources[0].revents)
        hear_server(watch);
    if (sources[1].revents)
        hear_keeper(watch);
}

// Waits a little for something to happen, and starts the client once the server listens.
static void await_news(struct watch *watch) {
    struct channel_state *state = &watch->session->channel->state;
    if (!watch->has_client || watch->result.client_started) {
        listen_for_news(watch, TICK_MS);
        return;
    }
    syscall(SYS_futex, &state->listening, FUTEX_WAIT, 0,
            &(struct timespec){.tv_nsec = LISTEN_POLL_NS});
    listen_for_news(watch, 0);
    if (state->listening && !watch->all_ended) {
        keeper_say(watch->session->keeper_socket, KEEPER_START_CLIENT, 0, NULL);
        watch->result.client_started = true;
    }
}

static void ask_server_to_end(struct watch *watch) {
    watch->client_ended_us = g_get_monotonic_time();
    watch->was_asked_to_end = !watch->first_ended;
    struct channel_state *state = &watch->session->channel->state;
    state->client_done = true;
    process_signal_descendants(watch->session->target, NULL, SIGTERM);
    state->is_end_asked = true;
    syscall(SYS_futex, &state->is_end_asked, FUTEX_WAKE, INT_MAX);
}

// The flag alone might be a wild write, so the trace has to bear it out.
static bool has_stopped(struct watch *watch, gint64 now_us) {
    if (!watch->session->channel->state.stopped)
        return false;
    struct channel_copy copy = {0};
    struct run run;
    bool is_complete = channel_collect(watch->session->channel, NULL, &copy, &run);
    bool has_cause = run.bugs > 0 || run.refusal;
    channel_copy_clear(&copy);
    if (has_cause && watch->stopped_us == 0)
        watch->stopped_us = now_us;
    return has_cause && (is_complete || now_us - watch->stopped_us > REPORT_GRACE_US);
}

static const char *scan_processes(struct watch *watch, gint64 now_us) {
    const struct run_limits *limits = watch->limits;
    clock_t began = clock();
    g_autoptr(GArray) processes = process_descendants(watch->session->keeper, NULL);
    gint64 gap_us = (clock() - began) * GAP_TO_SCAN * G_USEC_PER_SEC / CLOCKS_PER_SEC;
    watch->scan_us = now_us + CLAMP(gap_us, MIN_SCAN_GAP_US, MAX_SCAN_GAP_US);
    unsigned servers = 1U + !!watch->session->warm.pid + !!watch->session->in_place.pid +
                       watch->session->snapshots;
    if (processes->len > limits->processes + servers)
        return "processes";
    memory_watch_follow(&watch->memory, processes);
    return NULL;
}

static bool is_over_memory(struct watch *watch, gint64 now_us) {
    return watch->session->channel->state.stopped == FORK_STOPPED_OVER_MEMORY ||
           memory_watch_look(&watch->memory, now_us);
}

static bool has_ended(const struct watch *watch) {
    if (watch->result.ending != ENDING_NATURAL)
        return true;
    if (!watch->has_client)
        return watch->first_ended;
    // A server may go into the background, and may end before its client does.
    return watch->all_ended && (watch->client_ended || !watch->result.client_started);
}

// Returns whether the run may go on.
// A replay is cut short on purpose.
static void ask_for_stacks(struct channel *channel) {
    enum { ANSWER_US = 10000 }; // A process that waits looks every millisecond.
    if (channel->plan.policy == POLICY_REPLAY)
        return;
    channel->state.is_given_up = true;
    g_usleep(ANSWER_US);
}

static bool check_run(struct watch *watch) {
    struct run_end *result = &watch->result;
    gint64 now_us = g_get_monotonic_time();
    if (session_is_interrupted()) {
        result->ending = ENDING_INTERRUPTED;
        return false;
    }
    if (has_stopped(watch, now_us))
        return false;
    if (watch->client_ended) {
        if (watch->client_ended_us == 0)
            ask_server_to_end(watch);
        else if (now_us - watch->client_ended_us > SERVER_GRACE_US)
            return false;
    } else if (now_us >= watch->deadline_us) {
        result->ending = ENDING_TIMED_OUT;
        ask_for_stacks(watch->session->channel);
        return false;
    }

    if (session_output_size(watch->session) > watch->limits->output_bytes)
        result->limit = "output";
    else if (is_over_memory(watch, now_us))
        result->limit = "memory";
    else if (now_us >= watch->scan_us)
        result->limit = scan_processes(watch, now_us);
    if (result->limit)
        result->ending = ENDING_OVER_LIMIT;
    return !result->limit;
}

// Spares the fork server where that is easy, since it costs a few runs to start another.
static void end_run(struct watch *watch) {
    bool client_runs = watch->result.client_started && !watch->client_ended;
    if (!watch->all_ended && !client_runs && watch->result.ending != ENDING_OVER_LIMIT &&
        watch->result.ending != ENDING_ABANDONED) {
        gint64 deadline_us = g_get_monotonic_time() + KILL_WAIT_US;
        while (!watch->all_ended && g_get_monotonic_time() < deadline_us) {
            process_signal_descendants(watch->server.pid, NULL, SIGKILL);
            listen_for_news(watch, TICK_MS);
        }
    }
    if (!watch->all_ended || client_runs)
        session_end_target(watch->session);
    if (!watch->first_ended && watch->result.ending != ENDING_LOST)
        watch->first_status = SIGKILL;
}

static int status_of(const struct watch *watch) {
    if (!watch->client_ended)
        return watch->first_status;
    if (WIFSIGNALED(watch->client_status)) // As a shell puts it: the target did not crash.
        return W_EXITCODE(128 + WTERMSIG(watch->client_status), 0);
    // How a server takes our SIGTERM is its own business.
    return watch->client_status != 0 || watch->was_asked_to_end ? watch->client_status
                                                                : watch->first_status;
}

struct run_end monitor_run(struct session *session, struct server server,
                           const struct run_limits *limits, bool has_client) {
    gint64 began_us = g_get_monotonic_time();
    struct watch watch = {
        .session = session,
        .server = server,
        .limits = limits,
        .has_client = has_client,
        .deadline_us =
            limits->timeout_s > 0 ? began_us + (gint64)(limits->timeout_s * 1e6) : G_MAXINT64,
        .scan_us = began_us + MIN_SCAN_GAP_US,
    };
    memory_watch_begin(&watch.memory, watch.server.pid, limits->heap_bytes, began_us);
    send(watch.server.socket, &(char){FORK_RUN}, 1, MSG_NOSIGNAL);
    do
        await_news(&watch);
    while (!has_ended(&watch) && check_run(&watch));
    end_run(&watch);

    if (watch.result.ending == ENDING_NATURAL &&
        session_output_size(session) > limits->output_bytes) {
        watch.result.ending = ENDING_OVER_LIMIT;
        watch.result.limit = "output";
    }
    // So that the outcome does not depend on when we looked.
    if ((watch.result.ending == ENDING_NATURAL || watch.result.ending == ENDING_TIMED_OUT) &&
        watch.result.peak_memory_bytes > watch.memory.limit_bytes) {
        watch.result.ending = ENDING_OVER_LIMIT;
        watch.result.limit = "memory";
    }
    memory_watch_end(&watch.memory);
    if (watch.result.ending != ENDING_NO_FORK)
        watch.result.status = status_of(&watch);
    return watch.result;
}

struct run_end monitor_debugger(struct session *session, bool has_client) {
    struct watch watch = {
        .session = session, .server = session_first_server(session), .has_client = has_client};
    while (!watch.all_ended) {
        await_news(&watch);
        if (!watch.all_ended && watch.client_ended && watch.client_ended_us == 0)
            ask_server_to_end(&watch);
    }
    return (struct run_end){.ending = session->is_broken ? ENDING_LOST : ENDING_NATURAL,
                            .status = watch.first_status,
                            .client_started = watch.result.client_started};
}
