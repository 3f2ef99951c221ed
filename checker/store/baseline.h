// checker/store/baseline.h: the findings that were known before, which fail no campaign.
#pragma once

#include "common/base/json_fields.h"

// Reads an output folder or its summary.json.
json_t *baseline_load(const char *path, GError **error);

// `baseline` may be NULL.
bool baseline_has(const json_t *baseline, const json_t *finding);

// What the user should know if only an id of release 0.1.0 links the two; otherwise NULL.
char *baseline_caveat(const json_t *baseline, const json_t *finding);
