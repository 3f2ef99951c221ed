// common/execution/serving.h: says why a run with --client never got going.
#pragma once

#include "common/execution/executor.h"

// For a run whose client was started. Returns false if the shell could not run it.
bool serving_check_client(const struct run *run, GBytes *output, GError **error);

// For a run whose server never listened. Returns false unless a bug or an interrupt ended it first.
bool serving_check_server(const struct target *target, const struct run *run, GBytes *output,
                          double timeout_s, GError **error);
