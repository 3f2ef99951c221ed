// runtime/shortcuts/in_place/snapshot.h: puts the process's memory back as it was.
//
// All private memory is write-protected. A page's first write saves its contents and leaves it
// writable for good, so after a few runs there are no more faults, and a restore is a few copies.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Zeroed memory that no restore touches, or NULL. Call it before snapshot_take().
void *snapshot_exempt(size_t size);

// The caller must be on an exempt stack, and pass each SIGSEGV to snapshot_save_page().
bool snapshot_take(void);
void snapshot_restore(void);

enum snapshot_result {
    SNAPSHOT_WRITABLE,
    SNAPSHOT_FOREIGN, // It was not writable to begin with.
    SNAPSHOT_FULL,
};

enum snapshot_result snapshot_save_page(uintptr_t address);

// Makes memory writable for the kernel, which would fail rather than fault.
bool snapshot_touch(uintptr_t address, size_t size);

// Zeroes whole pages of anonymous memory, without saving those that have never been written.
bool snapshot_clear(uintptr_t address, size_t size);
