// fuzzer/options/options.h: the command line of conzz-fuzz.
#pragma once

#include "common/base/command_line.h"
#include "common/format/memory_model.h"
#include "common/format/race_rules.h"

#define GROUP(first, title)

enum option_id {
#define OPTION(type, field, name, argument, fallback, text) OPTION_##field,
#include "fuzzer/options/options.def"
#undef OPTION
    OPTION_COUNT,
};

// Its texts point into the command line.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): its fields are in the order of --help.
struct options {
#define OPTION(type, field, name, argument, fallback, text) option_##type field;
#include "fuzzer/options/options.def"
#undef OPTION
    const char *typed[OPTION_COUNT]; // Each value as the user gave it, or NULL.
    char **arguments;                // The program and its arguments, or the folders to merge.
    unsigned kinds;                  // One bit for each enum bug_kind that --only lets through.
    enum memory_model model;
    enum race_rules race_rules;
    unsigned shard_index, shards; // --shard, from 0; 0 of 1 when it is not given.
    unsigned shortcuts;           // enum shortcut_flag, from the environment.
    bool is_answered; // --help or --version was given, and is printed. Nothing else is set.
};

#undef GROUP

// Also refuses options that contradict each other.
bool options_parse(struct options *options, char **argv, GError **error);

static inline bool options_allow_exhaustion(const struct options *options) {
    return !options->inputs && !options->faults && !options->client && !options->strategy &&
           options->race_rules == RULES_C11;
}

// Appends the words that give option `id` as the user typed it, if the user did.
void options_repeat(const struct options *options, enum option_id id, GStrvBuilder *words);
