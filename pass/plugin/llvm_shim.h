// pass/plugin/llvm_shim.h: what the pass needs from LLVM and LLVM-C does not offer.
//
// The shim decides nothing. Strings that it returns belong to LLVM and are not terminated.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The pass itself, which the shim registers at the end of the pipeline. True if it changed
// `module`.
bool module_instrument(LLVMModuleRef module);

// Registered at the start of the pipeline, where each function is still as it was written. It
// changes nothing.
void traits_survey(LLVMModuleRef module);

// Just after that, before the functions that it looks for are inlined. True if it changed `module`.
bool kernel_mark_functions(LLVMModuleRef module);

struct shim_text {
    const char *start;
    size_t size;
};

// Values and instructions.

LLVMValueRef shim_strip_casts(LLVMValueRef value); // Aliases that cannot be replaced too.
LLVMValueRef shim_underlying_object(LLVMValueRef pointer);
bool shim_may_be_captured(LLVMValueRef pointer);
bool shim_is_address_taken(LLVMValueRef function);
bool shim_is_vptr_access(LLVMValueRef instruction);
bool shim_constant_string(LLVMValueRef pointer, struct shim_text *text);
struct shim_text shim_assembly_text(LLVMValueRef assembly);
struct shim_text shim_assembly_constraints(LLVMValueRef assembly);
bool shim_assembly_is_intel(LLVMValueRef assembly);
bool shim_assembly_touches_memory(LLVMValueRef assembly);
bool shim_only_reads_memory(LLVMValueRef call);
bool shim_is_must_tail(LLVMValueRef instruction);
LLVMAtomicOrdering shim_ordering(LLVMValueRef instruction); // On success, for a compare-and-swap.
bool shim_is_signal_fence(LLVMValueRef instruction);

// Debug locations.

struct shim_location {
    struct shim_text function; // The linkage name where there is one.
    struct shim_text directory, file;
    unsigned line, column;
    unsigned function_line; // 0 if the function starts in another file.
    LLVMMetadataRef subprogram, inlined_at;
};

struct shim_location shim_describe_location(LLVMMetadataRef location);

// Changing the module.

void shim_add_constructor(LLVMModuleRef module, LLVMValueRef function, int priority);
void shim_add_destructor(LLVMModuleRef module, LLVMValueRef function, int priority);
// Gives a call of inline assembly another text, in AT&T syntax, and keeps it in its place.
void shim_set_assembly_text(LLVMValueRef call, const char *text);
uint64_t shim_case_value(LLVMValueRef switch_instruction, unsigned index);
void shim_keep_unwind_table(LLVMValueRef function);
void shim_set_branch_weights(LLVMValueRef branch, uint32_t taken, uint32_t not_taken);

// Leaves only the static allocas in the entry block. Returns the new block that holds the rest.
LLVMBasicBlockRef shim_split_entry(LLVMValueRef function);

// Copies `first` and all later blocks to the function's end. Returns the copy of `first`.
LLVMBasicBlockRef shim_clone_blocks(LLVMBasicBlockRef first);

// These three return the instruction before which new code goes, or NULL if there is no place.
LLVMValueRef shim_block_start(LLVMBasicBlockRef block);
LLVMValueRef shim_rarely_if(LLVMValueRef condition, LLVMValueRef before);
// An edge that cannot be split (computed goto, unwinding) gives `terminator` itself.
LLVMValueRef shim_on_edge(LLVMValueRef terminator, unsigned successor);

// Analyses, valid until the function's control flow changes.

struct shim_analysis;
struct shim_loop;

struct shim_analysis *shim_analyse(LLVMValueRef function);
void shim_analysis_free(struct shim_analysis *analysis);

// NULL for the entry block and for unreachable ones.
LLVMBasicBlockRef shim_immediate_dominator(struct shim_analysis *analysis, LLVMBasicBlockRef block);
bool shim_dominates(struct shim_analysis *analysis, LLVMBasicBlockRef one, LLVMBasicBlockRef other);
bool shim_post_dominates(struct shim_analysis *analysis, LLVMBasicBlockRef one,
                         LLVMBasicBlockRef other);
LLVMBasicBlockRef shim_only_predecessor(LLVMBasicBlockRef block);

// Every cycle, irreducible or not, holds at least one such edge.
bool shim_is_back_edge(struct shim_analysis *analysis, LLVMBasicBlockRef from,
                       LLVMBasicBlockRef to);

struct shim_loop_shape {
    LLVMBasicBlockRef header;
    LLVMBasicBlockRef entering;      // The only block outside that leads to the header, or NULL.
    LLVMBasicBlockRef exiting_latch; // The only latch if it is also the only way out, or NULL.
    const LLVMBasicBlockRef *blocks;
    size_t block_count;
    bool is_innermost;
};

struct shim_loop *shim_loop_of(struct shim_analysis *analysis, LLVMBasicBlockRef block);
struct shim_loop_shape shim_loop_shape_of(struct shim_loop *loop);
bool shim_loop_is_bounded(struct shim_analysis *analysis, struct shim_loop *loop);

// False unless the answer, in bytes, is a constant.
bool shim_distance(struct shim_analysis *analysis, LLVMValueRef from, LLVMValueRef to,
                   int64_t *distance);
bool shim_stride(struct shim_analysis *analysis, struct shim_loop *loop, LLVMValueRef pointer,
                 int64_t *stride);

// Compute, at the end of the loop's entering block, the exact number of back edges taken (64 bits)
// and a pointer's value in the first iteration. NULL where that cannot be done.
LLVMValueRef shim_expand_back_edge_count(struct shim_analysis *analysis, struct shim_loop *loop);
LLVMValueRef shim_expand_first_value(struct shim_analysis *analysis, struct shim_loop *loop,
                                     LLVMValueRef pointer);

#ifdef __cplusplus
}
#endif
