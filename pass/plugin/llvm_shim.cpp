// pass/plugin/llvm_shim.cpp: the plugin's entry point, and thin C views of LLVM's C++ interface.
#include "pass/plugin/llvm_shim.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#if LLVM_VERSION_MAJOR >= 16
#include <llvm/TargetParser/Triple.h>
#else
#include <llvm/ADT/Triple.h>
#endif
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

using namespace llvm;

struct shim_analysis {
    explicit shim_analysis(Function &function)
        : known_library(Triple(function.getParent()->getTargetTriple())), library(known_library),
          assumptions(function), dominators(function), post_dominators(function), loops(dominators),
          evolution(function, library, assumptions, dominators, loops),
#if LLVM_VERSION_MAJOR >= 22
          expander(evolution, "conzz", false) {
#else
          expander(evolution, function.getParent()->getDataLayout(), "conzz", false) {
#endif
        SmallVector<Edge, 16> found;
        FindFunctionBackedges(function, found);
        back_edges.insert(found.begin(), found.end());
    }

    using Edge = std::pair<const BasicBlock *, const BasicBlock *>;
    TargetLibraryInfoImpl known_library;
    TargetLibraryInfo library;
    AssumptionCache assumptions;
    DominatorTree dominators;
    PostDominatorTree post_dominators;
    LoopInfo loops;
    ScalarEvolution evolution;
    SCEVExpander expander;
    DenseSet<Edge> back_edges;
};

namespace {

struct ConzzPass : PassInfoMixin<ConzzPass> {
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        return module_instrument(wrap(&module)) ? PreservedAnalyses::none()
                                                : PreservedAnalyses::all();
    }
    static bool isRequired() { return true; }
};

struct ConzzSurvey : PassInfoMixin<ConzzSurvey> {
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        traits_survey(wrap(&module));
        return kernel_mark_functions(wrap(&module)) ? PreservedAnalyses::none()
                                                    : PreservedAnalyses::all();
    }
    static bool isRequired() { return true; }
};

// LLVM's own answer counts a volatile access as a capture, though it gives the address to no
// thread.
struct CaptureFinder : CaptureTracker {
    void tooManyUses() override { is_captured = true; }
#if LLVM_VERSION_MAJOR >= 21
    Action captured(const Use *use, UseCaptureInfo) override { return note(use) ? Stop : Continue; }
#else
    bool captured(const Use *use) override { return note(use); }
#endif
    bool note(const Use *use) {
        bool is_access = isa<LoadInst>(use->getUser()) ||
                         (isa<StoreInst>(use->getUser()) &&
                          use->getOperandNo() == StoreInst::getPointerOperandIndex());
        return is_captured |= !is_access;
    }
    bool is_captured = false;
};

shim_text text_of(StringRef text) { return {text.empty() ? "" : text.data(), text.size()}; }

Loop *loop_from(shim_loop *loop) { return reinterpret_cast<Loop *>(loop); }

bool constant_of(const SCEV *value, int64_t *result) {
    const auto *constant = dyn_cast<SCEVConstant>(value);
    if (constant == nullptr || !constant->getAPInt().isSignedIntN(32))
        return false;
    *result = constant->getAPInt().getSExtValue();
    return true;
}

LLVMValueRef expand_before(shim_analysis *analysis, Loop *loop, const SCEV *value) {
    // A recurrence of an outer loop would cost that loop a new counter, in the light body too.
    analysis->expander.disableCanonicalMode();
    Instruction *before = loop->getLoopPredecessor()->getTerminator();
    bool lacks_preheader = SCEVExprContains(value, [](const SCEV *part) {
        const auto *recurrence = dyn_cast<SCEVAddRecExpr>(part);
        return recurrence != nullptr && !(recurrence->getLoop()->getLoopPreheader() != nullptr &&
                                          recurrence->getLoop()->getLoopLatch() != nullptr);
    });
#if LLVM_VERSION_MAJOR >= 15
    bool is_safe = analysis->expander.isSafeToExpandAt(value, before);
#else
    bool is_safe = isSafeToExpandAt(value, before, analysis->evolution);
#endif
    if (lacks_preheader || !is_safe)
        return nullptr;
    return wrap(analysis->expander.expandCodeFor(value, value->getType(), before));
}

} // namespace

// Clang registers its sanitizers after its plugins, so they run after this pass.
extern "C" LLVM_EXTERNAL_VISIBILITY PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "conzz", CONZZ_VERSION, [](PassBuilder &builder) {
                builder.registerPipelineStartEPCallback(
                    [](ModulePassManager &passes, auto...) { passes.addPass(ConzzSurvey()); });
                builder.registerOptimizerLastEPCallback(
                    [](ModulePassManager &passes, auto...) { passes.addPass(ConzzPass()); });
            }};
}

LLVMValueRef shim_strip_casts(LLVMValueRef value) {
    Value *stripped = unwrap(value)->stripPointerCasts();
    auto *alias = dyn_cast<GlobalAlias>(stripped);
    if (alias != nullptr && !alias->isInterposable())
        return shim_strip_casts(wrap(alias->getAliasee()));
    return wrap(stripped);
}

LLVMValueRef shim_underlying_object(LLVMValueRef pointer) {
    return wrap(getUnderlyingObject(unwrap(pointer), 16));
}

bool shim_may_be_captured(LLVMValueRef pointer) {
    CaptureFinder finder;
    PointerMayBeCaptured(unwrap(pointer), &finder, 4096);
    return finder.is_captured;
}

uint64_t shim_case_value(LLVMValueRef switch_instruction, unsigned index) {
    return (unwrap<SwitchInst>(switch_instruction)->case_begin() + index)
        ->getCaseValue()
        ->getZExtValue();
}

bool shim_is_address_taken(LLVMValueRef function) {
    return unwrap<Function>(function)->hasAddressTaken();
}

bool shim_is_vptr_access(LLVMValueRef instruction) {
    MDNode *tag = unwrap<Instruction>(instruction)->getMetadata(LLVMContext::MD_tbaa);
    return tag != nullptr && tag->isTBAAVtableAccess();
}

bool shim_constant_string(LLVMValueRef pointer, shim_text *text) {
    StringRef found;
    bool is_constant = getConstantStringInfo(unwrap(pointer), found);
    *text = text_of(found);
    return is_constant;
}

shim_text shim_assembly_text(LLVMValueRef assembly) {
    return text_of(unwrap<InlineAsm>(assembly)->getAsmString());
}

bool shim_assembly_is_intel(LLVMValueRef assembly) {
    return unwrap<InlineAsm>(assembly)->getDialect() == InlineAsm::AD_Intel;
}

void shim_set_assembly_text(LLVMValueRef call, const char *text) {
    auto *user = unwrap<CallBase>(call);
    auto *old = cast<InlineAsm>(user->getCalledOperand());
    user->setCalledOperand(InlineAsm::get(old->getFunctionType(), text, old->getConstraintString(),
                                          true, old->isAlignStack()));
}

shim_text shim_assembly_constraints(LLVMValueRef assembly) {
    StringRef constraints = unwrap<InlineAsm>(assembly)->getConstraintString();
    return {constraints.data(), constraints.size()};
}

bool shim_assembly_touches_memory(LLVMValueRef assembly) {
    StringRef constraints = unwrap<InlineAsm>(assembly)->getConstraintString();
    return constraints.contains("~{memory}") || constraints.contains('*');
}

bool shim_only_reads_memory(LLVMValueRef call) { return unwrap<CallBase>(call)->onlyReadsMemory(); }

bool shim_is_must_tail(LLVMValueRef instruction) {
    auto *call = dyn_cast<CallInst>(unwrap(instruction));
    return call != nullptr && call->isMustTailCall();
}

LLVMAtomicOrdering shim_ordering(LLVMValueRef instruction) {
    if (auto *fence = dyn_cast<FenceInst>(unwrap(instruction)))
        return static_cast<LLVMAtomicOrdering>(fence->getOrdering());
    if (LLVMIsAAtomicCmpXchgInst(instruction) != nullptr)
        return LLVMGetCmpXchgSuccessOrdering(instruction);
    return unwrap<Instruction>(instruction)->isAtomic() ? LLVMGetOrdering(instruction)
                                                        : LLVMAtomicOrderingNotAtomic;
}

bool shim_is_signal_fence(LLVMValueRef instruction) {
    auto *fence = dyn_cast<FenceInst>(unwrap(instruction));
    return fence != nullptr && fence->getSyncScopeID() == SyncScope::SingleThread;
}

shim_location shim_describe_location(LLVMMetadataRef location) {
    const auto *place = cast<DILocation>(unwrap(location));
    const DISubprogram *function = place->getScope()->getSubprogram();
    StringRef linkage_name = function->getLinkageName();
    return {text_of(linkage_name.empty() ? function->getName() : linkage_name),
            text_of(place->getDirectory()),
            text_of(place->getFilename()),
            place->getLine(),
            place->getColumn(),
            function->getFilename() == place->getFilename() ? function->getLine() : 0,
            wrap(function),
            wrap(place->getInlinedAt())};
}

void shim_add_constructor(LLVMModuleRef module, LLVMValueRef function, int priority) {
    appendToGlobalCtors(*unwrap(module), unwrap<Function>(function), priority);
}

void shim_add_destructor(LLVMModuleRef module, LLVMValueRef function, int priority) {
    appendToGlobalDtors(*unwrap(module), unwrap<Function>(function), priority);
}

void shim_keep_unwind_table(LLVMValueRef function) {
#if LLVM_VERSION_MAJOR >= 15
    unwrap<Function>(function)->setUWTableKind(UWTableKind::Default);
#else
    unwrap<Function>(function)->setHasUWTable();
#endif
}

void shim_set_branch_weights(LLVMValueRef branch, uint32_t taken, uint32_t not_taken) {
    auto *instruction = unwrap<Instruction>(branch);
    MDNode *weights = MDBuilder(instruction->getContext()).createBranchWeights(taken, not_taken);
    instruction->setMetadata(LLVMContext::MD_prof, weights);
}

LLVMBasicBlockRef shim_split_entry(LLVMValueRef function) {
    BasicBlock &entry = unwrap<Function>(function)->getEntryBlock();
    BasicBlock *rest = entry.splitBasicBlock(entry.begin());
    for (Instruction &instruction : make_early_inc_range(*rest)) {
        auto *local = dyn_cast<AllocaInst>(&instruction);
        if (local != nullptr && isa<ConstantInt>(local->getArraySize()))
            local->moveBefore(entry, entry.getTerminator()->getIterator());
    }
    return wrap(rest);
}

LLVMBasicBlockRef shim_clone_blocks(LLVMBasicBlockRef first) {
    Function *function = unwrap(first)->getParent();
    SmallVector<BasicBlock *, 32> blocks;
    for (BasicBlock &block : make_range(unwrap(first)->getIterator(), function->end()))
        blocks.push_back(&block);
    ValueToValueMapTy copies;
    for (BasicBlock *&block : blocks) {
        BasicBlock *copy = CloneBasicBlock(block, copies, "", function);
        copies[block] = copy;
        block = copy;
    }
    remapInstructionsInBlocks(blocks, copies);
    return wrap(blocks.front());
}

LLVMValueRef shim_block_start(LLVMBasicBlockRef block) {
    auto start = unwrap(block)->getFirstInsertionPt();
    return start == unwrap(block)->end() ? nullptr : wrap(&*start);
}

LLVMValueRef shim_rarely_if(LLVMValueRef condition, LLVMValueRef before) {
    MDNode *weights = MDBuilder(unwrap(before)->getContext()).createBranchWeights(1, 100000);
    return wrap(
        SplitBlockAndInsertIfThen(unwrap(condition), unwrap<Instruction>(before), false, weights));
}

LLVMValueRef shim_on_edge(LLVMValueRef terminator, unsigned successor) {
    auto *branch = unwrap<Instruction>(terminator);
    BasicBlock *to = branch->getSuccessor(successor);
    if (branch->getNumSuccessors() == 1 || to->isEHPad() || isa<IndirectBrInst>(branch) ||
        isa<CallBrInst>(branch))
        return terminator;
    if (to->getUniquePredecessor() != nullptr)
        return shim_block_start(wrap(to));
    auto options = CriticalEdgeSplittingOptions().setMergeIdenticalEdges().setKeepOneInputPHIs();
    BasicBlock *between = SplitCriticalEdge(branch, successor, options);
    return between == nullptr ? terminator : wrap(between->getTerminator());
}

shim_analysis *shim_analyse(LLVMValueRef function) {
    return new shim_analysis(*unwrap<Function>(function));
}

void shim_analysis_free(shim_analysis *analysis) { delete analysis; }

LLVMBasicBlockRef shim_immediate_dominator(shim_analysis *analysis, LLVMBasicBlockRef block) {
    DomTreeNode *node = analysis->dominators.getNode(unwrap(block));
    return node == nullptr || node->getIDom() == nullptr ? nullptr
                                                         : wrap(node->getIDom()->getBlock());
}

bool shim_dominates(shim_analysis *analysis, LLVMBasicBlockRef one, LLVMBasicBlockRef other) {
    return analysis->dominators.dominates(unwrap(one), unwrap(other));
}

bool shim_post_dominates(shim_analysis *analysis, LLVMBasicBlockRef one, LLVMBasicBlockRef other) {
    return analysis->post_dominators.dominates(unwrap(one), unwrap(other));
}

LLVMBasicBlockRef shim_only_predecessor(LLVMBasicBlockRef block) {
    return wrap(unwrap(block)->getUniquePredecessor());
}

bool shim_is_back_edge(shim_analysis *analysis, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    return analysis->back_edges.contains({unwrap(from), unwrap(to)});
}

shim_loop *shim_loop_of(shim_analysis *analysis, LLVMBasicBlockRef block) {
    return reinterpret_cast<shim_loop *>(analysis->loops.getLoopFor(unwrap(block)));
}

shim_loop_shape shim_loop_shape_of(shim_loop *handle) {
    Loop *loop = loop_from(handle);
    BasicBlock *latch = loop->getLoopLatch();
    return {wrap(loop->getHeader()),
            wrap(loop->getLoopPredecessor()),
            wrap(latch == loop->getExitingBlock() ? latch : nullptr),
            reinterpret_cast<const LLVMBasicBlockRef *>(loop->getBlocks().data()),
            loop->getNumBlocks(),
            loop->isInnermost()};
}

bool shim_loop_is_bounded(shim_analysis *analysis, shim_loop *loop) {
    return !isa<SCEVCouldNotCompute>(
        analysis->evolution.getSymbolicMaxBackedgeTakenCount(loop_from(loop)));
}

bool shim_distance(shim_analysis *analysis, LLVMValueRef from, LLVMValueRef to, int64_t *distance) {
    ScalarEvolution &evolution = analysis->evolution;
    return constant_of(
        evolution.getMinusSCEV(evolution.getSCEV(unwrap(to)), evolution.getSCEV(unwrap(from))),
        distance);
}

bool shim_stride(shim_analysis *analysis, shim_loop *loop, LLVMValueRef pointer, int64_t *stride) {
    const SCEV *value = analysis->evolution.getSCEV(unwrap(pointer));
    *stride = 0;
    if (analysis->evolution.isLoopInvariant(value, loop_from(loop)))
        return true;
    const auto *recurrence = dyn_cast<SCEVAddRecExpr>(value);
    return recurrence != nullptr && recurrence->getLoop() == loop_from(loop) &&
           constant_of(recurrence->getStepRecurrence(analysis->evolution), stride);
}

LLVMValueRef shim_expand_back_edge_count(shim_analysis *analysis, shim_loop *loop) {
    ScalarEvolution &evolution = analysis->evolution;
    const SCEV *count = evolution.getBackedgeTakenCount(loop_from(loop));
    if (isa<SCEVCouldNotCompute>(count) || evolution.getTypeSizeInBits(count->getType()) > 64)
        return nullptr;
    Type *wide = Type::getInt64Ty(evolution.getContext());
    return expand_before(analysis, loop_from(loop), evolution.getNoopOrZeroExtend(count, wide));
}

LLVMValueRef shim_expand_first_value(shim_analysis *analysis, shim_loop *loop,
                                     LLVMValueRef pointer) {
    const SCEV *value = analysis->evolution.getSCEV(unwrap(pointer));
    const auto *recurrence = dyn_cast<SCEVAddRecExpr>(value);
    if (recurrence != nullptr && recurrence->getLoop() == loop_from(loop))
        value = recurrence->getStart();
    return expand_before(analysis, loop_from(loop), value);
}
