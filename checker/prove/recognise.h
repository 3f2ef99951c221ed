// checker/prove/recognise.h: which of a run's bugs, if any, is that of a stored finding.
//
// An edit changes an id, so likeness counts too. In doubt a bug is taken for the finding's, because
// the opposite mistake calls it fixed.
#pragma once

#include "checker/prove/runner.h"

struct recogniser {
    struct runner *runner;
    const struct stored_finding *stored;
    GHashTable *other_ids; // Bugs that turned out not to be this one.
    char *other_title;     // That of the first which is no finding yet, or NULL.
};

void recogniser_clear(struct recogniser *recogniser);

// Describes the finding's bug, and sets `*bug` but for its record, if the runner's latest run shows
// it within the hold. Otherwise returns NULL.
struct finding *recognise(struct recogniser *recogniser, const struct run *run,
                          uint64_t max_stall_ns, struct bug *bug);
