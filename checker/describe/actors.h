// checker/describe/actors.h: turns the records nested in a bug or a step into named actors.
#pragma once

#include "checker/describe/source.h"
#include "checker/describe/symbols.h"
#include "checker/finding/finding.h"
#include "common/execution/executor.h"
#include "common/format/trace_reader.h"

// What it takes to name the things of one run.
struct scene {
    struct sources *sources;
    struct symbols *symbols;
    const struct run *run;
    GHashTable *processes; // A thread's key to the number of its process.
};

void scene_init(struct scene *scene, struct sources *sources, struct symbols *symbols,
                const struct run *run);
void scene_clear(struct scene *scene);

// "T2", or "P1.T2" outside the run's first process.
char *scene_thread(const struct scene *scene, uint64_t key, uint32_t number);

// Gives `finding` the record's actors and, where it has them, its variable and message.
void scene_describe(const struct scene *scene, const struct trace_record *record,
                    struct finding *finding);
