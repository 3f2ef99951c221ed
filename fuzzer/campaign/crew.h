// fuzzer/campaign/crew.h: a campaign's worker processes, as their supervisor sees them.
//
// A worker dies with its supervisor. One that dies alone is replaced, a few times.
#pragma once

#include <signal.h>

#include "fuzzer/campaign/campaign.h"

// Takes one message from a worker (fuzzer/worker/uplink.h).
typedef void crew_listener(void *context, const json_t *message);

struct crew;

// A failure to start or to keep a worker arrives as an "error" message.
struct crew *crew_start(const struct campaign *campaign, crew_listener *listener, void *context);

// Call it once crew_attend() has returned false.
void crew_free(struct crew *crew);

// Waits for messages or a signal, for `timeout_ms` at most. False once every worker has ended.
bool crew_attend(struct crew *crew, int timeout_ms);

void crew_signal(struct crew *crew, int number);

// Lets workers that someone has stopped, and their own processes, go on to save their work and end.
void crew_wake(struct crew *crew);

// Ends the workers at once, and replaces none.
void crew_kill(struct crew *crew);
