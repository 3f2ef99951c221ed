#include "runtime/program/module.h"

#include <dlfcn.h>
#include <link.h>

#include "runtime/log/coverage.h"
#include "runtime/log/stop.h"
#include "runtime/log/trace_writer.h"
#include "runtime/memory/arena.h"
#include "runtime/memory/table.h"
#include "runtime/program/marks.h"
#include "runtime/program/need.h"

// The linker's bounds of this library's code.
extern const char __ehdr_start[] __attribute__((visibility("hidden"))), __etext[];

static const struct abi_frame no_frame = {.inlined_at = ABI_NO_FRAME, .is_standard = 1};
static const struct abi_site no_site = {.kind = ABI_SITE_CALL};
static const struct abi_module no_module = {.strings = "", .frames = &no_frame, .sites = &no_site};
static const struct abi_function no_code = {.module = &no_module, .site_count = 1};

struct function function_outside = {.code = &no_code, .sites = &no_site};

static struct {
    const struct abi_module **items;
    unsigned count, capacity;
    unsigned indexed;       // How many have their entries in `entries`.
    struct table functions; // By the address of their code.
    struct function *entered;
    struct table entries;
} modules;

void module_add(const struct abi_module *module) {
    if (module->version != ABI_VERSION)
        run_refuse("the program was compiled by another version of conzz-cc\n"
                   "  rebuild all of it with this version");
    modules.items = arena_grow(modules.items, sizeof(void *), &modules.capacity, modules.count + 1);
    modules.items[modules.count++] = module;
}

static uint32_t counter_count(const struct abi_function *code) {
    return code->edge_count + (code->module->counts_loops ? code->loop_count : 0);
}

// A second flush, or another process's, may bring the same counts again. The bitmap has no loops,
// so that it is the same for both bodies.
static void take_count(uint32_t edge, uint8_t count, bool is_loop) {
    if (!is_loop)
        coverage_mark(BITMAP_EDGES_START + edge);
    if (this_run.channel->counts_edges && this_run.channel->edge_counts[edge] < count)
        this_run.channel->edge_counts[edge] = count;
}

static void flush_edges(const struct function *function, uint32_t shift) {
    const struct abi_function *code = function->code;
    const uint8_t *edges = code->module->edges;
    uint32_t start = (uint32_t)((code->key % BITMAP_EDGES_SIZE + shift) % BITMAP_EDGES_SIZE);
    take_count(start, 1, false);
    for (uint32_t i = 0, count = counter_count(code); i < count; i++)
        if (edges[code->first_edge + i])
            take_count((start + 1 + i) % BITMAP_EDGES_SIZE, edges[code->first_edge + i],
                       i >= code->edge_count);
}

void module_flush_edges(void) {
    for (const struct function *function = modules.entered; function; function = function->next)
        flush_edges(function, 0);
}

void module_set_edges_apart(void) {
    for (const struct function *function = modules.entered; function; function = function->next) {
        const struct abi_function *code = function->code;
        flush_edges(function, BITMAP_EDGES_SIZE / 2);
        for (uint32_t i = 0; i < counter_count(code); i++)
            code->module->edges[code->first_edge + i] = 0;
    }
}

void module_remove(const struct abi_module *module) {
    for (unsigned i = 0; i < modules.count; i++)
        if (modules.items[i] == module)
            modules.items[i] = modules.items[--modules.count];
    modules.indexed = 0;
    table_clear(&modules.entries);
    for (struct function *function = modules.entered; function; function = function->next) {
        if (function->code->module != module)
            continue;
        flush_edges(function, 0);
        table_slot(&modules.functions, (uintptr_t)function->code)->pointer = NULL;
        *function = (struct function){.code = &no_code, .sites = &no_site, .next = function->next};
    }
}

static void arm(struct function *function) {
    const struct abi_function *code = function->code;
    uint32_t body = plan_has(PLAN_CHECK) ? ABI_FULL_BODY : 0;
    if (function->body != body) // A branch pays for each page that it writes to.
        function->body = body;
    if (!marks_touch_function(code->key))
        return;
    for (uint32_t i = 0; i < code->site_count; i++) {
        const struct abi_site *site = &function->sites[i];
        if (site->kind != ABI_SITE_READ && site->kind != ABI_SITE_WRITE)
            continue;
        unsigned marks = marks_of_site(function_site_key(function, site));
        if (!marks)
            continue;
        if (!function->marks)
            function->marks = arena_allocate(code->site_count);
        function->marks[i] = (uint8_t)marks;
        function->body = ABI_FULL_BODY | POSITION_ARMED;
    }
}

void module_rearm(void) {
    for (struct function *function = modules.entered; function; function = function->next)
        arm(function);
}

static void describe(const struct function *function) {
    const struct abi_module *module = function->code->module;
    const struct abi_frame *frame = &module->frames[function->sites[0].frame];
    struct trace_function record = {
        .key = function->code->key, .line = frame->line, .is_standard = frame->is_standard};
    trace_write_text(TRACE_FUNCTION, &record, sizeof record, module->strings + frame->function,
                     module->strings + frame->file);
    need_note_code(module);
}

struct function *module_function(const struct abi_function *code) {
    struct table_slot *slot = table_slot(&modules.functions, (uintptr_t)code);
    if (slot->pointer)
        return slot->pointer;
    struct function *function = arena_allocate(sizeof *function);
    *function = (struct function){
        .code = code, .sites = code->module->sites + code->first_site, .next = modules.entered};
    slot->pointer = modules.entered = function;
    arm(function);
    if (plan_has(PLAN_DESCRIBE) && trace_has_room())
        describe(function);
    return function;
}

const struct abi_global *module_global(uintptr_t address, const char **name) {
    for (unsigned i = 0; i < modules.count; i++) {
        const struct abi_module *module = modules.items[i];
        for (uint32_t j = 0; j < module->global_count; j++) {
            const struct abi_global *global = &module->globals[j];
            if (address - (uintptr_t)global->address < global->size) {
                *name = module->strings + global->name;
                return global;
            }
        }
    }
    return NULL;
}

bool module_is_instrumented(const void *function) {
    for (; modules.indexed < modules.count; modules.indexed++) {
        const struct abi_module *module = modules.items[modules.indexed];
        for (uint32_t i = 0; i < module->entry_count; i++)
            if (module->entries[i])
                table_add(&modules.entries, (uintptr_t)module->entries[i]);
    }
    return table_find(&modules.entries, (uintptr_t)function) != NULL;
}

const char *module_path_at(const void *address, uintptr_t *bias) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return "";
    *bias = found.dlfo_link_map->l_addr;
    const char *path = found.dlfo_link_map->l_name;
    return *path ? path : run_program_path;
}

bool module_is_runtime(const void *code) {
    return (const char *)code >= __ehdr_start && (const char *)code < __etext;
}
