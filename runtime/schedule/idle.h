// runtime/schedule/idle.h: what happens when no thread has work to do.
#pragma once

// No thread is runnable. Releases a held one, moves the clock, or waits a moment for the outside;
// ends the run as a deadlock if none of those can ever help. Call it until a thread is runnable.
void idle_while_blocked(void);

// Every runnable thread is polling. The same, more gently, since they may yet be working.
void idle_while_polling(void);
