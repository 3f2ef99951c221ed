// runtime/core/choice_log.h: for CONZZ_DEBUG=choices, a line in words for each choice.
#pragma once

#include "common/format/choice.h"
#include "common/format/plan.h"
#include "runtime/core/task.h"

void choice_log_handover(const struct task *self, const struct task *next,
                         const struct decision *decision);
void choice_log_value(const struct choice *choice, unsigned option_count);
