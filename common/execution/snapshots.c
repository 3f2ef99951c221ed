#include "common/execution/snapshots.h"

#include "common/base/output.h"
#include "common/execution/channel_io.h"
#include "common/execution/memory_watch.h"
#include "common/execution/servers.h"
#include "common/format/hash.h"
#include "common/format/trace_reader.h"

enum {
    MOST_KEPT = KEEPER_SAVED_STATES - 2, // State 0 is no snapshot's, and one more is being made.
    FREE_MISSES = 4, // Each wastes a part of a trunk; past these, a success must pay for each.
    // An audit costs a trunk, which is worth many branches.
    FIRST_AUDIT = 256,
    AUDIT_GROWTH = 4,
    FREE_FAILED_AUDITS = 2, // Each is repeated soon, from another state.
};

static void snapshot_free(void *pointer) {
    struct snapshot *snapshot = pointer;
    server_close(&snapshot->server);
    g_byte_array_unref(snapshot->brief_trace);
    g_byte_array_unref(snapshot->full_trace);
    g_byte_array_unref(snapshot->output);
    g_free(snapshot);
}

void snapshots_rest(struct snapshots *snapshots) {
    g_clear_pointer(&snapshots->kept, g_ptr_array_unref);
    g_clear_pointer(&snapshots->session, session_close);
}

static void note_miss(struct snapshots *snapshots, const char *cause) {
    struct shortcut *record = &snapshots->record;
    if (session_is_interrupted())
        return;
    shortcut_note_cause(record, cause);
    record->is_ruled_out |= ++record->misses > FREE_MISSES + record->hits;
}

void snapshots_drop(struct snapshots *snapshots, const char *cause) {
    note_miss(snapshots, cause);
    snapshots_rest(snapshots);
}

bool snapshots_suit(const struct plan *plan) {
    uint32_t watching_trunk =
        PLAN_TRACK_CALLS | PLAN_DESCRIBE | PLAN_LIST_FAULTS | PLAN_LIST_SHARED;
    return plan_is_branch(plan) && !(plan->flags & watching_trunk) && !plan->fault_count &&
           (plan->policy != POLICY_REPLAY || plan->anchor.is_replay_late);
}

static uint64_t trunk_of(const struct run_request *request) {
    const struct plan *plan = request->plan;
    size_t size = 0;
    const void *input = request->input ? g_bytes_get_data(request->input, &size) : NULL;
    size_t promoted = MIN(plan->anchor.trunk_promoted, plan->promoted_count);
    uint64_t facts[] = {plan->anchor.trunk_seed,
                        plan_trunk_flags(plan->flags),
                        plan->cpus,
                        plan->hurry_after,
                        plan->max_stall_ns,
                        hash_bytes(size ? input : "", size),
                        hash_bytes(plan->promoted, promoted * sizeof *plan->promoted)};
    return hash_bytes(facts, sizeof facts);
}

// The last on the trunk that is not past `step`, or NULL.
static struct snapshot *nearest(const struct snapshots *snapshots, uint64_t trunk, uint64_t step) {
    struct snapshot *best = NULL;
    for (guint i = 0; i < snapshots->kept->len; i++) {
        struct snapshot *each = snapshots->kept->pdata[i];
        if (each->trunk == trunk && each->step <= step && (!best || each->step > best->step))
            best = each;
    }
    return best;
}

static bool open_session(struct snapshots *snapshots, const struct snapshot_source *source,
                         const struct run_request *request) {
    if (snapshots->session &&
        (snapshots->session->is_broken || snapshots->session->target != snapshots->first_server))
        snapshots_rest(snapshots);
    if (snapshots->session)
        return true;
    snapshots->kept = g_ptr_array_new_with_free_func(snapshot_free);
    struct session *session = snapshots->session =
        session_open(source->target, source->program, NULL, SESSION_JOURNAL, NULL);
    if (session) // A new server looks at the channel.
        channel_prepare(session->channel, request, &(struct channel_settings){0});
    if (!session ||
        !session_start_server(session, source->program, source->limits.timeout_s, NULL)) {
        snapshots_drop(snapshots, "a second start that fails");
        return false;
    }
    snapshots->first_server = session->target;
    return true;
}

static bool ask_for_files(struct snapshots *snapshots, enum keeper_message_type request,
                          unsigned state) {
    struct keeper_message answer = {.text = "files that could not be put back"};
    if (session_ask(snapshots->session, request, (int)state, &answer, NULL) && !answer.text[0])
        return true;
    snapshots_drop(snapshots, answer.text);
    return false;
}

// `snapshot` is NULL for the start of the program.
static bool go_back_to(struct snapshots *snapshots, const struct snapshot *snapshot,
                       GBytes *input) {
    return ask_for_files(snapshots, KEEPER_LOAD_FILES, snapshot ? snapshot->files : 0) &&
           session_begin_run(snapshots->session, input, NULL);
}

static unsigned free_state(const struct snapshots *snapshots) {
    gulong taken = 1;
    for (guint i = 0; i < snapshots->kept->len; i++)
        taken |= 1UL << ((const struct snapshot *)snapshots->kept->pdata[i])->files;
    return (unsigned)g_bit_nth_lsf(~taken, -1);
}

static GByteArray *copy_bytes(const GByteArray *bytes) {
    GByteArray *copy = g_byte_array_new();
    return bytes ? g_byte_array_append(copy, bytes->data, bytes->len) : copy;
}

static void append_record(GByteArray *trace, const struct trace_record *record) {
    const uint8_t *start = (const uint8_t *)record->body - sizeof(struct trace_header);
    g_byte_array_append(trace, start, (guint)(record->tail + record->tail_size - start));
}

static void take_trace(struct snapshot *snapshot, const struct channel *channel) {
    struct trace_record record;
    for (struct trace_reader reader = trace_read(channel->trace, channel_trace_size(channel));
         trace_next(&reader, &record);) {
        bool is_name = record.type == TRACE_PROCESS || record.type == TRACE_THREAD;
        if (is_name)
            append_record(snapshot->brief_trace, &record);
        if (is_name || record.type == TRACE_DECISION || record.type == TRACE_CHOICE ||
            record.type == TRACE_SUPPRESSION || record.type == TRACE_LOOSE ||
            (record.type >= TRACE_OPERATION && record.type <= TRACE_RETURN))
            append_record(snapshot->full_trace, &record);
    }
}

const GByteArray *snapshot_trace_for(const struct snapshot *snapshot,
                                     const struct channel *channel) {
    bool may_be_witness = !channel->state.is_cut || channel->plan.policy == POLICY_REPLAY;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(channel->trace, channel_trace_size(channel));
         !may_be_witness && trace_next(&reader, &record);)
        may_be_witness = record.type == TRACE_BUG || record.type == TRACE_LOCK_ORDER;
    return may_be_witness ? snapshot->full_trace : snapshot->brief_trace;
}

// `parent` may be NULL.
static struct snapshot *make(struct snapshots *snapshots, const struct snapshot *parent,
                             const struct run_limits *limits, const struct run_request *request) {
    struct session *session = snapshots->session;
    if (!go_back_to(snapshots, parent, request->input))
        return NULL;
    channel_prepare(session->channel, request,
                    &(struct channel_settings){.heap_limit = limits->heap_bytes});
    struct server server;
    struct fork_message message;
    if (!server_start(session, parent ? parent->server.socket : session->fork_socket, FORK_SNAPSHOT,
                      limits->timeout_s, &server, &message)) {
        note_miss(snapshots, message.cause);
        return NULL;
    }
    struct snapshot *made = g_new(struct snapshot, 1);
    *made = (struct snapshot){.server = server,
                              .trunk = trunk_of(request),
                              .step = request->plan->anchor.step,
                              .work = session->channel->state.work,
                              .files = free_state(snapshots),
                              .brief_trace = copy_bytes(parent ? parent->brief_trace : NULL),
                              .full_trace = copy_bytes(parent ? parent->full_trace : NULL),
                              .output = copy_bytes(parent ? parent->output : NULL)};
    take_trace(made, session->channel);
    g_autoptr(GBytes) output = output_read(session->output, limits->output_bytes);
    g_byte_array_append(made->output, g_bytes_get_data(output, NULL),
                        (guint)g_bytes_get_size(output));
    made->resident_bytes =
        memory_resident_bytes(server.pid) + made->full_trace->len + made->output->len;
    g_ptr_array_add(snapshots->kept, made);
    return ask_for_files(snapshots, KEEPER_SAVE_FILES, made->files) ? made : NULL;
}

// What it would take to make it again. One on another trunk is seldom wanted again.
static uint64_t worth_of(const struct snapshots *snapshots, const struct snapshot *snapshot,
                         uint64_t trunk_in_use) {
    if (snapshot->trunk != trunk_in_use)
        return 0;
    const struct snapshot *before =
        snapshot->step ? nearest(snapshots, snapshot->trunk, snapshot->step - 1) : NULL;
    return 1 + snapshot->work - (before ? MIN(before->work, snapshot->work) : 0);
}

// Snapshots share most of their pages at first, but the bound counts each in full.
static void make_room(struct snapshots *snapshots, const struct snapshot *newest,
                      uint64_t limit_bytes) {
    GPtrArray *kept = snapshots->kept;
    while (kept->len > 1) {
        uint64_t bytes = newest->resident_bytes, least_worth = UINT64_MAX;
        guint least = 0;
        for (guint i = 0; i + 1 < kept->len; i++) {
            const struct snapshot *each = kept->pdata[i];
            uint64_t worth = worth_of(snapshots, each, newest->trunk);
            bytes += each->resident_bytes;
            least = worth < least_worth ? i : least;
            least_worth = MIN(least_worth, worth);
        }
        if (kept->len <= MOST_KEPT && (!limit_bytes || bytes <= limit_bytes))
            break;
        g_ptr_array_remove_index(kept, least);
    }
    snapshots->session->snapshots = kept->len;
}

const struct snapshot *snapshots_find(struct snapshots *snapshots,
                                      const struct snapshot_source *source,
                                      const struct run_request *request, uint64_t *work) {
    if (snapshots->record.is_ruled_out || !open_session(snapshots, source, request))
        return NULL;
    uint64_t step = request->plan->anchor.step;
    const struct snapshot *found = nearest(snapshots, trunk_of(request), step);
    if (!found || found->step != step) {
        uint64_t work_before = found ? found->work : 0;
        found = make(snapshots, found, &source->limits, request);
        if (!found)
            return NULL;
        snapshots->record.hits++;
        *work += found->work - MIN(found->work, work_before);
        make_room(snapshots, found, source->limits.heap_bytes);
    }
    return go_back_to(snapshots, found, request->input) ? found : NULL;
}

// Where real time or the outside has a hand, two whole runs differ too.
bool snapshots_want_audit(struct snapshots *snapshots, const struct run *branch) {
    if (snapshots->session->channel->state.has_silence || branch->is_loose ||
        branch->outside_waits || !run_has_finished_or_was_cut(branch))
        return false;
    return ++snapshots->branches >= MAX(snapshots->next_audit, FIRST_AUDIT);
}

void snapshots_audit(struct snapshots *snapshots, const struct run *branch,
                     const struct run *whole) {
    if (whole->outcome == RUN_INTERRUPTED)
        return;
    bool is_same = runs_agree(branch, whole);
    snapshots->next_audit =
        is_same ? snapshots->branches * AUDIT_GROWTH : snapshots->branches + FIRST_AUDIT;
    snapshots->audits_passed += is_same;
    if (is_same || ++snapshots->audits_failed <= FREE_FAILED_AUDITS + snapshots->audits_passed)
        return;
    shortcut_note_cause(&snapshots->record, "branches that differ from whole runs");
    snapshots->record.is_ruled_out = true;
    snapshots_rest(snapshots);
}
