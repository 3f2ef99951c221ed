// pass/plugin/assembly.c: what the text of inline assembly reveals.
#include "pass/plugin/body.h"

static bool text_matches(LLVMValueRef assembly, GRegex **regex, const char *pattern) {
    if (*regex == NULL)
        *regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    struct shim_text text = shim_assembly_text(assembly);
    return g_regex_match_full(*regex, text.start, (gssize)text.size, 0, 0, NULL, NULL);
}

bool assembly_may_synchronise(LLVMValueRef instruction) {
    static GRegex *regex;
    LLVMValueRef assembly = ir_assembly(instruction);
    if (assembly == NULL)
        return ir_is_wait_intrinsic(instruction);
    // Raw bytes and calls may hide any of the others.
    return text_matches(assembly, &regex,
                        "\\b(lock|(cmp)?xchg\\w*|xadd\\w?|t?pause|rep[;\\s]+nop|[mls]fence|u?mwait|"
                        "syscall|sysenter|int|callq?|xbegin|xend)\\b|\\.byte");
}

// A second copy would define the name twice. Numbered and "%=" labels may repeat.
bool assembly_defines_label(LLVMValueRef assembly) {
    static GRegex *regex;
    return text_matches(assembly, &regex, "(^|[;\\s])[a-z_.][\\w.]*\\s*:|\\.(macro|equiv)\\b");
}

static uint8_t manner_of(LLVMValueRef instruction) {
    static GRegex *pauses, *fences;
    LLVMValueRef assembly = ir_assembly(instruction);
    if (assembly == NULL) {
        const char *name = ir_intrinsic_name(instruction);
        return g_str_has_suffix(name, ".pause")    ? ABI_ONLY_PAUSES
               : g_str_has_suffix(name, ".mfence") ? ABI_ONLY_FENCES
                                                   : 0;
    }
    if (text_matches(assembly, &pauses, "^([;\\s]|pause|rep|nop)*$"))
        return ABI_ONLY_PAUSES;
    return text_matches(assembly, &fences, "^[;\\s]*mfence[;\\s]*$") ? ABI_ONLY_FENCES : 0;
}

void assembly_emit(struct body *body) {
    struct emitter *emitter = body->emitter;
    for (unsigned at = 0; at < body->instructions->len; at++) {
        LLVMValueRef instruction = body->instructions->pdata[at];
        if (!assembly_may_synchronise(instruction))
            continue;
        uint32_t site = sites_add(&emitter->sites, instruction,
                                  (struct site_action){.kind = ABI_SITE_ASSEMBLY,
                                                       .failure_order = manner_of(instruction)});
        emit_at(emitter, instruction, instruction);
        EMIT_HOOK(emitter, "__conzz_assembly", emit_position(emitter, site));
    }
}
