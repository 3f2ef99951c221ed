// common/execution/shortcuts.h: chooses the cheapest way to make each run, and keeps its servers.
//
// Every choice goes by counts and never by time, so that a seed still repeats its campaign.
#pragma once

#include "common/execution/session.h"

struct shortcut {
    uint64_t hits, misses;
    bool is_ruled_out;
    char cause[FORK_CAUSE_SIZE]; // Of the last miss.
};

// `cause` may be the target's own text.
void shortcut_note_cause(struct shortcut *shortcut, const char *cause);

// All zero takes none.
struct shortcuts {
    unsigned allowed; // enum shortcut_flag
    struct shortcut warm, in_place;
    // Of those that had a process of their own. One with many hand-overs counts as several.
    uint64_t runs, longest_cpu_ns;
    bool has_seen_threads, has_seen_scenario;
    uint64_t taken, bad_endings; // Of runs that took one, since the last was ruled out.

    // What the warm server's set-up was given.
    GBytes *set_up_input;
    bool set_up_ignores_input;
    uint32_t set_up_cpus;
    bool in_place_is_warm;
};

void shortcuts_clear(struct shortcuts *shortcuts);

// The path for `request`, whose server is then running. Starting one may end the session's own.
enum run_path shortcuts_choose(struct shortcuts *shortcuts, struct session *session,
                               const struct run_request *request, const struct run_limits *limits);

// Makes a run on the fast path, in a prepared channel. Returns false if it was abandoned.
bool shortcuts_run_in_place(struct shortcuts *shortcuts, struct session *session,
                            const struct run_limits *limits, int *status);

void shortcuts_note_run(struct shortcuts *shortcuts, struct session *session,
                        const struct run *run);

// A program may notice a shortcut in ways that we cannot foresee, such as by its process id, and
// would then be searched in vain. So ever rarer runs are repeated on the ordinary path, and both
// are passed to shortcuts_audit().
bool shortcuts_want_audit(struct shortcuts *shortcuts, const struct run *run);
void shortcuts_audit(struct shortcuts *shortcuts, struct session *session, const struct run *taken,
                     const struct run *ordinary);

void shortcuts_give_up_warm(struct shortcuts *shortcuts, struct session *session,
                            const char *cause);
