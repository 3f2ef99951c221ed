// fuzzer/exhaustive/exhaustive.h: the search that tries every execution of one test.
//
// Like fuzzer/search/search.h, it hands out plans and is told what each run did.
#pragma once

#include <jansson.h>

#include "common/execution/executor.h"
#include "common/format/memory_model.h"

struct exhaustive_options {
    enum memory_model model;
    uint64_t max_stall_ns;
    unsigned part, parts; // It takes one of several shares, from 0.
    bool is_asked_for;    // By --exhaustive. Otherwise it takes a share of the runs, if that pays.
};

enum exhaustive_state {
    EXHAUSTIVE_GOING,
    EXHAUSTIVE_CORRECT, // All the executions of its share are.
    EXHAUSTIVE_BUGGY,   // It has tried all, or has led to a finding.
    EXHAUSTIVE_UNFIT,   // It can claim nothing, and has stopped.
};

// What is to be done with a run.
enum exhaustive_use {
    USE_NONE,  // Its order does not explain the values that it saw, so a witness would not replay.
    USE_CHECK, // It is as any other run.
    USE_LEARN, // And it has shown a bug or a possible race, which the other search should follow
               // up.
};

struct exhaustive;

struct exhaustive *exhaustive_new(const struct exhaustive_options *options);
void exhaustive_free(struct exhaustive *search);

enum exhaustive_state exhaustive_state(const struct exhaustive *search);

// Whether the test's next run should be one of its own. Ask once before each.
bool exhaustive_is_due(struct exhaustive *search);

void exhaustive_next(struct exhaustive *search, struct plan *plan);

// Takes the run of that plan, unless it was ended early; it is then asked for again.
enum exhaustive_use exhaustive_observe(struct exhaustive *search, const struct run *run,
                                       bool has_met_limit);

// The test has a finding, whichever search made it.
void exhaustive_note_finding(struct exhaustive *search);

// Sets `exhaustive` in a test's entry (docs/formats.md), once it has made a run.
void exhaustive_describe(const struct exhaustive *search, json_t *entry);

// How far it has come, with its format version; NULL if it has not begun. Importing does nothing
// with bytes that are not that, or are of another share.
GBytes *exhaustive_export(const struct exhaustive *search);
void exhaustive_import(struct exhaustive *search, GBytes *bytes);
