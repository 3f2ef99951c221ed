// checker/store/baseline.h: the findings that were known before, which fail no campaign.
#pragma once

#include "checker/describe/fields.h"

// Reads an output folder or its summary.json.
json_t *baseline_load(const char *path, GError **error);

// `baseline` may be NULL.
bool baseline_has(const json_t *baseline, const json_t *finding);
