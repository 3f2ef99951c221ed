// runtime/log/stop.h: the ways in which the runtime ends a whole run.
#pragma once

// After a fatal bug has been recorded.
_Noreturn void run_stop(void);

_Noreturn void run_stop_over_memory(void);

// Because conzz cannot go on, which is status 2. The text gives the cause and the next step.
_Noreturn void run_refuse(const char *text);

// Likewise, because of a bug in the runtime. `what` says where it showed.
_Noreturn void run_stop_broken(const char *what);
