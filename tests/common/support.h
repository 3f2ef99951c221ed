// What the tests of common/ share.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/execution/executor.h"

#define WORDS(...) ((char *[]){__VA_ARGS__, NULL})
#define SHELL(script) WORDS("sh", "-c", script)

// Runs in an empty directory of its own, "work" in a temporary one, with the puppet on PATH.
#define TEST(function) cmocka_unit_test_setup_teardown(function, enter_sandpit, leave_sandpit)
int enter_sandpit(void **state);
int leave_sandpit(void **state);

#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, const char *file, int line);

// Also clears the error.
#define assert_error(error, part)                                                                  \
    do {                                                                                           \
        assert_contains((error) ? (error)->message : "no error", part);                            \
        g_clear_error(&(error));                                                                   \
    } while (0)

void write_text(const char *path, const char *text);
void write_script(const char *path, const char *text);
void shell(const char *command);

// These results last until the end of the test.
const char *read_text(const char *path);
const char *output_of(struct executor *executor);
struct target *make_target(char *const *argv);
struct executor *start_target(const struct target *target, struct run_limits limits);
struct executor *start(char *const *argv);

bool try_run(struct executor *executor, uint64_t seed, const char *input, struct run *run,
             GError **error);
struct run run_with(struct executor *executor, uint64_t seed, const char *input);
struct run run_once(struct executor *executor);

// Makes a run that must pass, and returns its output.
const char *run_for_output(struct executor *executor);

// `pids` has one process id a line, and at least one.
bool are_all_gone(const char *pids);

// Fails a system call as a container does, for this process and its children, for good.
bool refuse_call(unsigned number);

// As root, runs the named test program as another user. Returns whether it failed.
int run_again_without_root(const char *name);
