// checker/store/baseline.h: the findings that were known before, which fail no campaign.
#pragma once

#include "checker/describe/fields.h"

// Reads an output folder or its summary.json. The result's keys are the ids of the findings.
json_t *baseline_load(const char *path, GError **error);
