// checker/report/calls.h: a scenario's calls in a text report, with a lane for each thread.
#pragma once

#include "checker/report/sheet.h"

void calls_show(struct sheet *sheet);

// All of them, by themselves; "" if the program is no harness.
char *calls_text(const struct finding *finding);
