// checker/prove/polish.h: makes a proven bug easier to act on: weighs it, and shrinks its witness.
#pragma once

#include "checker/prove/lab.h"

// A bug that has replayed.
struct proof {
    struct bug bug;          // Without its record.
    struct finding *finding; // Its description, from a replay.
    struct witness *witness; // Owned by the proof, as `finding` is.
    uint64_t first_run;
    unsigned replays, replays_shown;
    bool is_unsteady;
    bool is_endless; // Its replay had to be cut short, after the bug.
    bool is_new;     // This process has made it a finding.
};

// Gives a witness the id and kind of its finding, and the id of the present build.
void witness_label(struct witness *witness, const struct finding *finding);

// Labels the witness, and writes what the proof knows into its finding.
void proof_record(struct proof *proof);

// Does as much as the lab can spare runs for. Returns true if the proof has changed.
bool proof_polish(struct lab *lab, struct proof *proof, uint64_t max_stall_ns);
