// checker/store/observed.h: what runs showed besides bugs: which tests have ever passed, and which
// functions have run together. Every process of a campaign merges its part into observed.json.
#pragma once

#include "common/base/json_fields.h"
#include "common/execution/executor.h"

struct observed;

struct observed *observed_new(const char *directory);
void observed_free(struct observed *observed);

void observed_add_result(struct observed *observed, const struct target *target, bool has_passed);

// Takes the run's call pairs, and its function names if it has them. Returns true if functions
// in it still lack names, which a PLAN_DESCRIBE run would give.
bool observed_add_run(struct observed *observed, const struct run *run);

// Takes in what other processes have stored, and stores the sum. Unless `is_urgent`, it does so
// only every few seconds.
bool observed_exchange(struct observed *observed, bool is_urgent, GError **error);

// Takes in what the processes of an output folder have stored.
void observed_merge(struct observed *observed, const char *directory);

// Appends the name of each test that has failed and never passed.
void observed_list_always_failing(const struct observed *observed, json_t *array);

// The user's functions that ran beside other threads: {"key", "name", "file", "line", "with"},
// where "with" has a '1' or a '0' for each function of the list.
json_t *observed_functions(const struct observed *observed);
