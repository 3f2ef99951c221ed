// runtime/models/sync/sleepers.h: threads that sleep on an address until another wakes them.
//
// Nothing here reads the address, so its memory may be freed as soon as the sleepers are woken.
#pragma once

#include "runtime/core/wait.h"

#define SLEEPERS_ALL UINT32_MAX

// Sleeps on `wait->object`, and returns as wait_for() does. Only a waker whose bits meet `bits`
// ends the sleep, or `wait->is_ready` if there is one.
int sleepers_wait(struct task *self, struct wait *wait, uint32_t bits);

// Wakes up to `count` sleepers, as the chooser says. Returns how many.
unsigned sleepers_wake(struct task *self, const void *address, uint32_t count, uint32_t bits);

// Makes up to `count` sleepers sleep on another address. Returns how many.
unsigned sleepers_move(const void *from, const void *to, uint32_t count);

// In the child of a fork.
void sleepers_forked(void);
