// runtime/choosers/search.h: the chooser of a run that follows a plan.
//
// Breakpoints speak first, then fairness, then the plan's policy.
#pragma once

#include "runtime/core/events.h"
#include "runtime/core/task.h"

// Becomes the chooser, with the present `steering`.
void search_begin(void);

// Goes back to the start of its random numbers, and favours nobody.
void search_reset(void);

// What comes now is searched as closely as the start of a run.
void search_pass_anchor(void);

// `first` runs whenever it can for `lead` choices, and then `second` for `follow`.
void search_favour(struct task *first, uint16_t lead, struct task *second, uint16_t follow);

// As the turn passes between processes.
void search_carry(struct carry *carry);
