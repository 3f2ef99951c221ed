// common/execution/executor.h: runs a target once under a plan, as often as asked.
//
// Every run starts from the same files and environment, is bounded in time, memory, output and
// processes, and leaves nothing running. The executor never prints.
#pragma once

#include "common/base/error.h"
#include "common/format/call_history.h"
#include "common/format/channel.h"
#include "common/format/run_result.h"
#include "common/format/target.h"
#include "common/format/trace.h"

// A zero means no limit on time or heap, and a generous one on output and processes.
struct run_limits {
    double timeout_s;    // Real time for one run.
    uint64_t heap_bytes; // Resident memory of each process.
    uint64_t output_bytes;
    uint32_t processes; // Alive at once.
};

struct run_request {
    const struct plan *plan;
    GBytes *input;          // On stdin or as the "@@" file; NULL for an empty one.
    GArray *decisions;      // Of struct decision, for POLICY_REPLAY; may be NULL.
    GArray *choices;        // Of struct choice; likewise.
    GArray *repairs;        // Of struct repair; may be NULL.
    uint64_t sought_bug;    // The id of the bug that a replay is to show, or 0.
    uint64_t cut_at;        // The id of a race after which the run is cut, or 0.
    bool lists_comparisons; // With PLAN_CHECK: add TRACE_COMPARISON records.
};

enum run_outcome {
    RUN_EXITED,    // `status` is the exit status (the client's, if it failed).
    RUN_SIGNALLED, // `status` is the signal, which no instrumented process reported as a bug.
    RUN_STOPPED,   // The trace ends in a bug or a refusal.
    RUN_TIMED_OUT,
    RUN_OVER_LIMIT,  // `limit` is "output", "memory", "processes" or "files".
    RUN_CUT,         // At the end of its plan's window, or of a scenario whose calls rightly block.
    RUN_INTERRUPTED, // By executor_interrupt().
};

// How a run was made. A plan takes the same schedule on each path.
enum run_path {
    PATH_ORDINARY, // Forked before the program's own code begins.
    PATH_WARM,     // Forked where the program makes its first thread.
    PATH_IN_PLACE, // The fast path: with no fork, and with threads that switch in user space.
    PATH_BRANCH, // Forked at its plan's anchor. Its trace lacks what only steers the search before.
    PATH_COUNT,
};

// Its pointers are valid until the executor's next run.
struct run {
    enum run_outcome outcome;
    enum run_result result; // By the target's own rules; RESULT_NONE if the run was cut short.
    enum run_path path;
    bool is_repeat;   // Of a run that a shortcut abandoned, or that is checked against this one.
    bool is_declined; // It could have been a branch, but for something that the program has.
    int status;
    const char *limit;
    uint64_t wall_ns, cpu_ns, peak_memory_bytes;
    const uint8_t *trace; // A private copy.
    size_t trace_size;
    const uint8_t *bitmap; // BITMAP_SIZE bytes.
    // BITMAP_EDGES_SIZE bytes, or NULL with no input: how often each edge was taken, up to 255.
    // Only a PLAN_CHECK run counts past 1.
    const uint8_t *edge_counts;
    const struct call_history *history; // NULL unless the program is a <conzz.h> harness.

    // Gathered from the trace.
    uint32_t processes, threads; // Instrumented ones; `threads` is the most that shared a turn.
    uint32_t bugs;
    uint64_t steps, accesses, schedule_hash, stall_ns, effort, handovers;
    struct run_anchor {
        bool is_reached;
        uint32_t decisions; // These are the run's counts up to there.
        uint64_t steps, accesses, work;
    } anchor;
    uint64_t snapshot_work,
        snapshot_ns; // Of taking a trunk to the anchor, if the run needed a new snapshot.
    uint32_t decisions_used, outside_waits;
    uint32_t heap_bytes; // Left allocated by its processes, modulo 2^32.
    bool is_loose;
    bool has_lock_order_note, has_timed_out_note;
    bool has_entered_code; // Of an instrumented function. Linking alone makes a process count.
    const char *refusal;   // Or NULL.
};

// The program itself, or a bug in it, ended the run.
static inline bool run_has_finished(const struct run *run) {
    return run->outcome == RUN_EXITED || run->outcome == RUN_SIGNALLED ||
           (run->outcome == RUN_STOPPED && !run->refusal);
}

// No limit and no interrupt ended it.
static inline bool run_has_finished_or_was_cut(const struct run *run) {
    return run_has_finished(run) || run->outcome == RUN_CUT;
}

// What an audit asks of two runs of one plan.
static inline bool runs_agree(const struct run *one, const struct run *other) {
    return one->outcome == other->outcome && one->status == other->status &&
           one->schedule_hash == other->schedule_hash;
}

// The work (common/format/trace.h) from its anchor on, or all if it had none.
static inline uint64_t run_work_since_anchor(const struct run *run) {
    return MAX(trace_work(run->effort, run->accesses), run->anchor.work) - run->anchor.work;
}

// The work that it took to make the run.
static inline uint64_t run_work(const struct run *run) {
    return run_work_since_anchor(run) + run->snapshot_work +
           (run->path == PATH_BRANCH ? 0 : run->anchor.work);
}

// It finished, and did not pass.
static inline bool run_ends_badly(const struct run *run) {
    return run_has_finished(run) && run->result != RESULT_PASSED;
}

// The deadlock, livelock or hang that ended it, or NULL.
const struct trace_bug *run_standstill(const struct run *run);

struct executor;

// Fails, with advice, when the program is missing, not executable or statically linked.
// Copies its arguments. Starts nothing until the first run.
struct executor *executor_new(const struct target *target, const struct run_limits *limits,
                              GError **error);
void executor_free(struct executor *executor);

#define BRANCHES_VARIABLE "CONZZ_BRANCHES"

enum shortcut_flag {
    SHORTCUT_WARM = 1,
    SHORTCUT_IN_PLACE = 2,
    SHORTCUT_AT_ONCE = 4, // From the first run, whether or not that will pay.
    SHORTCUT_BRANCH = 8,
};

// Lets runs leave the ordinary path where that is safe. A replay from the start never does.
void executor_allow_shortcuts(struct executor *executor, unsigned flags);

// Lets a server and its client have a loopback of their own, and so run beside those of other
// executors. That ends if their first run there does not pass.
void executor_allow_own_network(struct executor *executor);

// What last kept a run off `path`, as something that the program has or does; or "".
const char *executor_obstacle(const struct executor *executor, enum run_path path);

// Fails only when the run could not be made; whatever the target does is an outcome. A harness's
// run may take sequential ones to judge (call_judge.h).
bool executor_run(struct executor *executor, const struct run_request *request, struct run *run,
                  GError **error);

// What the last run wrote to stdout and stderr. The caller owns the result.
GBytes *executor_output(struct executor *executor);

const struct target *executor_target(const struct executor *executor);

// After a run: a sentence for the user if runs lack an overlay or fixed addresses.
const char *executor_notice(const struct executor *executor); // NULL if they have both.

// Counts every run by every executor of this process, and both of a repeated pair.
uint64_t executor_total_runs(void);
uint64_t executor_total_branches(void);        // Those of them that were branches.
uint64_t executor_total_sequential_runs(void); // And those that judged a harness's calls.
void executor_forget_runs(void);

// 0 for no limit.
double executor_timeout(const struct executor *executor);
void executor_set_timeout(struct executor *executor, double timeout_s);

// Ends the processes that wait between runs; the next run starts them again. From a run until
// then, the caller is bound to the target's core, and so is any program that it spawns.
void executor_rest(struct executor *executor);

// Safe in a signal handler: ends the run in progress as RUN_INTERRUPTED.
void executor_interrupt(void);

// Runs the target once under `debugger` (its argv up to the program), on the user's terminal and
// with no time limit. Sets channel.stop_at to `stop_at`.
bool executor_debug(struct executor *executor, const struct run_request *request, uint64_t stop_at,
                    char *const *debugger, struct run *run, GError **error);
