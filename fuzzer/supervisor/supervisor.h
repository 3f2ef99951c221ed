// fuzzer/supervisor/supervisor.h: runs a campaign from its claim on the folder to its last line.
#pragma once

#include "fuzzer/campaign/campaign.h"

// The folder is complete whenever this returns, after SIGINT or SIGTERM too.
bool supervise(struct campaign *campaign, size_t *findings, GError **error);
