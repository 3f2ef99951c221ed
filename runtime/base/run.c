#include "runtime/base/run.h"

#include <limits.h>

#include "runtime/base/compiler.h"

struct this_run this_run;
char run_program_path[PATH_MAX] SPARSE;
