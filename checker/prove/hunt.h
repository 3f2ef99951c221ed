// checker/prove/hunt.h: looks for a proven bug again, under other orders or another memory model.
#pragma once

#include "checker/prove/proof.h"
#include "common/format/memory_model.h"

struct hunt {
    struct runner *runner;
    const struct proof *proof;
    uint64_t max_stall_ns;
    struct nearby *nearby;
    bool is_cut_short; // The runner has refused a run, so a miss may mean nothing.
};

struct hunt hunt_begin(struct runner *runner, const struct proof *proof, uint64_t max_stall_ns);
void hunt_end(struct hunt *hunt);

// Whether a replay shows the bug.
bool hunt_replay(struct hunt *hunt, const struct witness *witness);

// Searches until it sees the bug, and returns that witness; or until `*runs_left` is 0.
struct witness *hunt_search(struct hunt *hunt, enum memory_model model, unsigned *runs_left);
