// fuzzer/supervisor/worker_pool.h: a campaign's worker processes, as their supervisor sees them.
//
// A worker dies with its supervisor. One that is killed alone is replaced, a few times. One that
// crashes ends the campaign: what it was doing may have hidden a bug.
#pragma once

#include <signal.h>

#include "fuzzer/campaign/campaign.h"

// Takes one message from a worker (fuzzer/worker/messages.h).
typedef void worker_listener(void *context, const json_t *message);

struct worker_pool;

// A failure to start or to keep a worker arrives as an "error" message.
struct worker_pool *worker_pool_start(const struct campaign *campaign, worker_listener *listener,
                                      void *context);

// Call it once worker_pool_wait() has returned false.
void worker_pool_free(struct worker_pool *pool);

// Waits for messages or a signal, for `timeout_ms` at most. False once every worker has ended.
bool worker_pool_wait(struct worker_pool *pool, int timeout_ms);

void worker_pool_signal(struct worker_pool *pool, int number);

// Lets workers that someone has stopped, and their own processes, go on to save their work and end.
void worker_pool_wake(struct worker_pool *pool);

// Ends the workers at once, and replaces none.
void worker_pool_kill(struct worker_pool *pool);
