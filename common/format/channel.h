// common/format/channel.h: the memory that the executor shares with every process of a run.
//
// It is a memfd, so nothing outlives the processes that map it. The runtime opens it by the path
// in CHANNEL_VARIABLE, which still works after a wrapper script has closed its descriptors.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "common/format/choice.h"
#include "common/format/fork_protocol.h"
#include "common/format/limit.h"
#include "common/format/memory_model.h"
#include "common/format/plan.h"
#include "common/format/roster.h"

#define CHANNEL_VARIABLE "CONZZ_CHANNEL"
#define CHANNEL_MAGIC 0x7a7a6e6f6300000cULL // The low bytes count changes to this layout.

// The AFL-style bitmap. Each kind of coverage has its own region, so none can flood the others.
enum {
    BITMAP_PAIRS_START = 0,
    BITMAP_PAIRS_SIZE = 8192,
    BITMAP_ALIASES_START = BITMAP_PAIRS_START + BITMAP_PAIRS_SIZE,
    BITMAP_ALIASES_SIZE = 8192,
    BITMAP_EDGES_START = BITMAP_ALIASES_START + BITMAP_ALIASES_SIZE,
    BITMAP_EDGES_SIZE = 49152,
    BITMAP_SIZE = BITMAP_EDGES_START + BITMAP_EDGES_SIZE,
};

enum {
    CHANNEL_MAX_DECISIONS = 1 << 20,
    CHANNEL_MAX_CHOICES = 1 << 16, // A replay recomputes later ones from the seed.
    CHANNEL_TRACE_SIZE = 106 << 20,
    CHANNEL_OUTPUT_SIZE = 1 << 20,
    CHANNEL_MAX_FILE_TIMES = 1 << 12,
    CHANNEL_KNOWN_HANGS = 61,
};

// Each sort of record has its own quota of the trace, so that none can crowd out another.
enum trace_quota {
    QUOTA_GUIDANCE,   // What only steers the search, or adds to a report.
    QUOTA_THREADS,    // Threads, processes, and what they ask of their surroundings.
    QUOTA_CANDIDATES, // Those that nothing was seen to order.
    QUOTA_ORDERED_CANDIDATES,
    QUOTA_DECISIONS,
    QUOTA_CHOICES,
    QUOTA_BUGS,    // Those that let the run go on.
    QUOTA_ENDINGS, // The other bugs, refusals, and the ends of processes.
    QUOTA_COUNT,
};

// What the executor clears before each run.
struct channel_state {
    _Atomic uint64_t trace_used;   // May pass CHANNEL_TRACE_SIZE; what did not fit is dropped.
    _Atomic uint32_t stopped;      // A bug or a refusal has ended the run.
    _Atomic uint32_t listening;    // The target has called listen() and then waited for a client.
    _Atomic uint32_t client_done;  // Set by the executor, just before it asks the server to end,
    _Atomic uint32_t is_end_asked; // and just after.
    _Atomic uint32_t is_given_up;  // The run has timed out, and each process is to say where it is.
    _Atomic uint32_t programs_started; // Instrumented ones, to name their processes.
    uint32_t has_silence;              // Its window was shortened by one (common/format/trace.h).
    uint32_t is_cut;                   // The run has reached the end of its window, or `cut_at`.
    uint32_t is_stale; // A branch could not be given the descriptors that its snapshot had.
    uint64_t work;     // Of a run that has become a snapshot.
    uint32_t output_used;
    _Atomic int32_t eldest_parent;    // The outermost instrumented process that has had a child.
    _Atomic uint32_t has_read_status; // An instrumented process has asked how a child ended.
    _Atomic uint64_t latest_ns; // The latest virtual time that a process has read, since the start.
    _Atomic uint64_t latest_stall_ns; // How much of that was a stall.
    _Atomic uint64_t real_start_ns;   // By the real calendar. 0 until a process has had a child.
    _Atomic uint32_t file_time_count;
    _Atomic uint64_t quotas_used[QUOTA_COUNT];
    _Atomic uint64_t limits[LIMIT_COUNT]; // How often each was reached.
    struct roster_head roster;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what every run touches comes first.
struct channel {
    uint64_t magic;
    uint64_t heap_limit; // Bytes that one process may have allocated at once; 0 for no limit.
    uint64_t stop_at;    // With PLAN_DEBUGGED: call conzz_bug_reached() at the bug with this id.
    uint64_t cut_at;     // The run is cut once it has reported the bug with this id.
    uint32_t decision_count, choice_count, repair_count;
    uint32_t has_client, has_fixtures;
    uint16_t lists_comparisons, counts_edges;
    struct channel_state state;
    // A futex, which costs a fast run a tenth less than the socket would. The executor sets it to
    // the id of the FORK_IN_PLACE server, which clears it once it has given its answer.
    _Atomic uint32_t in_place_request;
    struct fork_message in_place_result;
    struct plan plan;
    // The states of hangs that earlier runs have waited out. Only the runtime writes them.
    uint64_t known_hangs[CHANNEL_KNOWN_HANGS];
    uint32_t has_unseen_spins; // Likewise: a run has spun in a library (runtime/core/ticks.h).
    _Alignas(4096) _Atomic uint64_t coverage[BITMAP_SIZE / 64]; // The bitmap, a bit for each byte.
    uint8_t edge_counts[BITMAP_EDGES_SIZE];
    uint8_t trace[CHANNEL_TRACE_SIZE];
    uint8_t output[CHANNEL_OUTPUT_SIZE]; // The stdout and stderr of a run on the fast path.
    struct decision decisions[CHANNEL_MAX_DECISIONS]; // For POLICY_REPLAY,
    struct choice choices[CHANNEL_MAX_CHOICES];       // as are these.
    struct repair repairs[MOST_REPAIRS];
    // What the times of the run's own files read as, so that all its processes agree.
    struct channel_file_time {
        uint64_t real_ns, virtual_ns;
    } file_times[CHANNEL_MAX_FILE_TIMES];
    struct roster roster;
};
