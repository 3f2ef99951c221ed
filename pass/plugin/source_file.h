// pass/plugin/source_file.h: a source file's text, reduced to what keys are made from.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct source_line {
    uint64_t hash;   // Of its text without white space.
    uint32_t indent; // In bytes.
    // Where `data_race(` stands, and where the outermost call around it does; or 0. All of a
    // macro's code has the column of its name.
    uint16_t meant_race_columns[2];
};

struct source_file {
    char *path; // Absolute.
    uint64_t base_name_hash;
    bool is_standard;
    struct source_line *lines; // From line 1; none if the file cannot be read.
    uint32_t line_count;
};

struct source_file *source_file_read(const char *directory, const char *name);
void source_file_free(struct source_file *file);

// See abi_frame.line_key. `function_line` is where `function` starts in this file, or 0.
uint64_t source_file_line_key(const struct source_file *file, const char *function,
                              uint32_t function_line, uint32_t line);

// `column`, counted from the line's first character that is not white space.
uint32_t source_file_column(const struct source_file *file, uint32_t line, uint32_t column);

bool source_file_means_race(const struct source_file *file, uint32_t line, uint32_t column);
