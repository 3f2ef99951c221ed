#include "runtime/arch/fast_path/switch.h"

#include <asm/hwcap2.h>
#include <stdint.h>
#include <sys/auxv.h>

struct context_frame {
    uint32_t vector_control;
    uint16_t float_control;
    void *thread_pointer;
    uint64_t registers[6];
    const void *code;
};

bool switch_is_possible(void) { return getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE; }

void *context_make(void *stack, const void *code, void *thread_pointer) {
    struct context_frame *frame = (struct context_frame *)stack - 1;
    *frame = (struct context_frame){
        .vector_control = __builtin_ia32_stmxcsr(), .thread_pointer = thread_pointer, .code = code};
    __asm__("fnstcw %0" : "=m"(frame->float_control));
    return frame;
}
