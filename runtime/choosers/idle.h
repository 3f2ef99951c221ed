// runtime/choosers/idle.h: what happens when no thread has work to do.
#pragma once

// Releases a held thread, moves the clock, or waits for the outside, until a thread is runnable.
// Ends the run as a deadlock or a livelock if none of those can ever help.
void idle_until_runnable(void);
