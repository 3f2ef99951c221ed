// checker/report/text.h: a finding as plain text, safe to print on a terminal.
#pragma once

#include "checker/describe/finding.h"

// `folder` is where the finding is stored, for the command that replays it; NULL leaves that out.
char *report_text(const json_t *finding, const char *folder);

// A step of the story as a sentence: "T1 is preempted before its write of `n` at a.c:7".
char *report_step(const json_t *finding, const json_t *step);
