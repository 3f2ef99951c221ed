// pass/plugin/effects.h: what a call may do to locks and to the program's state, if it returns.
#pragma once

#include "pass/plugin/ir.h"

enum effect_flag {
    EFFECT_WORKS = 1,  // It does more than look, log and count: it may let go of a lock, for one.
    EFFECT_LOCKS = 2,  // It is known to take a lock or a semaphore.
    EFFECT_SLEEPS = 4, // It makes a raw system call, as a lock built on futexes does.
};

// Follows calls into the functions that the module defines. `known` caches the answers, and has
// direct keys. 0 for an instruction that is no call.
unsigned effects_of_call(GHashTable *known, LLVMValueRef call);
