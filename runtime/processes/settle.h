// runtime/processes/settle.h: the holder of the turn lets the other processes take in what it did.
//
// This happens at the next scheduling point after a stir (core/outside.h), and before the clock
// jumps. So a thread of any process is woken at the same step of every run.
#pragma once

#include <stdbool.h>

// With a claim on the turn. Admits those that knock, and wakes the threads that can go on.
void settle(unsigned stirs);

// With a claim: the executor is about to start the client.
void settle_await_client(void);
