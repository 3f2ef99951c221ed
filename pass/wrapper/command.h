// pass/wrapper/command.h: what a clang command line is about to do.
#pragma once

#include <stdbool.h>

struct command {
    bool links; // Makes an executable or a shared library.
    bool is_static, is_shared;
    bool asks_for_fuzzer; // -fsanitize=fuzzer, by which the program expects to be given a `main`.
    bool has_line_tables;
    bool asks_for_lto;
    bool lacks_value; // It ends in an option such as -o, which would swallow a word of ours.
};

// Looks into response files too. `arguments` ends in NULL, and does not hold the program's name.
struct command command_read(char *const *arguments);
