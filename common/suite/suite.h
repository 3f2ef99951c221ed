// common/suite/suite.h: turns a project's list of tests into targets.
//
// Each result is an array of struct target that frees its elements. It is never empty, and the
// names in it are distinct.
#pragma once

#include "common/base/error.h"
#include "common/format/target.h"

// One command a line, run in the current directory. A test's name is its command.
GPtrArray *suite_load_file(const char *path, GError **error);

// The tests that `ctest` would run in a build directory. For each that cannot be run, such as one
// that is not built, a sentence is added to `notices` (of char *, freed by the array; may be NULL).
GPtrArray *suite_load_ctest(const char *build_directory, GPtrArray *notices, GError **error);

// The parsers behind those two. `name` is for messages.
GPtrArray *suite_parse_lines(char *const *lines, const char *name, GError **error);
GPtrArray *suite_parse_ctest(const char *json, size_t size, const char *build_directory,
                             GPtrArray *notices, GError **error);
