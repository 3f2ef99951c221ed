// runtime/program/module.h: the instrumented code that is loaded, and the plan's marks on it.
#pragma once

#include <stdbool.h>

#include "common/format/abi.h"

#define POSITION_ARMED ABI_ARMED // The function has promoted sites or breakpoints.
#define POSITION_MASK 0x3fffffffU

// A function that this run has entered.
struct function {
    const struct abi_function *code; // A placeholder once its module is unloaded.
    const struct abi_site *sites;
    uint8_t *marks; // enum site_mark for each site; NULL if the plan marks no access of it.
    uint32_t body;  // ABI_FULL_BODY and POSITION_ARMED, as its contexts carry them.
    struct function *next;
};

// Stands for the code below a thread's first instrumented frame.
extern struct function function_outside;

void module_add(const struct abi_module *module);

// Its code is about to be unmapped.
void module_remove(const struct abi_module *module);

struct function *module_function(const struct abi_function *code);

static inline uint64_t function_site_key(const struct function *function,
                                         const struct abi_site *site) {
    return (function->code->key & ABI_FUNCTION_HALF) | site->key;
}

// The variable that holds `address`, or NULL.
const struct abi_global *module_global(uintptr_t address, const char **name);

bool module_is_instrumented(const void *function);
bool module_is_runtime(const void *code);

// Adds the edges that this process took to the bitmap.
void module_flush_edges(void);

// Adds those taken so far at other places, so that each is new again if it is taken later.
void module_set_edges_apart(void);

// Applies a new plan to the functions that have been entered.
void module_rearm(void);

// The file that is loaded at `address`, or "". Unlike dladdr, this takes no lock that a parked
// thread could hold.
const char *module_path_at(const void *address, uintptr_t *bias);
