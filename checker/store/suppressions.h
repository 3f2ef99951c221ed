// checker/store/suppressions.h: ThreadSanitizer's suppression files, matched against findings.
#pragma once

#include "checker/finding/finding.h"
#include "common/base/error.h"
#include "common/base/json_fields.h"

struct suppressions;

struct suppressions *suppressions_new(void);
void suppressions_free(struct suppressions *suppressions);

// Each adds nothing if a line is malformed, and names that line. `name` is for messages.
bool suppressions_add_text(struct suppressions *suppressions, const char *bytes, size_t size,
                           const char *name, GError **error);
bool suppressions_add_file(struct suppressions *suppressions, const char *path, GError **error);

// The file that a value of TSAN_OPTIONS names, or NULL.
char *suppressions_file_of_options(const char *options);

// The first entry that suppresses the finding, as "type:pattern", or NULL. Every entry that
// matches counts as used from then on.
const char *suppressions_match(struct suppressions *suppressions, const struct finding *finding);

// Appends {"entry", "file", "line"} for each entry that has never matched.
void suppressions_list_unused(const struct suppressions *suppressions, json_t *array);

// A substring match in which `*` stands for anything, and `^` and `$` tie to the ends. GLib's
// patterns would take a `?` for a wildcard too.
bool suppression_pattern_matches(const char *pattern, const char *text);
