// runtime/shortcuts/in_place/in_place.h: the fast path, on which one process makes run after run.
//
// Threads are switched in user space (fibers.h), system calls go to a model (kernel.h), and memory
// is put back between runs (snapshot.h). The scheduler and the checks know nothing of this, so a
// plan takes the same schedule as on the ordinary path.
#pragma once

// Serves the fork protocol and returns at the start of each run. The process ends if this machine
// cannot do it.
void in_place_serve(void);

_Noreturn void in_place_exit(int code);

// Gives the run up, to be made again on the ordinary path. `cause` is what the program has or does.
_Noreturn void in_place_abandon(const char *cause);
_Noreturn void in_place_abandon_call(long number);
