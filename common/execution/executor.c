#include "common/execution/executor.h"

#include <signal.h>
#include <sys/wait.h>

#include "common/base/output.h"
#include "common/execution/build_files.h"
#include "common/execution/call_judge.h"
#include "common/execution/channel_io.h"
#include "common/execution/claims.h"
#include "common/execution/deaths.h"
#include "common/execution/monitor.h"
#include "common/execution/rebuild_watch.h"
#include "common/execution/serving.h"
#include "common/execution/shortcuts.h"
#include "common/execution/snapshots.h"
#include "common/execution/wrappers.h"
#include "common/format/trace_reader.h"

enum {
    DEFAULT_OUTPUT_BYTES = 256 << 20, // Output is kept in memory. As --max-output's default.
    // More than a test suite's script starts, and few enough to stop a fork bomb early.
    DEFAULT_PROCESSES = 512,
};
enum { IN_PLACE_RUNS_PER_CHECK = 256 }; // For a rebuild, which costs a good part of such a run.

struct executor {
    struct target *target;
    struct target *unwrapped; // What is really started; `program` is its.
    struct program program;
    struct run_limits limits;
    char **resources; // What a run must have to itself, or NULL.
    struct rebuild_watch *rebuilds;
    struct session *session; // NULL at rest.
    struct shortcuts shortcuts;
    struct snapshots snapshots;
    enum run_path last_path;
    const struct snapshot *last_snapshot; // On PATH_BRANCH.
    struct channel_copy results;
    struct deaths deaths;
    struct specification specification;
    struct channel_copy sequential_results;
    GError *sequential_error;
    GBytes *output; // The last run's, once it has been read.
    char *notice;
    bool has_run, wants_own_network;
    bool has_served; // From then on, a server or a client that does not start is a mere result.
};

static uint64_t total_runs, total_branches, total_sequential_runs;

// Two runs of one server would fight over its port.
static char **list_resources(const struct target *target) {
    if (!target->resources && !target->client)
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **name = target->resources; name && *name; name++)
        g_strv_builder_add(names, *name);
    if (target->client)
        g_strv_builder_add(names, target->client);
    return g_strv_builder_end(names);
}

struct executor *executor_new(const struct target *target, const struct run_limits *limits,
                              GError **error) {
    struct program program;
    g_autoptr(target_t) unwrapped = target_unwrap(target);
    if (!result_check_patterns(target, error) || !program_inspect(unwrapped, &program, error))
        return NULL;
    struct executor *executor = g_new0(struct executor, 1);
    executor->unwrapped = g_steal_pointer(&unwrapped);
    executor->target = target_copy(target);
    executor->program = program;
    executor->limits = *limits;
    if (limits->output_bytes == 0)
        executor->limits.output_bytes = DEFAULT_OUTPUT_BYTES;
    if (limits->processes == 0)
        executor->limits.processes = DEFAULT_PROCESSES;
    executor->resources = list_resources(target);
    executor->rebuilds = rebuild_watch_new();
    return executor;
}

void executor_free(struct executor *executor) {
    if (!executor)
        return;
    snapshots_rest(&executor->snapshots);
    g_clear_pointer(&executor->session, session_close);
    target_free(executor->target);
    target_free(executor->unwrapped);
    program_clear(&executor->program);
    g_strfreev(executor->resources);
    rebuild_watch_free(executor->rebuilds);
    shortcuts_clear(&executor->shortcuts);
    channel_copy_clear(&executor->results);
    deaths_clear(&executor->deaths);
    specification_clear(&executor->specification);
    channel_copy_clear(&executor->sequential_results);
    g_clear_pointer(&executor->output, g_bytes_unref);
    g_free(executor->notice);
    g_free(executor);
}

// A client's server has sockets open, and a script is not the program.
void executor_allow_shortcuts(struct executor *executor, unsigned flags) {
    executor->shortcuts.allowed =
        executor->target->client || executor->program.interpreter ? 0 : flags;
    // Snapshots have a session of their own, whose fixtures might be in the way of the other's.
    if (executor->target->set_up && executor->target->set_up->len > 0) {
        shortcut_note_cause(&executor->snapshots.record, "fixtures");
        executor->snapshots.record.is_ruled_out = true;
    }
}

void executor_allow_own_network(struct executor *executor) {
    executor->wants_own_network = executor->target->client != NULL;
}

const char *executor_obstacle(const struct executor *executor, enum run_path path) {
    if (executor->target->client || executor->program.interpreter)
        return executor->target->client ? "a client" : "a wrapper around the instrumented program";
    if (path == PATH_BRANCH)
        return executor->snapshots.record.cause;
    return path == PATH_WARM ? executor->shortcuts.warm.cause : executor->shortcuts.in_place.cause;
}

// That of the last run, or NULL.
static const struct session *last_session(const struct executor *executor) {
    return executor->last_path == PATH_BRANCH ? executor->snapshots.session : executor->session;
}

static GBytes *read_branch_output(const struct executor *executor) {
    const GByteArray *before = executor->last_snapshot->output;
    GByteArray *all = g_bytes_unref_to_array(
        output_read(executor->snapshots.session->output, executor->limits.output_bytes));
    return g_byte_array_free_to_bytes(g_byte_array_prepend(all, before->data, before->len));
}

static GBytes *read_output(const struct executor *executor) {
    const struct session *session = last_session(executor);
    if (!session)
        return g_bytes_new(NULL, 0);
    if (executor->last_path == PATH_BRANCH)
        return read_branch_output(executor);
    if (executor->last_path != PATH_IN_PLACE)
        return output_read(session->output, executor->limits.output_bytes);
    uint32_t size = session->channel->state.output_used;
    return g_bytes_new(session->channel->output, MIN(size, CHANNEL_OUTPUT_SIZE));
}

GBytes *executor_output(struct executor *executor) {
    if (!executor->output)
        executor->output = read_output(executor);
    return g_bytes_ref(executor->output);
}

void executor_rest(struct executor *executor) {
    g_bytes_unref(executor_output(executor));
    snapshots_rest(&executor->snapshots);
    g_clear_pointer(&executor->session, session_close);
}

const struct target *executor_target(const struct executor *executor) { return executor->target; }

const char *executor_notice(const struct executor *executor) { return executor->notice; }

uint64_t executor_total_runs(void) { return total_runs; }

uint64_t executor_total_branches(void) { return total_branches; }

uint64_t executor_total_sequential_runs(void) { return total_sequential_runs; }

void executor_forget_runs(void) { total_runs = total_branches = total_sequential_runs = 0; }

double executor_timeout(const struct executor *executor) { return executor->limits.timeout_s; }

void executor_set_timeout(struct executor *executor, double timeout_s) {
    executor->limits.timeout_s = timeout_s;
}

void executor_interrupt(void) { session_set_interrupted(true); }

static struct run_limits limits_of(const struct executor *executor) {
    struct run_limits limits = executor->limits;
    double own_s = executor->target->timeout_s;
    if (own_s > 0 && (limits.timeout_s <= 0 || own_s < limits.timeout_s))
        limits.timeout_s = own_s;
    return limits;
}

static bool open_session(struct executor *executor, char *const *debugger, GError **error) {
    if (executor->session && executor->session->is_broken)
        g_clear_pointer(&executor->session, session_close);
    if (!executor->session) {
        executor->session =
            session_open(executor->unwrapped, &executor->program, debugger,
                         executor->wants_own_network ? SESSION_OWN_NETWORK : 0, error);
        if (!executor->session)
            return false;
        if (!executor->notice)
            executor->notice = g_strdup(executor->session->notice);
    }
    return true;
}

static void prepare_channel(struct executor *executor, const struct run_request *request,
                            enum run_path path, uint64_t stop_at) {
    executor->last_path = path;
    g_clear_pointer(&executor->output, g_bytes_unref);
    channel_prepare(last_session(executor)->channel, request,
                    &(struct channel_settings){.heap_limit = executor->limits.heap_bytes,
                                               .stop_at = stop_at,
                                               .has_client = executor->target->client != NULL,
                                               .has_fixtures = executor->target->set_up &&
                                                               executor->target->set_up->len > 0});
}

static void set_outcome(struct run *run, const struct run_end *seen,
                        const struct channel_state *state) {
    bool is_stopped = state->stopped;
    run->cpu_ns = seen->cpu_ns;
    run->peak_memory_bytes = seen->peak_memory_bytes;
    run->status = WIFSIGNALED(seen->status) ? WTERMSIG(seen->status) : WEXITSTATUS(seen->status);
    bool is_endless = is_stopped && run->has_timed_out_note; // As the runtime has seen.
    if (seen->ending == ENDING_INTERRUPTED) {
        run->outcome = RUN_INTERRUPTED;
    } else if (seen->ending == ENDING_OVER_LIMIT) {
        run->outcome = RUN_OVER_LIMIT;
        run->limit = seen->limit;
    } else if (!is_endless && (run->refusal || (is_stopped && run->bugs > 0))) {
        run->outcome = RUN_STOPPED;
    } else if (is_endless || seen->ending == ENDING_TIMED_OUT) {
        run->outcome = RUN_TIMED_OUT;
    } else if (state->is_cut && (run->anchor.is_reached || run->bugs)) {
        run->outcome = RUN_CUT;
    } else {
        run->outcome = WIFSIGNALED(seen->status) ? RUN_SIGNALLED : RUN_EXITED;
    }
}

static enum run_result judge(struct executor *executor, const struct run *run) {
    if (run->outcome == RUN_SIGNALLED)
        return RESULT_FAILED;
    if (run->outcome != RUN_EXITED)
        return RESULT_NONE;
    g_autoptr(GBytes) output =
        result_needs_output(executor->target) ? executor_output(executor) : NULL;
    return result_of_exit(executor->target, run->status, output);
}

static void watch_build(struct executor *executor) {
    g_autoptr(GPtrArray) files = build_files_list(executor->target);
    for (guint i = 0; i < files->len; i++)
        rebuild_watch_add(executor->rebuilds, files->pdata[i]);
}

// Behind a wrapper script, only the trace tells which programs are under test.
static void watch_programs(struct executor *executor, const struct run *run) {
    uint32_t left = run->processes;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         left > 0 && trace_next(&reader, &record);) {
        if (record.type == TRACE_PROCESS) {
            rebuild_watch_add(executor->rebuilds, trace_text(&record, 0));
            left--;
        }
    }
}

// Until a server and its client have once worked together, a failure of either is the user's to
// mend.
static bool check_serving(struct executor *executor, const struct run *run, bool has_client_started,
                          GError **error) {
    g_autoptr(GBytes) output = executor_output(executor);
    if (!has_client_started)
        return serving_check_server(executor->target, run, output, limits_of(executor).timeout_s,
                                    error);
    executor->has_served = serving_check_client(run, output, error);
    return executor->has_served;
}

// Returns false if the run was abandoned.
static bool run_in_place(struct executor *executor, const struct run_request *request,
                         const struct run_limits *limits, struct run_end *seen) {
    struct session *session = executor->session;
    if (!session_begin_run_in_place(session, request->input, NULL))
        return false;
    prepare_channel(executor, request, PATH_IN_PLACE, 0);
    *seen = (struct run_end){0};
    return shortcuts_run_in_place(&executor->shortcuts, session, limits, &seen->status) &&
           session->channel->state.output_used <= limits->output_bytes;
}

static bool run_forked(struct executor *executor, const struct run_request *request,
                       enum run_path path, const struct run_limits *limits, struct run_end *seen,
                       GError **error) {
    struct session *session = executor->session;
    prepare_channel(executor, request, path, 0);
    if (!session_start_server(session, &executor->program, limits->timeout_s, error) ||
        !session_begin_run(session, request->input, error))
        return false;
    *seen = monitor_run(session, path == PATH_WARM ? session->warm : session_first_server(session),
                        limits, executor->target->client != NULL);
    if (session->keeper_error)
        return error_set(error, "%s", session->keeper_error);
    if (seen->ending == ENDING_NO_FORK)
        return error_set(error, "cannot fork a run: %s\n  free some memory, or raise `ulimit -u`",
                         g_strerror(seen->status));
    enum file_changes changes = FILES_UNCHANGED;
    if (!session->is_broken && !session_restore_files(session, &changes, error))
        return false;
    if (changes == FILES_FULL || (WIFSIGNALED(seen->status) && WTERMSIG(seen->status) == SIGXFSZ)) {
        seen->ending = ENDING_OVER_LIMIT;
        seen->limit = "files";
    }
    return true;
}

// Takes the ordinary path if `path` abandons the run.
static bool run_on_path(struct executor *executor, const struct run_request *request,
                        enum run_path path, struct run *run, struct run_end *seen, GError **error) {
    struct session *session = executor->session;
    struct run_limits limits = limits_of(executor);
    gint64 began_us = g_get_monotonic_time();
    if (path == PATH_IN_PLACE && !run_in_place(executor, request, &limits, seen))
        path = PATH_ORDINARY;
    if (path != PATH_IN_PLACE && !run_forked(executor, request, path, &limits, seen, error))
        return false;
    if (seen->ending == ENDING_ABANDONED) {
        shortcuts_give_up_warm(&executor->shortcuts, session, seen->cause);
        return run_on_path(executor, request, PATH_ORDINARY, run, seen, error);
    }
    uint64_t wall_ns = (uint64_t)(g_get_monotonic_time() - began_us) * 1000;

    channel_collect(session->channel, NULL, &executor->results, run);
    session_name_originals(session, executor->results.trace, run->trace_size);
    run->path = path;
    run->wall_ns = wall_ns;
    set_outcome(run, seen, &session->channel->state);
    if (path == PATH_IN_PLACE)
        run->cpu_ns = wall_ns;
    else
        shortcuts_note_run(&executor->shortcuts, session, run);
    return true;
}

// Returns false if there is no snapshot to branch from, or the branch failed for our own reasons.
static bool run_branch(struct executor *executor, const struct run_request *request,
                       struct run *run, struct run_end *seen) {
    struct snapshots *snapshots = &executor->snapshots;
    struct snapshot_source source = {executor->unwrapped, &executor->program, limits_of(executor)};
    uint64_t snapshot_work = 0;
    gint64 asked_us = g_get_monotonic_time();
    executor->last_path = PATH_ORDINARY;
    const struct snapshot *snapshot = snapshots_find(snapshots, &source, request, &snapshot_work);
    if (!snapshot)
        return false;
    struct session *session = snapshots->session;
    gint64 began_us = g_get_monotonic_time();
    executor->last_snapshot = snapshot;
    prepare_channel(executor, request, PATH_BRANCH, 0);
    *seen = monitor_run(session, snapshot->server, &source.limits, false);
    if (session->channel->state.is_stale || seen->ending >= ENDING_LOST) {
        executor->last_path = PATH_ORDINARY;
        snapshots_drop(snapshots, seen->ending == ENDING_ABANDONED
                                      ? seen->cause
                                      : "a file or a connection that could not be made again");
        return false;
    }
    channel_collect(session->channel, snapshot_trace_for(snapshot, session->channel),
                    &executor->results, run);
    session_name_originals(session, executor->results.trace, run->trace_size);
    run->path = PATH_BRANCH;
    run->wall_ns = (uint64_t)(g_get_monotonic_time() - began_us) * 1000;
    run->snapshot_work = snapshot_work;
    run->snapshot_ns = (uint64_t)(began_us - asked_us) * 1000;
    run->has_entered_code = true;
    set_outcome(run, seen, &session->channel->state);
    total_branches++;
    return true;
}

// As a whole run if need be.
static bool attempt_branch(struct executor *executor, const struct run_request *request,
                           struct run *run, struct run_end *seen, GError **error) {
    bool is_made =
        (executor->shortcuts.allowed & SHORTCUT_BRANCH) && run_branch(executor, request, run, seen);
    if (is_made && !snapshots_want_audit(&executor->snapshots, run))
        return true;
    if (!is_made && session_is_interrupted())
        return error_set(error, "interrupted");
    struct run branch = is_made ? *run : (struct run){0};
    if (!run_on_path(executor, request, PATH_ORDINARY, run, seen, error))
        return false;
    if (is_made)
        snapshots_audit(&executor->snapshots, &branch, run);
    run->is_declined = !is_made;
    run->is_repeat = is_made;
    total_runs += run->is_repeat;
    return true;
}

static bool attempt_run(struct executor *executor, const struct run_request *request,
                        struct run *run, struct run_end *seen, GError **error) {
    struct run_limits limits = limits_of(executor);
    if (!open_session(executor, NULL, error))
        return false;
    struct session *session = executor->session;
    if (!session->target) // A new server looks at the channel.
        prepare_channel(executor, request, PATH_ORDINARY, 0);
    if (!session_start_server(session, &executor->program, limits.timeout_s, error))
        return false;
    if (snapshots_suit(request->plan))
        return attempt_branch(executor, request, run, seen, error);
    enum run_path path = shortcuts_choose(&executor->shortcuts, session, request, &limits);
    if (!run_on_path(executor, request, path, run, seen, error))
        return false;
    if (!session->is_broken && shortcuts_want_audit(&executor->shortcuts, run)) {
        struct run taken = *run;
        if (!run_on_path(executor, request, PATH_ORDINARY, run, seen, error))
            return false;
        shortcuts_audit(&executor->shortcuts, session, &taken, run);
    }
    run->is_repeat = run->path != path;
    total_runs += run->is_repeat;
    return true;
}

static bool run_once(struct executor *executor, const struct run_request *request, struct run *run,
                     GError **error) {
    if (executor->wants_own_network && !open_session(executor, NULL, error))
        return false;
    bool has_own_network = executor->session && executor->session->has_own_network;
    char **resources = has_own_network ? executor->target->resources : executor->resources;
    g_autoptr(GArray) claims =
        resources ? resources_claim(resources, session_is_interrupted) : NULL;
    if (resources && !claims)
        return error_set(error, "interrupted");

    // The fork server or the keeper may have been killed since the last run.
    struct run_end seen = {0};
    bool was_running = executor->session != NULL;
    g_autoptr(GError) cause = NULL;
    bool is_made = attempt_run(executor, request, run, &seen, &cause);
    bool is_lost = is_made ? seen.ending == ENDING_LOST
                           : was_running && executor->session && executor->session->is_broken;
    if (is_lost && !session_is_interrupted()) {
        g_clear_error(&cause);
        is_made = attempt_run(executor, request, run, &seen, &cause);
    }
    if (!is_made)
        return error_set(error, "%s", cause->message);

    total_runs++;
    if (seen.ending != ENDING_LOST)
        run->result = judge(executor, run);
    deaths_judge(&executor->deaths, request, last_session(executor)->channel->state.has_read_status,
                 run, executor->results.trace);
    if (run->path < PATH_IN_PLACE)
        watch_programs(executor, run);
    // The server or its client may need something of the machine's network.
    if (has_own_network && !executor->has_served && run->outcome != RUN_INTERRUPTED &&
        run->outcome != RUN_STOPPED && (!seen.client_started || run->result != RESULT_PASSED)) {
        executor->wants_own_network = false;
        executor_rest(executor);
        g_clear_pointer(&claims, g_array_unref);
        return run_once(executor, request, run, error);
    }
    return !executor->target->client || executor->has_served ||
           check_serving(executor, run, seen.client_started, error);
}

static void swap_results(struct executor *executor) {
    struct channel_copy results = executor->results;
    executor->results = executor->sequential_results;
    executor->sequential_results = results;
}

// Leaves the results and the output of the run that is judged.
static bool run_sequentially(void *context, const struct run_request *request, struct run *run) {
    struct executor *executor = context;
    if (executor->sequential_error || session_is_interrupted())
        return false;
    GBytes *output = executor_output(executor);
    swap_results(executor);
    bool is_made = run_once(executor, request, run, &executor->sequential_error);
    swap_results(executor);
    g_clear_pointer(&executor->output, g_bytes_unref);
    executor->output = output;
    total_sequential_runs += is_made;
    return is_made && run->outcome != RUN_INTERRUPTED;
}

static bool judge_calls(struct executor *executor, const struct run_request *request,
                        struct run *run, GError **error) {
    executor->specification.run = run_sequentially;
    executor->specification.context = executor;
    call_judge(&executor->specification, request, run, &executor->results);
    if (session_is_interrupted()) // The verdict may be that of a judge who was cut short.
        run->outcome = RUN_INTERRUPTED;
    if (!executor->sequential_error)
        return true;
    g_propagate_error(error, g_steal_pointer(&executor->sequential_error));
    return false;
}

bool executor_run(struct executor *executor, const struct run_request *request, struct run *run,
                  GError **error) {
    static const uint8_t empty_bitmap[BITMAP_SIZE];
    session_set_interrupted(false);
    if (!executor->has_run)
        watch_build(executor);
    executor->has_run = true;
    g_autoptr(GError) cause = NULL;
    bool is_made = run_once(executor, request, run, &cause) &&
                   (!run->history || judge_calls(executor, request, run, &cause));
    // Checked afterwards, so that no result comes from a program that was half written.
    bool is_due =
        !is_made || run->path != PATH_IN_PLACE || total_runs % IN_PLACE_RUNS_PER_CHECK == 0;
    if (is_due && !rebuild_watch_check(executor->rebuilds, error))
        return false;
    if (is_made)
        return true;
    if (!session_is_interrupted())
        return error_set(error, "%s", cause->message);
    *run = (struct run){.outcome = RUN_INTERRUPTED, .trace = empty_bitmap, .bitmap = empty_bitmap};
    return true;
}

static bool run_debugger(struct executor *executor, const struct run_request *request,
                         uint64_t stop_at, char *const *debugger, struct run *run, GError **error) {
    struct keeper_message started;
    if (!open_session(executor, debugger, error) ||
        !session_begin_run(executor->session, request->input, error))
        return false;
    prepare_channel(executor, request, PATH_ORDINARY, stop_at);
    struct session *session = executor->session;
    session->channel->plan.flags |= PLAN_DEBUGGED;
    if (!session_ask(session, KEEPER_START_TARGET, false, &started, error))
        return false;
    session->target = started.value;

    // As in system(): the terminal's signals are the debugger's to handle.
    struct sigaction ignore = {.sa_handler = SIG_IGN}, on_interrupt, on_quit;
    sigaction(SIGINT, &ignore, &on_interrupt);
    sigaction(SIGQUIT, &ignore, &on_quit);
    struct run_end seen = monitor_debugger(session, executor->target->client != NULL);
    sigaction(SIGINT, &on_interrupt, NULL);
    sigaction(SIGQUIT, &on_quit, NULL);

    total_runs++;
    channel_collect(session->channel, NULL, &executor->results, run);
    set_outcome(run, &seen, &session->channel->state);
    return true;
}

bool executor_debug(struct executor *executor, const struct run_request *request, uint64_t stop_at,
                    char *const *debugger, struct run *run, GError **error) {
    g_autofree char *path = g_find_program_in_path(debugger[0]);
    if (!path)
        return error_set(error, "cannot find the debugger %s\n  install it, or add it to PATH",
                         debugger[0]);
    g_auto(GStrv) command = g_strdupv((char **)debugger);
    g_free(command[0]);
    command[0] = g_canonicalize_filename(path, NULL);

    executor_rest(executor);
    session_set_interrupted(false);
    bool is_made = run_debugger(executor, request, stop_at, command, run, error);
    executor_rest(executor);
    return is_made;
}
