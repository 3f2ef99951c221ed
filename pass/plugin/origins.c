#include "pass/plugin/origins.h"

#include "common/format/hash.h"

enum { MAX_HOPS = 16 }; // Through casts, members and aliases; it also ends `p = p + 1`.

static LLVMOpcode opcode_of(LLVMValueRef value) {
    if (LLVMIsAInstruction(value))
        return LLVMGetInstructionOpcode(value);
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMUnreachable;
}

LLVMValueRef accessed_pointer(LLVMValueRef instruction) {
    switch (opcode_of(instruction)) {
    case LLVMStore:
        return LLVMGetOperand(instruction, 1);
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return LLVMGetOperand(instruction, 0);
    default:
        return NULL;
    }
}

bool origin_is_local(LLVMValueRef pointer) {
    return LLVMIsAAllocaInst(shim_underlying_object(pointer)) != NULL;
}

// What a load gives if its variable is assigned just once; otherwise NULL.
static LLVMValueRef only_value(LLVMValueRef load) {
    LLVMValueRef variable = LLVMIsAAllocaInst(LLVMGetOperand(load, 0)), value = NULL;
    for (LLVMUseRef use = variable ? LLVMGetFirstUse(variable) : NULL; use != NULL;
         use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAStoreInst(user) || LLVMGetOperand(user, 1) != variable)
            continue;
        if (value != NULL)
            return NULL;
        value = LLVMGetOperand(user, 0);
    }
    return value;
}

// The pointer from which this one was made by a cast, a member, an index or a copy; or NULL.
static LLVMValueRef step_back(LLVMValueRef pointer) {
    LLVMOpcode opcode = opcode_of(pointer);
    if (opcode == LLVMBitCast || opcode == LLVMGetElementPtr)
        return LLVMGetOperand(pointer, 0);
    return opcode == LLVMLoad ? only_value(pointer) : NULL;
}

// The struct whose member `pointer` selects, or NULL.
static LLVMTypeRef selected_struct(LLVMValueRef pointer) {
    if (opcode_of(pointer) != LLVMGetElementPtr || LLVMGetNumOperands(pointer) < 3)
        return NULL;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? type : NULL;
}

enum handing origin_handing(LLVMValueRef pointer) {
    enum handing handing = HANDED_BARE;
    for (int hops = 0; pointer != NULL && hops < MAX_HOPS; hops++, pointer = step_back(pointer)) {
        if (LLVMIsAArgument(pointer))
            return handing;
        LLVMTypeRef selected = selected_struct(pointer);
        if (selected != NULL && LLVMCountStructElementTypes(selected) > 1)
            break;
        if (selected != NULL)
            handing = HANDED_WRAPPED;
    }
    return HANDED_NOT;
}

static bool is_writable_global(LLVMValueRef value) {
    return LLVMIsAGlobalVariable(value) && !LLVMIsGlobalConstant(value);
}

// LLVM makes names unique with endings such as ".3", which depend on the rest of the file.
static uint64_t hash_name(const char *name) {
    const char *dot = strrchr(name, '.');
    return hash_bytes(name, dot && g_ascii_isdigit(dot[1]) ? (size_t)(dot - name) : strlen(name));
}

uint64_t origin_spelling(LLVMValueRef pointer) {
    uint64_t spelling = 0;
    for (int hops = 0; pointer != NULL && hops < MAX_HOPS; hops++, pointer = step_back(pointer)) {
        LLVMTypeRef selected = selected_struct(pointer);
        const char *name = selected != NULL ? LLVMGetStructName(selected) : NULL;
        if (selected != NULL)
            spelling = hash_roll(spelling ^ hash_name(name != NULL ? name : ""),
                                 LLVMConstIntGetZExtValue(LLVMGetOperand(pointer, 2)));
        if (is_writable_global(pointer))
            spelling = hash_roll(spelling, hash_name(ir_name(pointer)));
    }
    return spelling;
}

// Of all that is stored through `pointer`, which is a local variable or a part of one.
static unsigned origin_of_contents(GHashTable *known, LLVMValueRef pointer) {
    unsigned origin = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use != NULL; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = opcode_of(user);
        if (opcode == LLVMStore && LLVMGetOperand(user, 1) == pointer)
            origin |= origin_of(known, LLVMGetOperand(user, 0));
        else if (opcode == LLVMBitCast || opcode == LLVMGetElementPtr)
            origin |= origin_of_contents(known, user);
        else if (ir_is_real_call(user) || g_str_has_prefix(ir_intrinsic_name(user), "llvm.mem"))
            origin |= ORIGIN_OUTSIDE;
    }
    return origin;
}

static unsigned origin_of_load(GHashTable *known, LLVMValueRef load) {
    LLVMValueRef pointer = LLVMGetOperand(load, 0), object = shim_underlying_object(pointer);
    if (LLVMIsAAllocaInst(object))
        return origin_of_contents(known, object);
    if (LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object))
        return 0;
    if (is_atomic_operation(load) || LLVMGetVolatile(load))
        return origin_of(known, pointer) | ORIGIN_OUTSIDE;
    return origin_of(known, pointer) | (origin_handing(pointer) == HANDED_BARE ? 0 : ORIGIN_STATE);
}

static bool is_expectation(LLVMValueRef operand) {
    return LLVMIsAConstantInt(operand) && !LLVMIsNull(operand) &&
           (LLVMGetIntTypeWidth(LLVMTypeOf(operand)) > 64 ||
            LLVMConstIntGetSExtValue(operand) != -1);
}

static unsigned origin_of_operation(GHashTable *known, LLVMValueRef value) {
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMLoad)
        return origin_of_load(known, value);
    if (opcode == LLVMAlloca)
        return origin_of_contents(known, value);
    bool is_call = opcode == LLVMCall || opcode == LLVMInvoke;
    bool is_pure = is_call && shim_only_reads_memory(value) && LLVMGetNumArgOperands(value) > 0;
    unsigned origin = (is_call && !is_pure) || accessed_pointer(value) ? ORIGIN_OUTSIDE : 0;
    for (int at = 0; at < LLVMGetNumOperands(value); at++) {
        LLVMValueRef operand = LLVMGetOperand(value, (unsigned)at);
        origin |= origin_of(known, operand);
        if (opcode == LLVMICmp && is_expectation(operand))
            origin |= ORIGIN_EXPECTATION;
    }
    return origin;
}

unsigned origin_of(GHashTable *known, LLVMValueRef value) {
    if (LLVMIsAArgument(value))
        return ORIGIN_PARAMETER;
    if (is_writable_global(value))
        return ORIGIN_GLOBAL;
    if (!LLVMIsAInstruction(value) && !LLVMIsAConstantExpr(value))
        return 0;
    void *found;
    if (g_hash_table_lookup_extended(known, value, NULL, &found))
        return GPOINTER_TO_UINT(found);
    g_hash_table_insert(known, value, NULL); // A cycle adds nothing.
    unsigned origin = origin_of_operation(known, value);
    g_hash_table_insert(known, value, GUINT_TO_POINTER(origin));
    return origin;
}
