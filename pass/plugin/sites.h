// pass/plugin/sites.h: gathers one module's strings, frames and sites (see common/format/abi.h).
#pragma once

#include "common/format/abi.h"
#include "pass/plugin/ir.h"

struct site_table {
    GString *strings;
    GArray *frames; // Of struct abi_frame.
    GArray *sites;  // Of struct abi_site.

    GArray *frame_files;        // Of struct source_file *, one for each frame.
    GHashTable *string_offsets; // By text.
    GHashTable *frame_indexes;  // By debug location.
    GHashTable *files;          // By directory and name.

    // The function in hand.
    GHashTable *site_indexes; // By all that makes two sites differ.
    uint32_t first_site;
};

// What happens at a site.
struct site_action {
    enum abi_site_kind kind;
    const char *callee; // May be NULL.
    uint8_t order, failure_order, flags;
};

void sites_init(struct site_table *table);
void sites_clear(struct site_table *table);

uint32_t sites_string(struct site_table *table, const char *text);

// Starts the sites of `function` with its entry.
void sites_begin_function(struct site_table *table, LLVMValueRef function);

// Returns the site's index in its function. Copies of one piece of source share a site.
uint32_t sites_add(struct site_table *table, LLVMValueRef instruction, struct site_action action);

// The site of a write also stands for a read.
void sites_note_read(struct site_table *table, uint32_t write);

// The debug location of the line on which `function` starts, or NULL.
LLVMMetadataRef sites_function_location(LLVMValueRef function);
