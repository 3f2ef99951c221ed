// common/base/command_line.h: parses a command's options, and prints its --help, from one table.
//
// It takes "--name value", "--name=value", "-n value", "-nvalue" and grouped short flags, but no
// abbreviations, which a later option could make ambiguous. The last mention of an option counts.
// Every command has --help and --version. The manual pages, the shell completion and the tables of
// docs/reference.md are made from --help.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

// The type of an option's field, and how it is read.
typedef bool option_flag;
typedef const char *option_text; // Not empty. It points into the command line.
typedef uint64_t option_number;
typedef uint64_t option_count;  // Above 0 when given.
typedef uint64_t option_size;   // Bytes; above 0 when given.
typedef double option_span;     // Seconds.
typedef double option_duration; // Seconds; above 0 when given.

extern const struct option_type option_type_flag, option_type_text, option_type_number,
    option_type_count, option_type_size, option_type_span, option_type_duration;

struct option_row {
    const char *heading; // In --help, of the group that this row begins; or NULL.
    const struct option_type *type;
    size_t offset;        // Of its field.
    const char *name;     // "--long", "-s", or "-s, --long".
    const char *argument; // NULL for a flag.
    const char *fallback; // The default, as it would be typed; or NULL.
    const char *text;
};

struct command {
    const char *name;
    const char *introduction; // The usage and the purpose.
    const struct option_row *rows;
    size_t row_count;
    // Options may follow operands, and "--" ends both. Otherwise the first operand ends the
    // options.
    bool mixes_operands;
    // As conzz-validate's releases did: takes "--flag=anything" for "--flag" and "--=word" for an
    // operand, and passes over a bad value that a later one replaces.
    bool is_lenient;
};

struct command_line {
    bool wants_help, wants_version;
    char **operands;
    char **rest; // With `mixes_operands`: what follows "--", or NULL.
};

// Fills the fields of `values`, and sets `typed[i]` to row i's value as it was typed, if it was.
// After --help or --version, the fields may be unset. Reorders `argv`, into which `line` points.
bool command_line_parse(const struct command *command, char **argv, struct command_line *line,
                        void *values, const char **typed, GError **error);

// Prints what `line` asks for, with `notes` at the end of the help. False if it asks for neither.
bool command_line_answer(const struct command *command, const struct command_line *line,
                         const char *notes);
