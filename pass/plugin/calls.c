// pass/plugin/calls.c: keeps the thread's position, and marks calls that may leave our sight.
#include "pass/plugin/body.h"

#include <string.h>

// Functions that cannot synchronise, or whose synchronisation the runtime models.
static const char *const understood[] = {"pthread_*",
                                         "sem_wait",
                                         "sem_trywait",
                                         "sem_timedwait",
                                         "sem_clockwait",
                                         "sem_post",
                                         "sem_init",
                                         "sem_destroy",
                                         "sched_yield",
                                         "sleep",
                                         "usleep",
                                         "nanosleep",
                                         "clock_nanosleep",
                                         "clock_gettime",
                                         "gettimeofday",
                                         "time",
                                         "__conzz_cycles",
                                         "__conzz_kernel_step",
                                         "conzz_choose",
                                         "conzz_thread",
                                         "malloc",
                                         "calloc",
                                         "realloc",
                                         "reallocarray",
                                         "free",
                                         "aligned_alloc",
                                         "memalign",
                                         "posix_memalign",
                                         "valloc",
                                         "malloc_usable_size",
                                         "_Znwm*",
                                         "_Znam*",
                                         "_ZdlPv*",
                                         "_ZdaPv*",
                                         "__errno_location",
                                         "__ctype_*",
                                         "tolower",
                                         "toupper",
                                         "abs",
                                         "labs",
                                         "llabs",
                                         "htonl",
                                         "htons",
                                         "ntohl",
                                         "ntohs",
                                         "atoi",
                                         "atol",
                                         "atoll",
                                         "atof",
                                         "strtol",
                                         "strtoll",
                                         "strtoul",
                                         "strtoull",
                                         "strtod",
                                         "strtof",
                                         "memmem",
                                         "memrchr",
                                         "__assert_fail",
                                         "abort",
                                         "__stack_chk_fail",
                                         "__dynamic_cast",
                                         "_ZSt11_Hash_bytesPKvmm",
                                         "_ZSt18_Rb_tree_*",
                                         "_ZSt28_Rb_tree_*",
                                         "_ZSt29_Rb_tree_*",
                                         "_ZNSt8__detail15_List_node_base*",
                                         "_ZNSt6chrono3_V2*",
                                         "_ZNSt6thread*",
                                         "_ZNSt18condition_variable*",
                                         "_ZNSt7__cxx1112basic_string*",
                                         "_ZNSa*",
                                         "_ZNKSt8__detail20_Prime_rehash_policy*",
                                         "_ZSt9terminatev",
                                         "getpid",
                                         "gettid",
                                         "clock",
                                         "sched_getcpu",
                                         "__tsan_*",
                                         "Annotate*",
                                         "WTFAnnotate*",
                                         "__ubsan_*",
                                         "__asan_*",
                                         "__sanitizer_*",
                                         NULL};

// Each also with the suffix f or l.
static const char *const mathematics[] = {
    "acos",      "acosh",    "asin",      "asinh", "atan",   "atan2",  "atanh",   "cbrt",
    "ceil",      "copysign", "cos",       "cosh",  "erf",    "erfc",   "exp",     "exp10",
    "exp2",      "expm1",    "fabs",      "fdim",  "floor",  "fma",    "fmax",    "fmin",
    "fmod",      "frexp",    "hypot",     "ilogb", "ldexp",  "llrint", "llround", "log",
    "log10",     "log1p",    "log2",      "logb",  "lrint",  "lround", "modf",    "nearbyint",
    "nextafter", "pow",      "remainder", "rint",  "round",  "scalbn", "sin",     "sincos",
    "sinh",      "sqrt",     "tan",       "tanh",  "tgamma", "trunc",  NULL};

static bool is_understood(const char *name) {
    if (ir_name_matches(name, understood) || ir_name_matches(name, mathematics) ||
        libc_only_accesses_memory(name))
        return true;
    if (!g_str_has_suffix(name, "f") && !g_str_has_suffix(name, "l"))
        return false;
    g_autofree char *stem = g_strndup(name, strlen(name) - 1);
    return ir_name_matches(stem, mathematics);
}

static bool may_cross(LLVMValueRef instruction) {
    LLVMValueRef assembly = ir_assembly(instruction);
    if (assembly != NULL)
        return shim_assembly_touches_memory(assembly) && !assembly_may_synchronise(instruction);
    if (!ir_is_real_call(instruction) || atomics_is_library_call(instruction))
        return false;
    LLVMValueRef callee = ir_callee(instruction);
    if (callee == NULL)
        return ir_is_plain_pointer(LLVMGetCalledValue(instruction));
    if (!ir_is_defined_here(callee))
        return !is_understood(ir_name(callee));
    LLVMLinkage linkage = LLVMGetLinkage(callee);
    return linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage;
}

void calls_plan(struct body *body) {
    for (unsigned at = 0; at < body->instructions->len; at++)
        if (may_cross(body->instructions->pdata[at]))
            g_ptr_array_add(body->crossings, body->instructions->pdata[at]);
}

static uint32_t site_of(struct emitter *emitter, LLVMValueRef call) {
    LLVMValueRef callee = ir_callee(call);
    struct site_action action = {ir_assembly(call) != NULL ? ABI_SITE_ASSEMBLY : ABI_SITE_CALL,
                                 .callee = callee != NULL ? ir_name(callee) : NULL};
    if (g_strcmp0(action.callee, "pthread_barrier_wait") == 0 && LLVMGetFirstUse(call) == NULL)
        action.failure_order = ABI_IGNORES_RESULT;
    return sites_add(&emitter->sites, call, action);
}

static void store_position(struct emitter *emitter, LLVMValueRef position) {
    emit_store(emitter, position, emitter->thread, offsetof(struct abi_thread, position));
}

// Nothing may stand between a musttail call and its return, so the function is left at the call.
static LLVMValueRef point_of_leaving(LLVMValueRef exit) {
    LLVMValueRef previous = LLVMGetPreviousInstruction(exit);
    if (previous != NULL && LLVMIsABitCastInst(previous))
        previous = LLVMGetPreviousInstruction(previous);
    return previous != NULL && shim_is_must_tail(previous) ? previous : exit;
}

void calls_emit_positions(struct body *body) {
    struct emitter *emitter = body->emitter;
    bool has_stored = false;
    for (unsigned at = 0; at < body->instructions->len; at++) {
        LLVMValueRef call = body->instructions->pdata[at];
        if (!ir_is_real_call(call) || shim_is_must_tail(call))
            continue;
        uint32_t site = site_of(emitter, call);
        emit_at(emitter, call, call);
        store_position(emitter, emit_position(emitter, site));
        has_stored = true;
    }
    for (unsigned at = 0; has_stored && at < body->instructions->len; at++) {
        LLVMValueRef exit = body->instructions->pdata[at];
        if (LLVMIsAReturnInst(exit) || LLVMIsAResumeInst(exit)) {
            emit_at(emitter, point_of_leaving(exit), exit);
            store_position(emitter, body->caller);
        }
    }
}

static void emit_boundary(struct emitter *emitter, LLVMValueRef before, LLVMValueRef call,
                          LLVMValueRef callee, uint32_t site) {
    emit_at(emitter, before, call);
    EMIT_HOOK(emitter, NEAR_PREFIX "boundary", callee, emit_position(emitter, site));
}

void calls_emit_boundaries(struct body *body) {
    struct emitter *emitter = body->emitter;
    LLVMValueRef unknown = LLVMConstNull(emitter->pointer);
    g_autoptr(GHashTable) landing_pads = g_hash_table_new(NULL, NULL);
    for (unsigned at = 0; at < body->crossings->len; at++) {
        LLVMValueRef call = body->crossings->pdata[at];
        uint32_t site = site_of(emitter, call);
        bool is_assembly = ir_assembly(call) != NULL;
        LLVMValueRef callee = is_assembly ? unknown : LLVMGetCalledValue(call);
        emit_boundary(emitter, call, call, callee, site);
        if (is_assembly || shim_is_must_tail(call))
            continue;
        if (!ir_call_has_attribute(call, "noreturn"))
            emit_boundary(emitter, ir_after(call), call, callee, site);
        // Several calls share a landing pad, so there the callee is not known.
        if (LLVMIsAInvokeInst(call) && g_hash_table_add(landing_pads, LLVMGetUnwindDest(call)))
            emit_boundary(emitter, shim_block_start(LLVMGetUnwindDest(call)), call, unknown, site);
    }
}
