// In a unit test, a failed CHECK ends the program.
#include <stdio.h>
#include <stdlib.h>

#include "runtime/log/stop.h"

void run_stop_broken(const char *what) {
    (void)fprintf(stderr, "%s\n", what);
    abort();
}
