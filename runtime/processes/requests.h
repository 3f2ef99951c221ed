// runtime/processes/requests.h: what the holder of the turn asks of a process that is parked.
//
// Only that process can poll its descriptors, or put its positions into words.
#pragma once

#include "runtime/core/events.h"
#include "runtime/processes/roster.h"

// With a claim on the turn: the member wakes those of its threads that can go on, and all tasks are
// brought up to date. Returns false, having expelled it, if it is gone or stopped.
bool request_refresh(struct roster_member *member, bool retries);

// Asks the process of `proxy` about that thread. Returns the answer, which lasts until the next
// request, or NULL.
const struct roster_request *request_ask(const struct task *proxy, enum question question,
                                         const void *body, size_t size);

// In the process whose bell has rung. `newcomer` is NULL, or its thread that has yet to arrive.
void request_serve(struct task *newcomer);
