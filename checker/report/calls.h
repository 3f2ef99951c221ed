// checker/report/calls.h: a scenario's calls in a text report, with a lane for each thread.
#pragma once

#include "checker/report/sheet.h"

void calls_show(struct sheet *sheet);
