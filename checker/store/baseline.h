// checker/store/baseline.h: the findings that were known before, which fail no campaign.
#pragma once

#include "checker/finding/finding.h"

// The functions that take one also take NULL, which knows no finding.
struct baseline;

// Reads an output folder or its summary.json.
struct baseline *baseline_load(const char *path, GError **error);
void baseline_free(struct baseline *baseline);

bool baseline_has(const struct baseline *baseline, const struct finding *finding);

// What the user should know if only an id of release 0.1.0 links the two; otherwise NULL.
char *baseline_caveat(const struct baseline *baseline, const struct finding *finding);
