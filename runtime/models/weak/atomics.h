// runtime/models/weak/atomics.h: chooses the store that an atomic operation sees, or comes after.
//
// The rules are RC11's, with seq_cst operations in the order in which they run; or else x86's. They
// allow nothing that the model forbids. All this is for a run that keeps stores.
#pragma once

#include "runtime/models/weak/stores.h"

struct atomic {
    struct task *task;
    void *address;
    size_t size;
    uint32_t position;
    enum abi_site_kind kind;
    unsigned order, failure_order; // The second with enum abi_manner.
    uint64_t expected;
};

struct atomic_outcome {
    void *place;             // Where the instruction is to work.
    struct released *clocks; // For the race checks; NULL for those of the newest store.
    bool is_spurious;        // A compare-and-swap is to be told that it has failed.
};

// After the operation's scheduling point.
struct atomic_outcome atomics_perform(const struct atomic *atomic);

// For an operation that must see the newest value, as one that a library makes does.
void atomics_perform_unseen(struct task *self, uintptr_t address, size_t size);

void atomics_fence(struct task *self, unsigned order);

// For the runtime's own use of the program's atomics: the value that the kernel sees in a futex
// word, and a release store to the first byte of a guard, which the caller is about to make.
uint32_t atomics_load_futex(struct task *self, const volatile uint32_t *word);
void atomics_release_byte(struct task *self, void *byte);
