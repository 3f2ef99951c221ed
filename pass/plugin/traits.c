#include "pass/plugin/traits.h"

#include <llvm-c/DebugInfo.h>

#include "common/format/hash.h"
#include "pass/plugin/helper.h"
#include "pass/plugin/origins.h"

// By place_key(): the traits, and above them the subject.
static GHashTable *surveyed;

// Line 0 stands for the whole function.
static void *place_key(LLVMMetadataRef subprogram, unsigned line, unsigned column) {
    return GSIZE_TO_POINTER(hash_roll((uintptr_t)subprogram, (uint64_t)line << 32 | column));
}

static uint64_t look_up(void *key) { return GPOINTER_TO_SIZE(g_hash_table_lookup(surveyed, key)); }

// The operations of one macro share a place.
static void add(void *key, uint64_t traits, uint64_t subject) {
    uint64_t old = look_up(key);
    if (traits != 0 || subject != 0)
        g_hash_table_insert(surveyed, key,
                            GSIZE_TO_POINTER((old | traits) + (subject << ABI_TRAIT_BITS)));
}

void traits_apply(const struct shim_location *place, struct abi_frame *frame) {
    if (surveyed == NULL || place->subprogram == NULL)
        return;
    uint64_t found = look_up(place_key(place->subprogram, place->line, place->column)) |
                     look_up(place_key(place->subprogram, 0, 0));
    frame->traits = found & ((1U << ABI_TRAIT_BITS) - 1);
    frame->subject = found >> ABI_TRAIT_BITS & ((1U << ABI_SUBJECT_BITS) - 1);
}

static bool names_own_place(LLVMValueRef call, const struct shim_location *place) {
    static const char *const own_names[] = {"__func__*", "__FUNCTION__*", "__PRETTY_FUNCTION__*",
                                            NULL};
    const char *slash = memrchr(place->file.start, '/', place->file.size);
    const char *file = slash != NULL ? slash + 1 : place->file.start;
    size_t size = (size_t)(place->file.start + place->file.size - file);
    FOR_EACH_ARGUMENT (argument, call) {
        struct shim_text text;
        if (LLVMIsConstant(argument) && ir_is_plain_pointer(argument) &&
            shim_constant_string(argument, &text) &&
            (memmem(text.start, text.size, file, size) != NULL ||
             ir_name_matches(ir_name(shim_strip_casts(argument)), own_names)))
            return true;
    }
    return false;
}

static bool prints_parameter(LLVMValueRef call) {
    const char *name = ir_callee(call) != NULL ? ir_name(ir_callee(call)) : "";
    if (!LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call)) && !strstr(name, "printf") &&
        !g_str_has_suffix(name, "puts") && !g_str_has_prefix(name, "_ZStls"))
        return false;
    FOR_EACH_ARGUMENT (argument, call)
        if (ir_is_plain_pointer(argument) && origin_handing(argument) == HANDED_BARE)
            return true;
    return false;
}

static uint64_t subject_of(LLVMValueRef call) {
    uint64_t subject = 0;
    FOR_EACH_ARGUMENT (argument, call)
        subject += ir_is_plain_pointer(argument) ? origin_spelling(argument) : 0;
    return subject;
}

// The mangled name of a lambda's body, as of any operator(), has "cl" before its parameters.
static bool is_callback(LLVMValueRef function) {
    const char *name = ir_name(function);
    return shim_is_address_taken(function) ||
           (g_str_has_prefix(name, "_Z") && (strstr(name, "clE") || strstr(name, "clI")));
}

static void survey_function(LLVMValueRef function, GHashTable *effects) {
    struct helper helper;
    bool is_short = helper_study(&helper, function, effects);
    unsigned whole =
        (is_callback(function) ? ABI_TRAIT_CALLBACK : 0) |
        (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) ? ABI_TRAIT_VARIADIC : 0) |
        (is_short && helper_gives_up(&helper) ? ABI_TRAIT_GIVES_UP : 0);
    FOR_EACH_BLOCK (block, LLVMGetFirstBasicBlock(function)) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
            if (location == NULL || LLVMDILocationGetLine(location) == 0)
                continue;
            struct shim_location place = shim_describe_location(location);
            unsigned traits = is_short ? helper_traits(&helper, instruction) : 0;
            bool calls = ir_is_real_call(instruction);
            traits |= calls && names_own_place(instruction, &place) ? ABI_TRAIT_NAMES_PLACE : 0;
            whole |= calls && prints_parameter(instruction) ? ABI_TRAIT_PRINTS : 0;
            add(place_key(place.subprogram, place.line, place.column), traits,
                calls ? subject_of(instruction) : 0);
        }
    }
    add(place_key(LLVMGetSubprogram(function), 0, 0), whole, 0);
    helper_clear(&helper);
}

void traits_survey(LLVMModuleRef module) {
    g_clear_pointer(&surveyed, g_hash_table_unref);
    surveyed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) effects = g_hash_table_new(NULL, NULL);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function != NULL;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && LLVMGetSubprogram(function) != NULL)
            survey_function(function, effects);
}
