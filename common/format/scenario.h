// common/format/scenario.h: the calls that one run of a <conzz.h> harness makes, and their text.
//
//     conzz-scenario 1
//     start: push(1) push(2)
//     thread 1: pop() size()
//     thread 2: push(3)
//     end: size()
//
// The text is the run's input, so it travels wherever an input does. docs/operations.md has the
// grammar. This is linked into the target too, so it uses only libc, and its symbols have a prefix.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SCENARIO_THREADS = 4, // Harnesses size their arrays by it, so it can never grow.
    SCENARIO_MOST_CALLS = 256,
    SCENARIO_MOST_ARGUMENTS = 8,
    SCENARIO_MOST_OPERATIONS = 128,
    SCENARIO_MOST_BYTES = 1 << 20,
};

// A call's *lane* is the start, the number of a thread, or the end.
enum { LANE_START = 0, LANE_END = SCENARIO_THREADS + 1, LANE_COUNT };

static inline bool lane_is_thread(unsigned lane) { return lane != LANE_START && lane < LANE_END; }

// CONZZ_ANY and CONZZ_NO_EFFECT.
#define SCENARIO_ANY INT64_MIN
#define SCENARIO_NO_EFFECT (INT64_MIN + 1)

// When a thread's call may begin.
enum pace {
    PACE_FREE,
    PACE_IN_TURN,       // Once the call above it has returned.
    PACE_UNTIL_BLOCKED, // Likewise, or once that has been blocked for a while.
};

struct scenario_call {
    int64_t arguments[SCENARIO_MOST_ARGUMENTS]; // Those past `argument_count` are 0.
    uint16_t operation;                         // An index into the harness's names.
    uint8_t lane, argument_count;
    uint32_t pace; // enum pace
};

struct scenario {
    unsigned count;
    struct scenario_call calls[SCENARIO_MOST_CALLS];
};

struct scenario_operation {
    const char *name, *file;
    uint32_t line;
    uint32_t thread; // The only thread that may perform it, or 0.
};

// What a harness offers.
struct scenario_operations {
    unsigned count;
    struct scenario_operation items[SCENARIO_MOST_OPERATIONS];
};

static inline bool operation_suits_lane(const struct scenario_operation *operation, unsigned lane) {
    return !operation->thread || !lane_is_thread(lane) || operation->thread == lane;
}

// Brings any number into a closed range, and leaves one that is in it.
static inline int64_t scenario_fit(int64_t value, int64_t low, int64_t high) {
    if (value >= low && value <= high)
        return value;
    return (int64_t)((uint64_t)low + (uint64_t)value % ((uint64_t)high - (uint64_t)low + 1));
}

struct scenario_problem {
    char text[256]; // The line, the cause and the next step.
};

// `text` ends in NUL.
bool conzz_scenario_parse(const char *text, const struct scenario_operations *operations,
                          struct scenario *scenario, struct scenario_problem *problem);
