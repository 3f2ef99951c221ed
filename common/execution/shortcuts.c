#include "common/execution/shortcuts.h"

#include <unistd.h>

#include "common/execution/channel_io.h"
#include "common/execution/servers.h"
#include "common/format/plan_codec.h"

enum {
    // A server costs a few runs to start. Abandoned runs count, so the fast path waits for longer.
    RUNS_BEFORE_SERVER = 8,
    RUNS_BEFORE_IN_PLACE = 64,
    HANDOVERS_PER_RUN = 256, // The fast path saves as much on these as on a fork and its threads.
    // An audit costs many fast runs, so they begin late and double their distance.
    FIRST_AUDIT = 64,
    FIRST_AUDIT_OF_BAD_ENDING = 2, // The checker replays the first.
    // A miss wastes part of a run. A few may be chance; past them, hits must pay for each.
    FREE_MISSES = 3,
    MISSES_PER_HANG = 16,   // That miss costs the whole wait, and all the servers.
    HITS_PER_WARM_MISS = 8, // Such a miss cannot take the fast path either.
    // The fast path has no watchdog. A run is stuck once it has used this much more than any other.
    STUCK_FACTOR = 4,
    STUCK_MARGIN_NS = 250000000,
};

void shortcuts_clear(struct shortcuts *shortcuts) {
    g_clear_pointer(&shortcuts->set_up_input, g_bytes_unref);
}

void shortcut_note_cause(struct shortcut *shortcut, const char *cause) {
    for (size_t i = 0; i + 1 < FORK_CAUSE_SIZE; i++) {
        shortcut->cause[i] = g_ascii_isprint(*cause) ? *cause : '\0';
        cause += shortcut->cause[i] != '\0';
    }
}

static void rule_out(struct shortcut *shortcut, struct server *server, const char *cause) {
    shortcut_note_cause(shortcut, cause);
    shortcut->is_ruled_out = true;
    server_close(server);
}

void shortcuts_give_up_warm(struct shortcuts *shortcuts, struct session *session,
                            const char *cause) {
    rule_out(&shortcuts->warm, &session->warm, cause);
    if (shortcuts->in_place_is_warm)
        server_close(&session->in_place);
}

static bool start_server(struct session *session, int parent, enum fork_request request,
                         double timeout_s, struct shortcut *shortcut, struct server *server) {
    struct fork_message message;
    if (server_start(session, parent, request, timeout_s, server, &message))
        return true;
    rule_out(shortcut, server, message.cause);
    return false;
}

static void start_warm(struct shortcuts *shortcuts, struct session *session,
                       const struct run_request *request, const struct run_limits *limits) {
    struct plan plan;
    plan_init(&plan, 0);
    plan.flags = PLAN_PROMOTE_ALL;
    plan.cpus = shortcuts->set_up_cpus = request->plan->cpus;
    channel_prepare(session->channel, &(struct run_request){.plan = &plan},
                    &(struct channel_settings){.heap_limit = limits->heap_bytes});
    if (!session_begin_run(session, request->input, NULL))
        return;
    bool has_started = start_server(session, session->fork_socket, FORK_WARM, limits->timeout_s,
                                    &shortcuts->warm, &session->warm);
    shortcuts_clear(shortcuts);
    shortcuts->set_up_input = request->input ? g_bytes_ref(request->input) : NULL;
    shortcuts->set_up_ignores_input = request->input && g_bytes_get_size(request->input) > 0 &&
                                      !session->input_is_file &&
                                      lseek(session->input_reader, 0, SEEK_CUR) == 0;
    if (!has_started && session->target) // The set-up may have started processes.
        session_end_target(session);
    enum file_changes changes = FILES_UNCHANGED;
    if (!session->is_broken && session_restore_files(session, &changes, NULL) &&
        changes != FILES_UNCHANGED && has_started)
        shortcuts_give_up_warm(shortcuts, session, "a set-up that writes files");
}

// What keeps a run from sharing the warm server's set-up, or NULL.
static const char *find_difference(const struct shortcuts *shortcuts,
                                   const struct run_request *request) {
    const struct plan *plan = request->plan;
    if (plan->fault_count || (plan->flags & PLAN_LIST_FAULTS))
        return "faults, which may strike its set-up";
    if (plan->cpus != shortcuts->set_up_cpus)
        return "several CPU counts";
    if (!shortcuts->set_up_ignores_input &&
        !inputs_are_equal(request->input, shortcuts->set_up_input))
        return "a set-up that may read the input";
    return NULL;
}

static bool may_start(const struct shortcuts *shortcuts, const struct session *session,
                      const struct shortcut *shortcut, enum shortcut_flag flag) {
    if (!(shortcuts->allowed & flag) || shortcut->is_ruled_out || !session->target)
        return false;
    return (shortcuts->allowed & SHORTCUT_AT_ONCE) ||
           (shortcuts->has_seen_threads && session->server_runs >= RUNS_BEFORE_SERVER &&
            (flag != SHORTCUT_IN_PLACE || shortcuts->runs >= RUNS_BEFORE_IN_PLACE));
}

enum run_path shortcuts_choose(struct shortcuts *shortcuts, struct session *session,
                               const struct run_request *request, const struct run_limits *limits) {
    // A replay is what proves a finding, and the others are rare, and watch or change the set-up
    // too.
    if (request->plan->policy == POLICY_REPLAY ||
        (request->plan->flags & (PLAN_DESCRIBE | PLAN_TRACK_CALLS)) ||
        plan_era(request->plan->flags) || plan_is_branch(request->plan))
        return PATH_ORDINARY;
    // Only an input that a harness leaves unread shows that its set-up needs none.
    if (shortcuts->has_seen_scenario && !session->warm.pid &&
        !(request->input && g_bytes_get_size(request->input)))
        return PATH_ORDINARY;
    if (!session->warm.pid && may_start(shortcuts, session, &shortcuts->warm, SHORTCUT_WARM))
        start_warm(shortcuts, session, request, limits);
    const char *difference = session->warm.pid ? find_difference(shortcuts, request) : NULL;
    if (session->warm.pid && !difference)
        shortcuts->warm.hits++;
    if (difference &&
        ++shortcuts->warm.misses > FREE_MISSES + shortcuts->warm.hits / HITS_PER_WARM_MISS)
        shortcuts_give_up_warm(shortcuts, session, difference);

    if (!session->in_place.pid &&
        may_start(shortcuts, session, &shortcuts->in_place, SHORTCUT_IN_PLACE)) {
        shortcuts->in_place_is_warm = session->warm.pid != 0;
        start_server(session, session->warm.pid ? session->warm.socket : session->fork_socket,
                     FORK_IN_PLACE, limits->timeout_s, &shortcuts->in_place, &session->in_place);
    }
    if (session->in_place.pid && !(shortcuts->in_place_is_warm && difference))
        return PATH_IN_PLACE;
    return session->warm.pid && !difference ? PATH_WARM : PATH_ORDINARY;
}

bool shortcuts_run_in_place(struct shortcuts *shortcuts, struct session *session,
                            const struct run_limits *limits, int *status) {
    struct shortcut *shortcut = &shortcuts->in_place;
    struct fork_message message;
    uint64_t most_cpu_ns = shortcuts->longest_cpu_ns * STUCK_FACTOR + STUCK_MARGIN_NS;
    if (server_ask_in_place(session, limits->timeout_s, most_cpu_ns, &message)) {
        shortcut->hits++;
        *status = message.status;
        return true;
    }
    if (session_is_interrupted())
        return false;
    shortcut_note_cause(shortcut, message.cause);
    shortcut->misses += session->in_place.pid ? 1 : MISSES_PER_HANG;
    if (shortcut->misses > FREE_MISSES + shortcut->hits)
        rule_out(shortcut, &session->in_place, message.cause);
    return false;
}

void shortcuts_note_run(struct shortcuts *shortcuts, struct session *session,
                        const struct run *run) {
    session->server_runs++;
    shortcuts->runs += 1 + run->handovers / HANDOVERS_PER_RUN;
    shortcuts->has_seen_scenario |= run->history != NULL;
    shortcuts->has_seen_threads |= run->threads > 1;
    if (!run->is_loose && run->outcome != RUN_TIMED_OUT)
        shortcuts->longest_cpu_ns = MAX(shortcuts->longest_cpu_ns, run->cpu_ns);
}

static bool is_due(uint64_t count, uint64_t first) {
    return count >= first && !(count & (count - 1));
}

bool shortcuts_want_audit(struct shortcuts *shortcuts, const struct run *run) {
    if (run->path == PATH_ORDINARY || run->outcome == RUN_INTERRUPTED)
        return false;
    bool has_ended_badly = run->outcome != RUN_EXITED || run->status != 0;
    bool is_routine = is_due(++shortcuts->taken, FIRST_AUDIT);
    return (has_ended_badly && is_due(++shortcuts->bad_endings, FIRST_AUDIT_OF_BAD_ENDING)) ||
           is_routine;
}

void shortcuts_audit(struct shortcuts *shortcuts, struct session *session, const struct run *taken,
                     const struct run *ordinary) {
    if (ordinary->outcome == RUN_INTERRUPTED || runs_agree(taken, ordinary))
        return;
    const char *cause = "runs that differ from those on the ordinary path";
    if (taken->path == PATH_WARM || shortcuts->in_place_is_warm)
        shortcuts_give_up_warm(shortcuts, session, cause);
    else
        rule_out(&shortcuts->in_place, &session->in_place, cause);
    shortcuts->taken = shortcuts->bad_endings = 0;
}
