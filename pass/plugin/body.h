// pass/plugin/body.h: one function while it is being instrumented, and the steps that do it.
//
// Hooks would hide from the analyses what the program does, so all is *planned* first. Then the
// hooks of both bodies are *emitted*, the blocks are copied to make the light body, and the
// originals become the full body. Each step is in the file that its prefix names.
#pragma once

#include "pass/plugin/emit.h"

// A plain access, or several from one site. It covers `size` bytes from `address` + `offset`.
struct access {
    LLVMValueRef instruction;
    LLVMValueRef address;
    int64_t offset, size;
    uint32_t site;
    uint32_t stretch; // Accesses of one stretch run together, with no synchronisation between.
    bool is_write;
    bool is_fixed;   // Its hook may be neither moved nor dropped.
    bool is_covered; // Another access's hook stands for it.

    // When one hook on a loop's `entry` stands for every iteration; `address` is then the first.
    struct edge entry;
    int64_t stride;
    LLVMValueRef back_edge_count;
};

struct body {
    struct emitter *emitter;
    LLVMValueRef function;
    LLVMBasicBlockRef first_block; // The block after the static allocas.
    GPtrArray *instructions;       // The program's own, in order.
    GHashTable *private_locals;
    struct shim_analysis *analysis; // While planning.
    LLVMValueRef caller;            // The position at entry.

    GArray *flags; // Of struct edge; a flag in a block has that block's first instruction.
    GPtrArray *flag_stores, *loop_headers;
    GPtrArray *comparisons; // Those that an input may have to pass.
    GArray *back_edges;     // Of struct back_edge.
    GArray *accesses;       // Of struct access.
    GPtrArray *bulk;        // Calls that access memory for the program: intrinsics and libc.
    GPtrArray *crossings;   // Calls and assembly that may leave instrumented code.
};

struct back_edge {
    struct edge edge;
    uint32_t site;
    bool is_spin;
};

void body_instrument(struct emitter *emitter, LLVMValueRef function);

// Comes before the plan, which must see each read of the cycle counter as a call.
void cycles_replace(struct emitter *emitter, LLVMValueRef function);

void coverage_plan(struct body *body);
void coverage_emit(struct body *body);
void coverage_emit_counts(struct body *body);

void comparisons_plan(struct body *body);
void comparisons_emit(struct body *body);

void loops_plan(struct body *body);
void loops_emit(struct body *body);
// Whether `loop` is innermost and holds nothing that may synchronise.
bool loops_is_quiet(struct shim_loop *loop);

void atomics_emit(struct body *body);
bool atomics_is_library_call(LLVMValueRef instruction);

void assembly_emit(struct body *body);
bool assembly_may_synchronise(LLVMValueRef instruction);
bool assembly_defines_label(LLVMValueRef assembly);

void calls_plan(struct body *body);
void calls_emit_positions(struct body *body);
void calls_emit_boundaries(struct body *body);

void accesses_plan(struct body *body);
void accesses_plan_declared(struct body *body); // Instead, where the sanitizer is turned off.
void accesses_emit(struct body *body);

void repeats_plan(struct body *body);
void merging_plan(struct body *body);

bool libc_accesses_memory(LLVMValueRef instruction);
bool libc_declares_access(LLVMValueRef instruction); // As a call of __tsan_read1() does.
bool libc_only_accesses_memory(const char *name);    // It cannot synchronise.
void libc_emit(struct body *body, LLVMValueRef call);

// The memory operands of inline assembly.
bool operands_are_in_memory(LLVMValueRef instruction);
void operands_emit(struct body *body, LLVMValueRef call);

// In both bodies, around the calls that take and give up OpenMP's locks.
void openmp_emit(struct body *body);

// Marks the module's own malloc() and its kin, if nothing else can hand out their memory.
void allocator_survey(LLVMModuleRef module);
void allocator_emit(struct body *body);
