// LLVM's OpenMP library spins where we cannot see, unless its environment tells it to sleep.
#include <stdlib.h>

#include "common/format/channel.h"

extern void __kmpc_fork_call(void) __attribute__((weak, visibility("default")));

// The library reads these at the program's first OpenMP construct.
__attribute__((constructor)) static void configure_openmp(void) {
    if (!__kmpc_fork_call || !getenv(CHANNEL_VARIABLE))
        return;
    setenv("KMP_BLOCKTIME", "0", 1);
    setenv("KMP_USE_YIELD", "1", 1);
    setenv("KMP_AFFINITY", "disabled", 1); // It would probe the real processors.
    setenv("KMP_WARNINGS", "off", 0);
}
