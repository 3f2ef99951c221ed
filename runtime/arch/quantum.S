// The hook at a loop's back edge. It passes on where it has put the registers that survive a call,
// which with the frames above them are all of the thread's state.
        .text
        .globl __conzz_quantum
        .type __conzz_quantum, @function
__conzz_quantum:
        .cfi_startproc
        .irp register, rbx, rbp, r12, r13, r14, r15, rbx
        push %\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov %rsp, %rsi
        call quantum_with_state
        add $56, %rsp
        .cfi_adjust_cfa_offset -56
        ret
        .cfi_endproc
        .size __conzz_quantum, . - __conzz_quantum

        .section .note.GNU-stack, "", @progbits
