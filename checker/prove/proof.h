// checker/prove/proof.h: a bug that has replayed, and how it is made easier to act on.
#pragma once

#include "checker/prove/runner.h"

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

// Replays a shrunk witness, and takes it as the proof's if it shows the bug every time.
bool proof_adopt(struct runner *runner, struct proof *proof, struct witness *shrunk,
                 uint64_t max_stall_ns);

// Does as much as the runner can spare runs for. Returns true if the proof has changed.
bool proof_weigh_and_shrink(struct runner *runner, struct proof *proof, uint64_t max_stall_ns);
