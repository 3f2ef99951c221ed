// A runtime for single-threaded test programs, which writes every hook to $RECORDER_LOG as JSON.
// Full bodies run unless $RECORDER_LIGHT is set. A quantum is FUEL + 1 back edges.
#include "common/format/abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FUEL = 9, MAX_CONTEXTS = 4096, CONTEXT_SPAN = 4096, MAX_MODULES = 16 };

static struct abi_cache_slot cache[ABI_CACHE_SLOTS];
static uint64_t recent;
_Thread_local struct abi_thread __conzz_thread __attribute__((tls_model("initial-exec"))) = {
    .fuel = FUEL, .slice = 77, .cache = cache, .recent = &recent, .epoch = 1ULL << 63};

static const struct abi_function *contexts[MAX_CONTEXTS];
static uint32_t context_count = 1;
static const struct abi_module *modules[MAX_MODULES];
static size_t module_count;
static FILE *output;

static void print_site(const char *label, uint32_t position) {
    position &= ~ABI_FULL_BODY;
    const struct abi_function *function = contexts[position / CONTEXT_SPAN];
    if (function == NULL) {
        fprintf(output, ",\"%s\":null", label);
        return;
    }
    if (position % CONTEXT_SPAN >= function->site_count)
        abort();
    const struct abi_module *module = function->module;
    const struct abi_site *site = &module->sites[function->first_site + position % CONTEXT_SPAN];
    fprintf(output,
            ",\"%s\":{\"key\":%u,\"kind\":%d,\"order\":%d,\"failure_order\":%d,\"flags\":%d,"
            "\"callee\":\"%s\",\"frames\":[",
            label, site->key, site->kind, site->order, site->failure_order, site->flags,
            module->strings + site->callee);
    for (uint32_t at = site->frame; at != ABI_NO_FRAME; at = module->frames[at].inlined_at) {
        const struct abi_frame *frame = &module->frames[at];
        fprintf(output,
                "%s{\"function\":\"%s\",\"file\":\"%s\",\"line\":%u,\"line_key\":%lu,"
                "\"is_standard\":%u}",
                at == site->frame ? "" : ",", module->strings + frame->function,
                module->strings + frame->file, frame->line, frame->line_key, frame->is_standard);
    }
    fputs("]}", output);
}

static void print_variable(const char *address) {
    for (size_t index = 0; index < module_count; index++) {
        for (uint32_t at = 0; at < modules[index]->global_count; at++) {
            const struct abi_global *global = &modules[index]->globals[at];
            uintptr_t offset = (uintptr_t)address - (uintptr_t)global->address;
            if (offset < global->size)
                fprintf(output, ",\"variable\":\"%s\",\"offset\":%lu",
                        modules[index]->strings + global->name, offset);
        }
    }
}

static void record(const char *hook, uint32_t position, const void *address, size_t size) {
    if (address == NULL && size > 0 && (strcmp(hook, "read") == 0 || strcmp(hook, "write") == 0))
        abort(); // No program here makes such an access.
    recent = 0;
    fprintf(output, "{\"hook\":\"%s\",\"size\":%zu", hook, size);
    print_site("site", position);
    print_variable(address);
    fputs("}\n", output);
}

void __conzz_module_load(const struct abi_module *module) {
    if (output == NULL)
        output = fopen(getenv("RECORDER_LOG"), "w");
    if (output == NULL || module->version != ABI_VERSION || module_count == MAX_MODULES)
        abort();
    modules[module_count++] = module;
    record("load", 0, NULL, 0);
}

void __conzz_module_unload(const struct abi_module *module) {
    for (uint32_t at = 1; at < context_count; at++) {
        const struct abi_function *function = contexts[at];
        if (function->module != module)
            continue;
        size_t flags = 0;
        for (uint32_t edge = 0; edge < function->edge_count; edge++)
            flags = flags << 1 | module->edges[function->first_edge + edge];
        record("edges", at * CONTEXT_SPAN, NULL, flags);
    }
    record("unload", __conzz_thread.position, NULL, 0);
}

uint32_t __conzz_enter(const struct abi_function *function) {
    if (context_count == MAX_CONTEXTS || function->site_count > CONTEXT_SPAN)
        abort();
    contexts[context_count] = function;
    uint32_t context = context_count++ * CONTEXT_SPAN;
    fputs("{\"hook\":\"enter\"", output);
    print_site("site", context);
    print_site("caller", __conzz_thread.position);
    fputs("}\n", output);

    context |= getenv("RECORDER_LIGHT") != NULL ? 0 : ABI_FULL_BODY;
    uint64_t mixed = (uint64_t)__conzz_thread.position * ABI_CACHE_MULTIPLIER + (uintptr_t)function;
    cache[(mixed & ABI_CACHE_OFFSET_MASK) / sizeof *cache] =
        (struct abi_cache_slot){.tag = mixed + __conzz_thread.slice, .context = context};
    return context;
}

void __conzz_quantum(uint32_t position) {
    __conzz_thread.fuel = FUEL;
    record("quantum", position, NULL, 0);
}

// Stands for the other thread: ends the wait of a loop that watches the variable `released`.
void __conzz_spin(uint32_t position) {
    record("spin", position, NULL, 0);
    const struct abi_module *module = contexts[(position & ~ABI_FULL_BODY) / CONTEXT_SPAN]->module;
    for (uint32_t at = 0; at < module->global_count; at++)
        if (strcmp(module->strings + module->globals[at].name, "released") == 0)
            *(int *)module->globals[at].address = 1;
}

void __conzz_atomic(const void *address, uint32_t position, size_t size) {
    record("atomic", position, address, size);
}

void __conzz_compared(const void *address, uint32_t position, size_t size, uint32_t swapped) {
    record(swapped ? "swapped" : "unswapped", position, address, size);
}

void *__conzz_atomic_at(void *address, uint32_t position, size_t size, uint64_t expected) {
    (void)expected;
    __conzz_atomic(address, position, size);
    return address;
}

uint32_t __conzz_compared_at(const void *address, uint32_t position, size_t size,
                             uint32_t swapped) {
    __conzz_compared(address, position, size, swapped);
    return swapped;
}

void __conzz_fence(uint32_t position) { record("fence", position, NULL, 0); }
void __conzz_assembly(uint32_t position) { record("assembly", position, NULL, 0); }

void __conzz_boundary(const void *callee, uint32_t position) {
    const char *hook = callee == NULL ? "unknown" : "outside";
    for (size_t index = 0; index < module_count; index++)
        for (uint32_t at = 0; at < modules[index]->entry_count; at++)
            if (modules[index]->entries[at] == callee)
                hook = "inside";
    record(hook, position, NULL, 0);
}

#define SIZED_HOOK(kind, size)                                                                     \
    void __conzz_##kind##size(const void *address, uint32_t position) {                            \
        record(#kind, position, address, size);                                                    \
    }
#define ACCESS_HOOKS(kind)                                                                         \
    SIZED_HOOK(kind, 1)                                                                            \
    SIZED_HOOK(kind, 2)                                                                            \
    SIZED_HOOK(kind, 4)                                                                            \
    SIZED_HOOK(kind, 8)                                                                            \
    void __conzz_##kind(const void *address, uint32_t position, size_t size) {                     \
        record(#kind, position, address, size);                                                    \
    }

ACCESS_HOOKS(read)
ACCESS_HOOKS(write)
