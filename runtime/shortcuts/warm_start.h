// runtime/shortcuts/warm_start.h: runs the program's set-up once, and forks runs from its end.
//
// The set-up is all that comes before the first new thread. It runs with every access armed, so
// that the frames that are still open at its end can serve any plan.
#pragma once

// This process is to become a warm server. It ends instead if its set-up makes something that
// runs cannot share.
void warm_start_begin(void);
