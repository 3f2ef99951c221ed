// common/format/race_rules.h: which conflicting accesses count as a race.
#pragma once

// The numbers are stored in witnesses.
enum race_rules {
    RULES_C11,
    RULES_VOLATILE, // Not two that are each volatile or atomic.
    RULES_KERNEL,   // Nor what KCSAN leaves out by default.
    RULES_COUNT,
};

static inline const char *race_rules_name(enum race_rules rules) {
    return rules == RULES_KERNEL ? "kernel" : rules == RULES_VOLATILE ? "volatile" : "c11";
}
