	.text
	.file	"bugs.c"
	.globl	main
	.p2align	4, 0x90
	.type	main,@function
main:
.Lfunc_begin0:
	.file	1 "/tmp/example" "bugs.c"
	.loc	1 137 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$56, %rsp
	.cfi_def_cfa_offset 112
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movq	%rsi, %r12
	movl	%edi, %ebx
.Ltmp0:
	.loc	1 137 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r13
	movl	%fs:(%r13), %ebp
	imulq	$1540483477, %rbp, %rax
	leaq	.L__conzz_function(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r13), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r13), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB0_14
	movl	8(%rax,%rcx), %eax
	testl	$-2147483648, %eax
	jne	.LBB0_15
.LBB0_2:
	.loc	1 0 0 is_stmt 0
	movb	$1, .L__conzz_edges(%rip)
	movl	$2, %ecx
	cmpl	$2, %ebx
	.loc	1 144 35 is_stmt 1 discriminator 2
	jne	.LBB0_12
	.loc	1 0 35 is_stmt 0
	movq	%rbp, 8(%rsp)
	movq	8(%r12), %rbp
	leaq	main.tests+8(%rip), %r12
	xorl	%r14d, %r14d
	leal	3(%rax), %r15d
	movq	%rax, 24(%rsp)
	addl	$1, %eax
	movl	%eax, 16(%rsp)
	.p2align	4, 0x90
.LBB0_4:
	.loc	1 145 39 is_stmt 1
	movq	-8(%r12), %rsi
	.loc	1 145 13 is_stmt 0
	movl	%r15d, %fs:(%r13)
	movq	%rbp, %rdi
	callq	strcmp@PLT
.Ltmp1:
	.loc	1 145 45
	testl	%eax, %eax
	.loc	1 145 13
	je	.LBB0_10
	.loc	1 144 73 is_stmt 1 discriminator 10
	movb	$1, .L__conzz_edges+2(%rip)
	cmpl	$2, %ebx
	.loc	1 144 35 is_stmt 0 discriminator 2
	jne	.LBB0_11
	cmpq	$5, %r14
	ja	.LBB0_11
	addl	$-1, %fs:4(%r13)
	js	.LBB0_9
.LBB0_8:
	addq	$16, %r12
	.loc	1 144 73 discriminator 10
	addq	$1, %r14
	jmp	.LBB0_4
.LBB0_9:
	.loc	1 0 73
	movl	16(%rsp), %edi
	.loc	1 144 35 discriminator 2
	callq	*__conzz_quantum@GOTPCREL(%rip)
.Ltmp2:
	.loc	1 0 35
	jmp	.LBB0_8
.LBB0_10:
	.loc	1 146 29 is_stmt 1
	movb	$1, .L__conzz_edges+1(%rip)
	movq	(%r12), %rax
	movq	24(%rsp), %rcx
	.loc	1 146 20 is_stmt 0
	addl	$4, %ecx
	movl	%ecx, %fs:(%r13)
	callq	*%rax
.Ltmp3:
	movl	%eax, %ecx
	movq	8(%rsp), %rbp
	jmp	.LBB0_12
.LBB0_11:
	.loc	1 0 20
	movq	8(%rsp), %rbp
	movl	$2, %ecx
.LBB0_12:
	.loc	1 148 1 is_stmt 1
	movl	%ebp, %fs:(%r13)
	movl	%ecx, %eax
.LBB0_13:
	addq	$56, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB0_14:
	.cfi_def_cfa_offset 112
	.loc	1 137 0
	leaq	.L__conzz_function(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp4:
	testl	$-2147483648, %eax
	je	.LBB0_2
.LBB0_15:
	.loc	1 0 0 is_stmt 0
	movb	$1, .L__conzz_edges(%rip)
	movl	$2, %r14d
	cmpl	$2, %ebx
	.loc	1 144 35 is_stmt 1 discriminator 2
	jne	.LBB0_26
	.loc	1 0 35 is_stmt 0
	leaq	8(%r12), %rdi
	movq	%rax, %r15
	leal	2(%rax), %esi
	callq	__conzz_near_read8
.Ltmp5:
	movq	8(%r12), %rax
	movq	%rax, 48(%rsp)
	leaq	main.tests+8(%rip), %rax
	xorl	%ecx, %ecx
	movq	%rcx, 16(%rsp)
	leal	3(%r15), %ecx
	movl	%ecx, 44(%rsp)
	leal	5(%r15), %ecx
	movl	%ecx, 40(%rsp)
	movq	%r15, 24(%rsp)
	leal	1(%r15), %ecx
	movl	%ecx, 36(%rsp)
	movq	48(%rsp), %r12
	movl	40(%rsp), %r14d
.LBB0_17:
	movq	%rax, 8(%rsp)
	.loc	1 145 39 is_stmt 1
	movq	-8(%rax), %r15
	movl	44(%rsp), %eax
	.loc	1 145 13 is_stmt 0
	movl	%eax, %fs:(%r13)
	movq	%r12, %rdi
	movq	%r15, %rsi
	movq	$-1, %rdx
	movq	__conzz_compared_extent@GOTPCREL(%rip), %rax
	callq	*%rax
.Ltmp6:
	movq	%r12, %rdi
	movl	%r14d, %esi
	movq	%rax, %rdx
	callq	__conzz_near_read
.Ltmp7:
	movq	%r15, %rdi
	movq	%r12, %rsi
	movq	$-1, %rdx
	callq	*__conzz_compared_extent@GOTPCREL(%rip)
.Ltmp8:
	movq	%r15, %rdi
	movl	%r14d, %esi
	movq	%rax, %rdx
	callq	__conzz_near_read
.Ltmp9:
	movq	%r12, %rdi
	movq	%r15, %rsi
	callq	strcmp@PLT
.Ltmp10:
	.loc	1 145 45
	testl	%eax, %eax
	.loc	1 145 13
	je	.LBB0_23
	.loc	1 144 73 is_stmt 1 discriminator 10
	movb	$1, .L__conzz_edges+2(%rip)
	cmpl	$2, %ebx
	.loc	1 144 35 is_stmt 0 discriminator 2
	jne	.LBB0_25
	.loc	1 0 35
	movq	16(%rsp), %r15
	.loc	1 144 35 discriminator 2
	cmpq	$5, %r15
	ja	.LBB0_25
	addl	$-1, %fs:4(%r13)
	js	.LBB0_22
.LBB0_21:
	.loc	1 0 35
	movq	8(%rsp), %rax
	.loc	1 144 35 discriminator 2
	addq	$16, %rax
	.loc	1 144 73 discriminator 10
	addq	$1, %r15
	movq	%r15, 16(%rsp)
	jmp	.LBB0_17
.LBB0_22:
	.loc	1 0 73
	movl	36(%rsp), %edi
	.loc	1 144 35 discriminator 2
	callq	*__conzz_quantum@GOTPCREL(%rip)
.Ltmp11:
	.loc	1 0 35
	jmp	.LBB0_21
.LBB0_23:
	.loc	1 146 29 is_stmt 1
	movb	$1, .L__conzz_edges+1(%rip)
	movq	8(%rsp), %rax
	movq	(%rax), %r14
	movq	24(%rsp), %rbx
	.loc	1 146 20 is_stmt 0
	addl	$4, %ebx
	movl	%ebx, %fs:(%r13)
	movq	%r14, %rdi
	movl	%ebx, %esi
	callq	__conzz_near_boundary
.Ltmp12:
	callq	*%r14
.Ltmp13:
	movq	%r14, %rdi
	movl	%eax, %r14d
	movl	%ebx, %esi
	callq	__conzz_near_boundary
.Ltmp14:
	.loc	1 0 20
	jmp	.LBB0_26
.LBB0_25:
	movl	$2, %r14d
.LBB0_26:
	.loc	1 148 1 is_stmt 1
	movl	%ebp, %fs:(%r13)
	movl	%r14d, %eax
	jmp	.LBB0_13
.Ltmp15:
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.cfi_endproc

	.p2align	4, 0x90
	.type	race_on_global,@function
race_on_global:
.Lfunc_begin1:
	.loc	1 43 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$24, %rsp
	.cfi_def_cfa_offset 80
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	.loc	1 43 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r13
	movl	%fs:(%r13), %r12d
	imulq	$1540483477, %r12, %rax
	leaq	.L__conzz_function.13(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r13), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r13), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB1_2
	movl	8(%rax,%rcx), %ebx
	testl	$-2147483648, %ebx
	jne	.LBB1_4
.LBB1_5:
.Ltmp16:
	.loc	1 29 5
	movb	$1, .L__conzz_edges+3(%rip)
	.loc	1 30 5
	leal	3(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	add(%rip), %rdx
	leaq	8(%rsp), %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp17:
	.loc	1 33 12
	movq	8(%rsp), %rbp
.Ltmp18:
	.loc	1 45 29
	movl	total(%rip), %esi
	.loc	1 45 5 is_stmt 0
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	.L.str.7(%rip), %rdi
	xorl	%eax, %eax
	callq	printf@PLT
.Ltmp19:
	.loc	1 36 61 is_stmt 1
	addl	$5, %ebx
	movl	%ebx, %fs:(%r13)
	movq	%rbp, %rdi
.LBB1_6:
	xorl	%esi, %esi
	callq	pthread_join@PLT
.Ltmp20:
	.loc	1 46 5
	movl	%r12d, %fs:(%r13)
	addq	$24, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB1_2:
	.cfi_def_cfa_offset 80
	.loc	1 43 0
	leaq	.L__conzz_function.13(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp21:
	movl	%eax, %ebx
	testl	$-2147483648, %ebx
	je	.LBB1_5
.LBB1_4:
.Ltmp22:
	.loc	1 29 5
	movb	$1, .L__conzz_edges+3(%rip)
	.loc	1 30 5
	leal	3(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	add(%rip), %rdx
	leaq	8(%rsp), %r14
	movq	%r14, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp23:
	.loc	1 33 12
	leal	1(%rbx), %esi
	movq	%r14, %rdi
	callq	__conzz_near_read8
.Ltmp24:
	movq	8(%rsp), %rax
	movq	%rax, 16(%rsp)
.Ltmp25:
	.loc	1 45 29
	leal	2(%rbx), %esi
	leaq	total(%rip), %rdi
	callq	__conzz_near_read4
.Ltmp26:
	movl	total(%rip), %r15d
	.loc	1 45 5 is_stmt 0
	leal	4(%rbx), %ebp
	movl	%ebp, %fs:(%r13)
	movq	printf@GOTPCREL(%rip), %r14
	movq	%r14, %rdi
	movl	%ebp, %esi
	callq	__conzz_near_boundary
.Ltmp27:
	leaq	.L.str.7(%rip), %rdi
	movl	%r15d, %esi
	xorl	%eax, %eax
	callq	printf@PLT
.Ltmp28:
	movq	%r14, %rdi
	movl	%ebp, %esi
	callq	__conzz_near_boundary
.Ltmp29:
	.loc	1 36 61 is_stmt 1
	addl	$5, %ebx
	movl	%ebx, %fs:(%r13)
	movq	16(%rsp), %rdi
	jmp	.LBB1_6
.Ltmp30:
.Lfunc_end1:
	.size	race_on_global, .Lfunc_end1-race_on_global
	.cfi_endproc
	.file	2 "/usr/include" "pthread.h"

	.p2align	4, 0x90
	.type	race_on_input,@function
race_on_input:
.Lfunc_begin2:
	.loc	1 54 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	pushq	%rax
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	.loc	1 54 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %rbp
	movl	%fs:(%rbp), %r13d
	imulq	$1540483477, %r13, %rax
	leaq	.L__conzz_function.14(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%rbp), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%rbp), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB2_2
	movl	8(%rax,%rcx), %ebx
	testl	$-2147483648, %ebx
	jne	.LBB2_4
.LBB2_8:
.Ltmp31:
	.file	3 "/usr/include/x86_64-linux-gnu/bits" "stdio.h"
	.loc	3 49 16
	movb	$1, .L__conzz_edges+4(%rip)
	movq	stdin@GOTPCREL(%rip), %rax
	movq	(%rax), %rdi
	.loc	3 49 10 is_stmt 0
	leal	6(%rbx), %eax
	movl	%eax, %fs:(%rbp)
	callq	getc@PLT
.Ltmp32:
	movl	%eax, %ecx
	xorl	%eax, %eax
.Ltmp33:
	.loc	1 55 19 is_stmt 1
	cmpl	$82, %ecx
	.loc	1 55 9 is_stmt 0
	jne	.LBB2_7
	.loc	1 57 12 is_stmt 1
	movb	$1, .L__conzz_edges+5(%rip)
	leal	7(%rbx), %eax
	movl	%eax, %fs:(%rbp)
	movl	$1, %edi
	movl	$4, %esi
	callq	calloc@PLT
.Ltmp34:
	.loc	1 57 10 is_stmt 0
	movq	%rax, cell(%rip)
.Ltmp35:
	.loc	1 30 5 is_stmt 1
	leal	8(%rbx), %eax
	movl	%eax, %fs:(%rbp)
	leaq	clear(%rip), %rdx
	movq	%rsp, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp36:
	.loc	1 33 12
	movq	(%rsp), %rdi
.Ltmp37:
	.loc	1 59 6
	movq	cell(%rip), %rax
	.loc	1 59 11 is_stmt 0
	movl	$7, (%rax)
.Ltmp38:
	.loc	1 36 61 is_stmt 1
	addl	$9, %ebx
	movl	%ebx, %fs:(%rbp)
.LBB2_6:
	xorl	%esi, %esi
	callq	pthread_join@PLT
.Ltmp39:
.LBB2_7:
	.loc	1 61 1 discriminator 2
	movl	%r13d, %fs:(%rbp)
	addq	$8, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB2_2:
	.cfi_def_cfa_offset 64
	.loc	1 54 0
	leaq	.L__conzz_function.14(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp40:
	movl	%eax, %ebx
	testl	$-2147483648, %ebx
	je	.LBB2_8
.LBB2_4:
.Ltmp41:
	.loc	3 49 16
	movb	$1, .L__conzz_edges+4(%rip)
	leal	1(%rbx), %esi
	movq	stdin@GOTPCREL(%rip), %r14
	movq	%r14, %rdi
	callq	__conzz_near_read8
.Ltmp42:
	movq	(%r14), %r14
	.loc	3 49 10 is_stmt 0
	leal	6(%rbx), %r12d
	movl	%r12d, %fs:(%rbp)
	movq	getc@GOTPCREL(%rip), %r15
	movq	%r15, %rdi
	movl	%r12d, %esi
	callq	__conzz_near_boundary
.Ltmp43:
	movq	%r14, %rdi
	callq	getc@PLT
.Ltmp44:
	movl	%eax, %r14d
	movq	%r15, %rdi
	movl	%r12d, %esi
	callq	__conzz_near_boundary
.Ltmp45:
	.loc	3 0 10
	xorl	%eax, %eax
.Ltmp46:
	.loc	1 55 19 is_stmt 1
	cmpl	$82, %r14d
	.loc	1 55 9 is_stmt 0
	jne	.LBB2_7
	.loc	1 57 12 is_stmt 1
	movb	$1, .L__conzz_edges+5(%rip)
	leal	7(%rbx), %eax
	movl	%eax, %fs:(%rbp)
	movl	$1, %edi
	movl	$4, %esi
	callq	calloc@PLT
.Ltmp47:
	movq	%rax, %r15
	.loc	1 57 10 is_stmt 0
	leal	2(%rbx), %esi
	leaq	cell(%rip), %r14
	movq	%r14, %rdi
	callq	__conzz_near_write8
.Ltmp48:
	movq	%r15, cell(%rip)
.Ltmp49:
	.loc	1 30 5 is_stmt 1
	leal	8(%rbx), %eax
	movl	%eax, %fs:(%rbp)
	leaq	clear(%rip), %rdx
	movq	%rsp, %r15
	movq	%r15, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp50:
	.loc	1 33 12
	leal	3(%rbx), %esi
	movq	%r15, %rdi
	callq	__conzz_near_read8
.Ltmp51:
	movq	(%rsp), %r15
.Ltmp52:
	.loc	1 59 6
	leal	4(%rbx), %esi
	movq	%r14, %rdi
	callq	__conzz_near_read8
.Ltmp53:
	movq	cell(%rip), %r14
	.loc	1 59 11 is_stmt 0
	leal	5(%rbx), %esi
	movq	%r14, %rdi
	callq	__conzz_near_write4
.Ltmp54:
	movl	$7, (%r14)
.Ltmp55:
	.loc	1 36 61 is_stmt 1
	addl	$9, %ebx
	movl	%ebx, %fs:(%rbp)
	movq	%r15, %rdi
	jmp	.LBB2_6
.Ltmp56:
.Lfunc_end2:
	.size	race_on_input, .Lfunc_end2-race_on_input
	.cfi_endproc
	.file	4 "/usr/include" "stdio.h"

	.p2align	4, 0x90
	.type	deadlock,@function
deadlock:
.Lfunc_begin3:
	.loc	1 71 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	pushq	%rax
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	.loc	1 71 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r13
	movl	%fs:(%r13), %ebp
	imulq	$1540483477, %rbp, %rax
	leaq	.L__conzz_function.15(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r13), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r13), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB3_2
	movl	8(%rax,%rcx), %ebx
	testl	$-2147483648, %ebx
	jne	.LBB3_4
.LBB3_5:
.Ltmp57:
	.loc	1 29 5
	movb	$1, .L__conzz_edges+6(%rip)
	.loc	1 30 5
	leal	2(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	lock_backwards(%rip), %rdx
	movq	%rsp, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp58:
.LBB3_6:
	.loc	1 33 12
	movq	(%rsp), %r14
.Ltmp59:
	.loc	1 73 5
	leal	3(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	first(%rip), %r15
	movq	%r15, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp60:
	.loc	1 74 5
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	second(%rip), %r12
	movq	%r12, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp61:
	.loc	1 75 5
	leal	5(%rbx), %eax
	movl	%eax, %fs:(%r13)
	movq	%r12, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp62:
	.loc	1 76 5
	leal	6(%rbx), %eax
	movl	%eax, %fs:(%r13)
	movq	%r15, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp63:
	.loc	1 36 61
	addl	$7, %ebx
	movl	%ebx, %fs:(%r13)
	movq	%r14, %rdi
	xorl	%esi, %esi
	callq	pthread_join@PLT
.Ltmp64:
	.loc	1 77 5
	movl	%ebp, %fs:(%r13)
	addq	$8, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB3_2:
	.cfi_def_cfa_offset 64
	.loc	1 71 0
	leaq	.L__conzz_function.15(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp65:
	movl	%eax, %ebx
	testl	$-2147483648, %ebx
	je	.LBB3_5
.LBB3_4:
.Ltmp66:
	.loc	1 29 5
	movb	$1, .L__conzz_edges+6(%rip)
	.loc	1 30 5
	leal	2(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	lock_backwards(%rip), %rdx
	movq	%rsp, %r14
	movq	%r14, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp67:
	.loc	1 33 12
	leal	1(%rbx), %esi
	movq	%r14, %rdi
	callq	__conzz_near_read8
.Ltmp68:
	.loc	1 0 12 is_stmt 0
	jmp	.LBB3_6
.Ltmp69:
.Lfunc_end3:
	.size	deadlock, .Lfunc_end3-deadlock
	.cfi_endproc

	.p2align	4, 0x90
	.type	use_after_free,@function
use_after_free:
.Lfunc_begin4:
	.loc	1 87 0 is_stmt 1
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	pushq	%rax
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	.loc	1 87 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r13
	movl	%fs:(%r13), %ebp
	imulq	$1540483477, %rbp, %rax
	leaq	.L__conzz_function.16(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r13), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r13), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB4_2
	movl	8(%rax,%rcx), %ebx
	testl	$-2147483648, %ebx
	jne	.LBB4_4
.LBB4_5:
	.loc	1 88 12
	movb	$1, .L__conzz_edges+7(%rip)
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r13)
	movl	$1, %edi
	movl	$4, %esi
	callq	calloc@PLT
.Ltmp70:
	.loc	1 88 10 is_stmt 0
	movq	%rax, cell(%rip)
.Ltmp71:
	.loc	1 30 5 is_stmt 1
	leal	5(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	use(%rip), %rdx
	movq	%rsp, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp72:
	.loc	1 33 12
	movq	(%rsp), %r14
.Ltmp73:
	.loc	1 90 5
	leal	6(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	first(%rip), %r15
	movq	%r15, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp74:
	.loc	1 91 10
	movq	cell(%rip), %rdi
	.loc	1 91 5 is_stmt 0
	leal	7(%rbx), %eax
	movl	%eax, %fs:(%r13)
	callq	free@PLT
.Ltmp75:
	.loc	1 92 5 is_stmt 1
	leal	8(%rbx), %eax
	movl	%eax, %fs:(%r13)
	movq	%r15, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp76:
	.loc	1 36 61
	addl	$9, %ebx
	movl	%ebx, %fs:(%r13)
	movq	%r14, %rdi
.LBB4_6:
	xorl	%esi, %esi
	callq	pthread_join@PLT
.Ltmp77:
	.loc	1 93 5
	movl	%ebp, %fs:(%r13)
	addq	$8, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB4_2:
	.cfi_def_cfa_offset 64
	.loc	1 87 0
	leaq	.L__conzz_function.16(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp78:
	movl	%eax, %ebx
	testl	$-2147483648, %ebx
	je	.LBB4_5
.LBB4_4:
	.loc	1 88 12
	movb	$1, .L__conzz_edges+7(%rip)
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r13)
	movl	$1, %edi
	movl	$4, %esi
	callq	calloc@PLT
.Ltmp79:
	movq	%rax, %r15
	.loc	1 88 10 is_stmt 0
	leal	1(%rbx), %esi
	leaq	cell(%rip), %r14
	movq	%r14, %rdi
	callq	__conzz_near_write8
.Ltmp80:
	movq	%r15, cell(%rip)
.Ltmp81:
	.loc	1 30 5 is_stmt 1
	leal	5(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	use(%rip), %rdx
	movq	%rsp, %r15
	movq	%r15, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp82:
	.loc	1 33 12
	leal	2(%rbx), %esi
	movq	%r15, %rdi
	callq	__conzz_near_read8
.Ltmp83:
	movq	(%rsp), %r15
.Ltmp84:
	.loc	1 90 5
	leal	6(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	first(%rip), %r12
	movq	%r12, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp85:
	.loc	1 91 10
	leal	3(%rbx), %esi
	movq	%r14, %rdi
	callq	__conzz_near_read8
.Ltmp86:
	movq	cell(%rip), %rdi
	.loc	1 91 5 is_stmt 0
	leal	7(%rbx), %eax
	movl	%eax, %fs:(%r13)
	callq	free@PLT
.Ltmp87:
	.loc	1 92 5 is_stmt 1
	leal	8(%rbx), %eax
	movl	%eax, %fs:(%r13)
	movq	%r12, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp88:
	.loc	1 36 61
	addl	$9, %ebx
	movl	%ebx, %fs:(%r13)
	movq	%r15, %rdi
	jmp	.LBB4_6
.Ltmp89:
.Lfunc_end4:
	.size	use_after_free, .Lfunc_end4-use_after_free
	.cfi_endproc

	.p2align	4, 0x90
	.type	assertion,@function
assertion:
.Lfunc_begin5:
	.loc	1 114 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	pushq	%rax
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	.loc	1 114 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r13
	movl	%fs:(%r13), %r15d
	imulq	$1540483477, %r15, %rax
	leaq	.L__conzz_function.17(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r13), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r13), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB5_2
	movl	8(%rax,%rcx), %r12d
.LBB5_3:
.Ltmp90:
	.loc	1 30 5
	leal	3(%r12), %eax
.Ltmp91:
	.loc	1 114 0
	testl	$-2147483648, %r12d
	jne	.LBB5_4
.Ltmp92:
	.loc	1 30 5
	movl	%eax, %fs:(%r13)
	leaq	advance(%rip), %rdx
	movq	%rsp, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp93:
	.loc	1 33 12
	movq	(%rsp), %r14
.Ltmp94:
	.loc	1 107 5
	leal	4(%r12), %eax
	movl	%eax, %fs:(%r13)
	leaq	first(%rip), %rbx
	movq	%rbx, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp95:
	.loc	1 108 16
	movl	stage(%rip), %ebp
	.loc	1 109 5
	leal	5(%r12), %eax
	movl	%eax, %fs:(%r13)
	movq	%rbx, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp96:
	.loc	1 36 61
	leal	6(%r12), %eax
	movl	%eax, %fs:(%r13)
	movq	%r14, %rdi
	xorl	%esi, %esi
	callq	pthread_join@PLT
.Ltmp97:
	.loc	1 116 5
	cmpl	$1, %ebp
	je	.LBB5_7
.LBB5_5:
	.loc	1 117 5
	movb	$1, .L__conzz_edges+9(%rip)
	movl	%r15d, %fs:(%r13)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB5_4:
	.cfi_def_cfa_offset 64
.Ltmp98:
	.loc	1 30 5
	movl	%eax, %fs:(%r13)
	leaq	advance(%rip), %rdx
	movq	%rsp, %r14
	movq	%r14, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp99:
	.loc	1 33 12
	leal	1(%r12), %esi
	movq	%r14, %rdi
	callq	__conzz_near_read8
.Ltmp100:
	movq	(%rsp), %r14
.Ltmp101:
	.loc	1 107 5
	leal	4(%r12), %eax
	movl	%eax, %fs:(%r13)
	leaq	first(%rip), %rbp
	movq	%rbp, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp102:
	.loc	1 108 16
	leal	2(%r12), %esi
	leaq	stage(%rip), %rdi
	callq	__conzz_near_read4
.Ltmp103:
	movl	stage(%rip), %ebx
	.loc	1 109 5
	leal	5(%r12), %eax
	movl	%eax, %fs:(%r13)
	movq	%rbp, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp104:
	.loc	1 36 61
	leal	6(%r12), %eax
	movl	%eax, %fs:(%r13)
	movq	%r14, %rdi
	xorl	%esi, %esi
	callq	pthread_join@PLT
.Ltmp105:
	.loc	1 116 5
	cmpl	$1, %ebx
	jne	.LBB5_5
.LBB5_7:
	.loc	1 116 5 is_stmt 0 discriminator 4
	movb	$1, .L__conzz_edges+8(%rip)
	addl	$7, %r12d
	movl	%r12d, %fs:(%r13)
	leaq	.L.str.8(%rip), %rdi
	leaq	.L.str.9(%rip), %rsi
	leaq	.L__PRETTY_FUNCTION__.assertion(%rip), %rcx
	movl	$116, %edx
	callq	__assert_fail@PLT
.Ltmp106:
.LBB5_2:
	.loc	1 114 0 is_stmt 1
	leaq	.L__conzz_function.17(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp107:
	movl	%eax, %r12d
	jmp	.LBB5_3
.Ltmp108:
.Lfunc_end5:
	.size	assertion, .Lfunc_end5-assertion
	.cfi_endproc

	.p2align	4, 0x90
	.type	failure,@function
failure:
.Lfunc_begin6:
	.loc	1 120 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$24, %rsp
	.cfi_def_cfa_offset 80
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	.loc	1 120 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r14
	movl	%fs:(%r14), %r13d
	imulq	$1540483477, %r13, %rax
	leaq	.L__conzz_function.18(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r14), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r14), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB6_2
	movl	8(%rax,%rcx), %ebx
	testl	$-2147483648, %ebx
	jne	.LBB6_4
.LBB6_8:
	.loc	1 0 0 is_stmt 0
	movq	%r13, 16(%rsp)
.Ltmp109:
	.loc	1 29 5 is_stmt 1
	movb	$1, .L__conzz_edges+10(%rip)
	.loc	1 30 5
	leal	3(%rbx), %eax
	movl	%eax, %fs:(%r14)
	leaq	advance(%rip), %rdx
	xorl	%r13d, %r13d
	leaq	8(%rsp), %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp110:
	.loc	1 33 12
	movq	8(%rsp), %r15
.Ltmp111:
	.loc	1 107 5
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r14)
	leaq	first(%rip), %r12
	movq	%r12, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp112:
	.loc	1 108 16
	movl	stage(%rip), %ebp
	.loc	1 109 5
	leal	5(%rbx), %eax
	movl	%eax, %fs:(%r14)
	movq	%r12, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp113:
	.loc	1 36 61
	leal	6(%rbx), %eax
	movl	%eax, %fs:(%r14)
	movq	%r15, %rdi
	xorl	%esi, %esi
	callq	pthread_join@PLT
.Ltmp114:
	.loc	1 121 25
	cmpl	$1, %ebp
	.loc	1 121 9 is_stmt 0
	jne	.LBB6_10
	.loc	1 123 5 is_stmt 1
	movb	$1, .L__conzz_edges+11(%rip)
	addl	$7, %ebx
	movl	%ebx, %fs:(%r14)
	leaq	.L.str.10(%rip), %rdi
	callq	puts@PLT
.Ltmp115:
	.loc	1 0 5 is_stmt 0
	movl	$1, %r13d
.LBB6_10:
	movq	16(%rsp), %rax
	.loc	1 125 1 is_stmt 1
	movl	%eax, %fs:(%r14)
	movl	%r13d, %eax
.LBB6_7:
	addq	$24, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB6_2:
	.cfi_def_cfa_offset 80
	.loc	1 120 0
	leaq	.L__conzz_function.18(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp116:
	movl	%eax, %ebx
	testl	$-2147483648, %ebx
	je	.LBB6_8
.LBB6_4:
.Ltmp117:
	.loc	1 29 5
	movb	$1, .L__conzz_edges+10(%rip)
	.loc	1 30 5
	leal	3(%rbx), %eax
	movl	%eax, %fs:(%r14)
	leaq	advance(%rip), %rdx
	leaq	8(%rsp), %r15
	movq	%r15, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp118:
	.loc	1 33 12
	leal	1(%rbx), %esi
	movq	%r15, %rdi
	callq	__conzz_near_read8
.Ltmp119:
	movq	8(%rsp), %r15
.Ltmp120:
	.loc	1 107 5
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r14)
	movq	%r14, %rbp
	leaq	first(%rip), %r12
	movq	%r12, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp121:
	.loc	1 108 16
	leal	2(%rbx), %esi
	leaq	stage(%rip), %rdi
	callq	__conzz_near_read4
.Ltmp122:
	movl	stage(%rip), %r14d
	.loc	1 109 5
	leal	5(%rbx), %eax
	movl	%eax, %fs:(%rbp)
	movq	%r12, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp123:
	.loc	1 36 61
	leal	6(%rbx), %eax
	movl	%eax, %fs:(%rbp)
	movq	%r15, %rdi
	xorl	%esi, %esi
	callq	pthread_join@PLT
.Ltmp124:
	.loc	1 0 61 is_stmt 0
	xorl	%eax, %eax
.Ltmp125:
	.loc	1 121 25 is_stmt 1
	cmpl	$1, %r14d
	.loc	1 121 9 is_stmt 0
	jne	.LBB6_6
	.loc	1 123 5 is_stmt 1
	movb	$1, .L__conzz_edges+11(%rip)
	addl	$7, %ebx
	movl	%ebx, %fs:(%rbp)
	movq	puts@GOTPCREL(%rip), %r14
	movq	%r14, %rdi
	movl	%ebx, %esi
	callq	__conzz_near_boundary
.Ltmp126:
	leaq	.L.str.10(%rip), %rdi
	callq	puts@PLT
.Ltmp127:
	movq	%r14, %rdi
	movl	%ebx, %esi
	callq	__conzz_near_boundary
.Ltmp128:
	.loc	1 0 5 is_stmt 0
	movl	$1, %eax
.LBB6_6:
	.loc	1 125 1 is_stmt 1
	movl	%r13d, %fs:(%rbp)
	jmp	.LBB6_7
.Ltmp129:
.Lfunc_end6:
	.size	failure, .Lfunc_end6-failure
	.cfi_endproc

	.p2align	4, 0x90
	.type	helper,@function
helper:
.Lfunc_begin7:
	.loc	1 127 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	pushq	%rax
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	.loc	1 127 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r12
	movl	%fs:(%r12), %r13d
	imulq	$1540483477, %r13, %rax
	leaq	.L__conzz_function.19(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r12), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r12), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB7_2
	movl	8(%rax,%rcx), %ebx
	testl	$-2147483648, %ebx
	jne	.LBB7_4
.LBB7_5:
.Ltmp130:
	.loc	1 29 5
	movb	$1, .L__conzz_edges+12(%rip)
	.loc	1 30 5
	leal	3(%rbx), %eax
	movl	%eax, %fs:(%r12)
	leaq	advance(%rip), %rdx
	movq	%rsp, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp131:
	.loc	1 33 12
	movq	(%rsp), %r14
.Ltmp132:
	.loc	1 107 5
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r12)
	leaq	first(%rip), %r15
	movq	%r15, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp133:
.LBB7_6:
	.loc	1 108 16
	movl	stage(%rip), %ebp
	.loc	1 109 5
	leal	5(%rbx), %eax
	movl	%eax, %fs:(%r12)
	movq	%r15, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp134:
	.loc	1 36 61
	leal	6(%rbx), %eax
	movl	%eax, %fs:(%r12)
	movq	%r14, %rdi
	xorl	%esi, %esi
	callq	pthread_join@PLT
.Ltmp135:
	.loc	1 129 5
	leal	7(%rbx), %eax
	movl	%eax, %fs:(%r12)
	movl	%ebp, %edi
	notl	%edi
	shrl	$31, %edi
	leaq	.L.str.11(%rip), %rsi
	callq	check
.Ltmp136:
	.loc	1 130 5
	xorl	%edi, %edi
	cmpl	$1, %ebp
	setne	%dil
	addl	$8, %ebx
	movl	%ebx, %fs:(%r12)
	leaq	.L.str.8(%rip), %rsi
	callq	check
.Ltmp137:
	.loc	1 134 5
	movl	%r13d, %fs:(%r12)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB7_2:
	.cfi_def_cfa_offset 64
	.loc	1 127 0
	leaq	.L__conzz_function.19(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp138:
	movl	%eax, %ebx
	testl	$-2147483648, %ebx
	je	.LBB7_5
.LBB7_4:
.Ltmp139:
	.loc	1 29 5
	movb	$1, .L__conzz_edges+12(%rip)
	.loc	1 30 5
	leal	3(%rbx), %eax
	movl	%eax, %fs:(%r12)
	leaq	advance(%rip), %rdx
	movq	%rsp, %r14
	movq	%r14, %rdi
	xorl	%esi, %esi
	xorl	%ecx, %ecx
	callq	pthread_create@PLT
.Ltmp140:
	.loc	1 33 12
	leal	1(%rbx), %esi
	movq	%r14, %rdi
	callq	__conzz_near_read8
.Ltmp141:
	movq	(%rsp), %r14
.Ltmp142:
	.loc	1 107 5
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r12)
	leaq	first(%rip), %r15
	movq	%r15, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp143:
	.loc	1 108 16
	leal	2(%rbx), %esi
	leaq	stage(%rip), %rdi
	callq	__conzz_near_read4
.Ltmp144:
	.loc	1 0 16 is_stmt 0
	jmp	.LBB7_6
.Ltmp145:
.Lfunc_end7:
	.size	helper, .Lfunc_end7-helper
	.cfi_endproc

	.p2align	4, 0x90
	.type	add,@function
add:
.Lfunc_begin8:
	.loc	1 38 0 is_stmt 1
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%rbx
	.cfi_def_cfa_offset 24
	pushq	%rax
	.cfi_def_cfa_offset 32
	.cfi_offset %rbx, -24
	.cfi_offset %rbp, -16
	movq	%rdi, %rbx
.Ltmp146:
	.loc	1 38 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %rdx
	movl	%fs:(%rdx), %eax
	imulq	$1540483477, %rax, %rax
	leaq	.L__conzz_function.20(%rip), %rsi
	addq	%rax, %rsi
	movq	%fs:16(%rdx), %rax
	movl	%esi, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%rdx), %rsi
	cmpq	%rsi, (%rax,%rcx)
	jne	.LBB8_2
	movl	8(%rax,%rcx), %esi
	testl	$-2147483648, %esi
	jne	.LBB8_4
.LBB8_5:
	.loc	1 39 10
	movb	$1, .L__conzz_edges+13(%rip)
	addl	$1, total(%rip)
.LBB8_6:
	.loc	1 40 5
	movq	%rbx, %rax
	addq	$8, %rsp
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB8_2:
	.cfi_def_cfa_offset 32
	.loc	1 38 0
	leaq	.L__conzz_function.20(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp147:
	movl	%eax, %esi
	testl	$-2147483648, %esi
	je	.LBB8_5
.LBB8_4:
	.loc	1 39 10
	movb	$1, .L__conzz_edges+13(%rip)
	leaq	total(%rip), %rdi
	movl	total(%rip), %ebp
	addl	$1, %ebp
	addl	$2, %esi
	callq	__conzz_near_write4
.Ltmp148:
	movl	%ebp, total(%rip)
	jmp	.LBB8_6
.Ltmp149:
.Lfunc_end8:
	.size	add, .Lfunc_end8-add
	.cfi_endproc

	.p2align	4, 0x90
	.type	clear,@function
clear:
.Lfunc_begin9:
	.loc	1 49 0
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	pushq	%r14
	.cfi_def_cfa_offset 24
	pushq	%rbx
	.cfi_def_cfa_offset 32
	.cfi_offset %rbx, -32
	.cfi_offset %r14, -24
	.cfi_offset %r15, -16
	movq	%rdi, %r14
.Ltmp150:
	.loc	1 49 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %rdx
	movl	%fs:(%rdx), %eax
	imulq	$1540483477, %rax, %rax
	leaq	.L__conzz_function.21(%rip), %rsi
	addq	%rax, %rsi
	movq	%fs:16(%rdx), %rax
	movl	%esi, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%rdx), %rsi
	cmpq	%rsi, (%rax,%rcx)
	jne	.LBB9_2
	movl	8(%rax,%rcx), %ebx
	testl	$-2147483648, %ebx
	jne	.LBB9_4
.LBB9_5:
	.loc	1 50 6
	movb	$1, .L__conzz_edges+14(%rip)
	movq	cell(%rip), %rax
	.loc	1 50 11 is_stmt 0
	movl	$0, (%rax)
.LBB9_6:
	.loc	1 51 5 is_stmt 1
	movq	%r14, %rax
	popq	%rbx
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	retq
.LBB9_2:
	.cfi_def_cfa_offset 32
	.loc	1 49 0
	leaq	.L__conzz_function.21(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp151:
	movl	%eax, %ebx
	testl	$-2147483648, %ebx
	je	.LBB9_5
.LBB9_4:
	.loc	1 50 6
	movb	$1, .L__conzz_edges+14(%rip)
	leal	1(%rbx), %esi
	leaq	cell(%rip), %rdi
	callq	__conzz_near_read8
.Ltmp152:
	movq	cell(%rip), %r15
	.loc	1 50 11 is_stmt 0
	addl	$2, %ebx
	movq	%r15, %rdi
	movl	%ebx, %esi
	callq	__conzz_near_write4
.Ltmp153:
	movl	$0, (%r15)
	jmp	.LBB9_6
.Ltmp154:
.Lfunc_end9:
	.size	clear, .Lfunc_end9-clear
	.cfi_endproc

	.p2align	4, 0x90
	.type	lock_backwards,@function
lock_backwards:
.Lfunc_begin10:
	.loc	1 63 0 is_stmt 1
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	pushq	%rax
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movq	%rdi, %r14
.Ltmp155:
	.loc	1 63 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r13
	movl	%fs:(%r13), %ebp
	imulq	$1540483477, %rbp, %rax
	leaq	.L__conzz_function.22(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r13), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r13), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB10_2
	movl	8(%rax,%rcx), %ebx
.LBB10_3:
	.loc	1 64 5
	movb	$1, .L__conzz_edges+15(%rip)
	leal	1(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	second(%rip), %r15
	movq	%r15, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp156:
	.loc	1 65 5
	leal	2(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	first(%rip), %r12
	movq	%r12, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp157:
	.loc	1 66 5
	leal	3(%rbx), %eax
	movl	%eax, %fs:(%r13)
	movq	%r12, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp158:
	.loc	1 67 5
	addl	$4, %ebx
	movl	%ebx, %fs:(%r13)
	movq	%r15, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp159:
	.loc	1 68 5
	movl	%ebp, %fs:(%r13)
	movq	%r14, %rax
	addq	$8, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB10_2:
	.cfi_def_cfa_offset 64
	.loc	1 63 0
	leaq	.L__conzz_function.22(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp160:
	movl	%eax, %ebx
	jmp	.LBB10_3
.Ltmp161:
.Lfunc_end10:
	.size	lock_backwards, .Lfunc_end10-lock_backwards
	.cfi_endproc

	.p2align	4, 0x90
	.type	use,@function
use:
.Lfunc_begin11:
	.loc	1 80 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	pushq	%rax
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movq	%rdi, %r14
.Ltmp162:
	.loc	1 80 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r13
	movl	%fs:(%r13), %ebp
	imulq	$1540483477, %rbp, %rax
	leaq	.L__conzz_function.23(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r13), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r13), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB11_2
	movl	8(%rax,%rcx), %ebx
	testl	$-2147483648, %ebx
	jne	.LBB11_4
.LBB11_5:
	.loc	1 81 5
	movb	$1, .L__conzz_edges+16(%rip)
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	first(%rip), %r15
	movq	%r15, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp163:
	.loc	1 82 14
	movq	cell(%rip), %rax
	.loc	1 82 13 is_stmt 0
	movl	(%rax), %eax
	.loc	1 82 11
	movl	%eax, total(%rip)
.LBB11_6:
	.loc	1 83 5 is_stmt 1
	addl	$5, %ebx
	movl	%ebx, %fs:(%r13)
	movq	%r15, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp164:
	.loc	1 84 5
	movl	%ebp, %fs:(%r13)
	movq	%r14, %rax
	addq	$8, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB11_2:
	.cfi_def_cfa_offset 64
	.loc	1 80 0
	leaq	.L__conzz_function.23(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp165:
	movl	%eax, %ebx
	testl	$-2147483648, %ebx
	je	.LBB11_5
.LBB11_4:
	.loc	1 81 5
	movb	$1, .L__conzz_edges+16(%rip)
	leal	4(%rbx), %eax
	movl	%eax, %fs:(%r13)
	leaq	first(%rip), %r15
	movq	%r15, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp166:
	.loc	1 82 14
	leal	1(%rbx), %esi
	leaq	cell(%rip), %rdi
	callq	__conzz_near_read8
.Ltmp167:
	movq	cell(%rip), %r12
	.loc	1 82 13 is_stmt 0
	leal	2(%rbx), %esi
	movq	%r12, %rdi
	callq	__conzz_near_read4
.Ltmp168:
	movl	(%r12), %r12d
	.loc	1 82 11
	leal	3(%rbx), %esi
	leaq	total(%rip), %rdi
	callq	__conzz_near_write4
.Ltmp169:
	movl	%r12d, total(%rip)
	jmp	.LBB11_6
.Ltmp170:
.Lfunc_end11:
	.size	use, .Lfunc_end11-use
	.cfi_endproc

	.p2align	4, 0x90
	.type	advance,@function
advance:
.Lfunc_begin12:
	.loc	1 96 0 is_stmt 1
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$24, %rsp
	.cfi_def_cfa_offset 80
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movq	%rdi, %rbp
.Ltmp171:
	.loc	1 96 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r14
	movl	%fs:(%r14), %eax
	movq	%rax, 16(%rsp)
	imulq	$1540483477, %rax, %rax
	leaq	.L__conzz_function.24(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r14), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r14), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB12_2
	movl	8(%rax,%rcx), %r13d
	testl	$-2147483648, %r13d
	jne	.LBB12_4
.LBB12_11:
	.loc	1 0 0 is_stmt 0
	movq	%rbp, (%rsp)
	.loc	1 97 5 is_stmt 1 discriminator 2
	movb	$1, .L__conzz_edges+17(%rip)
	xorl	%ebx, %ebx
	leal	4(%r13), %r15d
	leaq	first(%rip), %rbp
	leal	5(%r13), %r12d
	addl	$1, %r13d
	.p2align	4, 0x90
.LBB12_12:
	.loc	1 98 9
	movl	%r15d, %fs:(%r14)
	movq	%rbp, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp172:
	.loc	1 99 14
	addl	$1, stage(%rip)
	.loc	1 100 9
	movl	%r12d, %fs:(%r14)
	movq	%rbp, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp173:
	.loc	1 97 29 discriminator 2
	subl	$1, %ebx
	.loc	1 97 5 is_stmt 0 discriminator 2
	jae	.LBB12_10
	addl	$-1, %fs:4(%r14)
	jns	.LBB12_12
	movl	%r13d, %edi
	callq	*__conzz_quantum@GOTPCREL(%rip)
.Ltmp174:
	.loc	1 0 5
	jmp	.LBB12_12
.LBB12_10:
	movq	16(%rsp), %rax
	.loc	1 102 5 is_stmt 1
	movl	%eax, %fs:(%r14)
	movq	(%rsp), %rax
.LBB12_7:
	addq	$24, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB12_2:
	.cfi_def_cfa_offset 80
	.loc	1 96 0
	leaq	.L__conzz_function.24(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp175:
	movl	%eax, %r13d
	testl	$-2147483648, %r13d
	je	.LBB12_11
.LBB12_4:
	.loc	1 97 5 discriminator 2
	movb	$1, .L__conzz_edges+17(%rip)
	xorl	%r15d, %r15d
	leal	4(%r13), %eax
	movl	%eax, (%rsp)
	leal	3(%r13), %eax
	movl	%eax, 12(%rsp)
	leal	5(%r13), %eax
	movl	%eax, 8(%rsp)
	addl	$1, %r13d
.LBB12_5:
	.loc	1 0 5 is_stmt 0
	movl	(%rsp), %eax
	.loc	1 98 9 is_stmt 1
	movl	%eax, %fs:(%r14)
	leaq	first(%rip), %r12
	movq	%r12, %rdi
	callq	pthread_mutex_lock@PLT
.Ltmp176:
	.loc	1 99 14
	movl	stage(%rip), %ebx
	addl	$1, %ebx
	leaq	stage(%rip), %rdi
	movl	12(%rsp), %esi
	callq	__conzz_near_write4
.Ltmp177:
	movl	%ebx, stage(%rip)
	movl	8(%rsp), %eax
	.loc	1 100 9
	movl	%eax, %fs:(%r14)
	movq	%r12, %rdi
	callq	pthread_mutex_unlock@PLT
.Ltmp178:
	.loc	1 97 29 discriminator 2
	subl	$1, %r15d
	.loc	1 97 5 is_stmt 0 discriminator 2
	jae	.LBB12_6
	addl	$-1, %fs:4(%r14)
	jns	.LBB12_5
	movl	%r13d, %edi
	callq	*__conzz_quantum@GOTPCREL(%rip)
.Ltmp179:
	.loc	1 0 5
	jmp	.LBB12_5
.LBB12_6:
	movq	16(%rsp), %rax
	.loc	1 102 5 is_stmt 1
	movl	%eax, %fs:(%r14)
	movq	%rbp, %rax
	jmp	.LBB12_7
.Ltmp180:
.Lfunc_end12:
	.size	advance, .Lfunc_end12-advance
	.cfi_endproc

	.p2align	4, 0x90
	.type	check,@function
check:
.Lfunc_begin13:
	.loc	1 21 0
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	pushq	%rax
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movq	%rsi, %r14
	movl	%edi, %ebp
.Ltmp181:
	.loc	1 21 0 prologue_end
	movq	__conzz_thread@GOTTPOFF(%rip), %r13
	movl	%fs:(%r13), %ebx
	imulq	$1540483477, %rbx, %rax
	leaq	.L__conzz_function.25(%rip), %rdx
	addq	%rax, %rdx
	movq	%fs:16(%r13), %rax
	movl	%edx, %ecx
	andl	$32752, %ecx
	addq	%fs:8(%r13), %rdx
	cmpq	%rdx, (%rax,%rcx)
	jne	.LBB13_2
	movl	8(%rax,%rcx), %r12d
	testl	$-2147483648, %r12d
	jne	.LBB13_4
.LBB13_6:
	.loc	1 22 9
	testb	%bpl, %bpl
	je	.LBB13_7
.LBB13_9:
	.loc	1 26 1
	movb	$1, .L__conzz_edges+19(%rip)
	movl	%ebx, %fs:(%r13)
	addq	$8, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB13_2:
	.cfi_def_cfa_offset 64
	.loc	1 21 0
	leaq	.L__conzz_function.25(%rip), %rdi
	callq	*__conzz_enter@GOTPCREL(%rip)
.Ltmp182:
	movl	%eax, %r12d
	testl	$-2147483648, %r12d
	je	.LBB13_6
.LBB13_4:
	.loc	1 22 9
	testb	%bpl, %bpl
	jne	.LBB13_9
	.loc	1 23 17
	movb	$1, .L__conzz_edges+18(%rip)
	leal	1(%r12), %esi
	movq	stderr@GOTPCREL(%rip), %rbp
	movq	%rbp, %rdi
	callq	__conzz_near_read8
.Ltmp183:
	movq	(%rbp), %r15
	.loc	1 23 9 is_stmt 0
	leal	2(%r12), %ebp
	movl	%ebp, %fs:(%r13)
	movq	%r14, %rdi
	movq	$-1, %rsi
	callq	*__conzz_string_extent@GOTPCREL(%rip)
.Ltmp184:
	leal	4(%r12), %esi
	movq	%r14, %rdi
	movq	%rax, %rdx
	callq	__conzz_near_read
.Ltmp185:
	movq	fprintf@GOTPCREL(%rip), %rbx
	movq	%rbx, %rdi
	movl	%ebp, %esi
	callq	__conzz_near_boundary
.Ltmp186:
	leaq	.L.str.12(%rip), %rsi
	movq	%r15, %rdi
	movq	%r14, %rdx
	xorl	%eax, %eax
	callq	fprintf@PLT
.Ltmp187:
	movq	%rbx, %rdi
	movl	%ebp, %esi
	callq	__conzz_near_boundary
.Ltmp188:
	.loc	1 0 9
	jmp	.LBB13_8
.LBB13_7:
	.loc	1 23 17
	movb	$1, .L__conzz_edges+18(%rip)
	movq	stderr@GOTPCREL(%rip), %rax
	movq	(%rax), %rdi
	.loc	1 23 9
	leal	2(%r12), %eax
	movl	%eax, %fs:(%r13)
	leaq	.L.str.12(%rip), %rsi
	movq	%r14, %rdx
	xorl	%eax, %eax
	callq	fprintf@PLT
.Ltmp189:
.LBB13_8:
	.loc	1 24 9 is_stmt 1
	addl	$3, %r12d
	movl	%r12d, %fs:(%r13)
	callq	abort@PLT
.Ltmp190:
.Lfunc_end13:
	.size	check, .Lfunc_end13-check
	.cfi_endproc

	.p2align	4, 0x90
	.type	conzz.module_ctor,@function
conzz.module_ctor:
.Lfunc_begin14:
	.cfi_startproc
	pushq	%rax
	.cfi_def_cfa_offset 16
	leaq	.L__conzz_module(%rip), %rdi
	callq	*__conzz_module_load@GOTPCREL(%rip)
	popq	%rax
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end14:
	.size	conzz.module_ctor, .Lfunc_end14-conzz.module_ctor
	.cfi_endproc

	.p2align	4, 0x90
	.type	conzz.module_dtor,@function
conzz.module_dtor:
.Lfunc_begin15:
	.cfi_startproc
	pushq	%rax
	.cfi_def_cfa_offset 16
	leaq	.L__conzz_module(%rip), %rdi
	callq	*__conzz_module_unload@GOTPCREL(%rip)
	popq	%rax
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end15:
	.size	conzz.module_dtor, .Lfunc_end15-conzz.module_dtor
	.cfi_endproc

	.section	.text.tsan.module_ctor,"axR",@progbits
	.p2align	4, 0x90
	.type	tsan.module_ctor,@function
tsan.module_ctor:
.Lfunc_begin16:
	.cfi_startproc
	pushq	%rax
	.cfi_def_cfa_offset 16
	callq	__tsan_init@PLT
	popq	%rax
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end16:
	.size	tsan.module_ctor, .Lfunc_end16-tsan.module_ctor
	.cfi_endproc

	.type	main.tests,@object
	.section	.data.rel.ro,"aw",@progbits
	.p2align	4
main.tests:
	.quad	.L.str
	.quad	race_on_global
	.quad	.L.str.1
	.quad	race_on_input
	.quad	.L.str.2
	.quad	deadlock
	.quad	.L.str.3
	.quad	use_after_free
	.quad	.L.str.4
	.quad	assertion
	.quad	.L.str.5
	.quad	failure
	.quad	.L.str.6
	.quad	helper
	.size	main.tests, 112

	.type	.L.str,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L.str:
	.asciz	"race"
	.size	.L.str, 5

	.type	.L.str.1,@object
.L.str.1:
	.asciz	"input"
	.size	.L.str.1, 6

	.type	.L.str.2,@object
.L.str.2:
	.asciz	"deadlock"
	.size	.L.str.2, 9

	.type	.L.str.3,@object
.L.str.3:
	.asciz	"free"
	.size	.L.str.3, 5

	.type	.L.str.4,@object
.L.str.4:
	.asciz	"assertion"
	.size	.L.str.4, 10

	.type	.L.str.5,@object
.L.str.5:
	.asciz	"failure"
	.size	.L.str.5, 8

	.type	.L.str.6,@object
.L.str.6:
	.asciz	"helper"
	.size	.L.str.6, 7

	.type	total,@object
	.bss
	.globl	total
	.p2align	2
total:
	.long	0
	.size	total, 4

	.type	stage,@object
	.globl	stage
	.p2align	2
stage:
	.long	0
	.size	stage, 4

	.type	cell,@object
	.globl	cell
	.p2align	3
cell:
	.quad	0
	.size	cell, 8

	.type	.L.str.7,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L.str.7:
	.asciz	"%d in total\n"
	.size	.L.str.7, 13

	.type	first,@object
	.local	first
	.comm	first,40,8
	.type	second,@object
	.local	second
	.comm	second,40,8
	.type	.L.str.8,@object
.L.str.8:
	.asciz	"seen != 1"
	.size	.L.str.8, 10

	.type	.L.str.9,@object
.L.str.9:
	.asciz	"bugs.c"
	.size	.L.str.9, 7

	.type	.L__PRETTY_FUNCTION__.assertion,@object
.L__PRETTY_FUNCTION__.assertion:
	.asciz	"int assertion(void)"
	.size	.L__PRETTY_FUNCTION__.assertion, 20

	.type	.L.str.10,@object
.L.str.10:
	.asciz	"not ok: the work was half done"
	.size	.L.str.10, 31

	.type	.L.str.11,@object
.L.str.11:
	.asciz	"seen >= 0"
	.size	.L.str.11, 10

	.type	.L.str.12,@object
.L.str.12:
	.asciz	"check failed: %s\n"
	.size	.L.str.12, 18

	.type	.L__conzz_module,@object
	.section	.data.rel.ro,"aw",@progbits
	.p2align	3
.L__conzz_module:
	.long	2
	.long	5
	.long	13
	.long	0
	.quad	.L__conzz_strings
	.quad	.L__conzz_frames
	.quad	.L__conzz_sites
	.quad	.L__conzz_globals
	.quad	.L__conzz_entries
	.quad	.L__conzz_edges
	.size	.L__conzz_module, 64

	.type	.L__conzz_function,@object
	.p2align	3
.L__conzz_function:
	.quad	1164858042786835974
	.quad	.L__conzz_module
	.long	0
	.long	6
	.long	0
	.long	3
	.size	.L__conzz_function, 32

	.type	.L__conzz_function.13,@object
	.p2align	3
.L__conzz_function.13:
	.quad	-1311131533990258707
	.quad	.L__conzz_module
	.long	6
	.long	6
	.long	3
	.long	1
	.size	.L__conzz_function.13, 32

	.type	.L__conzz_function.14,@object
	.p2align	3
.L__conzz_function.14:
	.quad	-1686575896089654400
	.quad	.L__conzz_module
	.long	12
	.long	10
	.long	4
	.long	2
	.size	.L__conzz_function.14, 32

	.type	.L__conzz_function.15,@object
	.p2align	3
.L__conzz_function.15:
	.quad	1034716538729804660
	.quad	.L__conzz_module
	.long	22
	.long	8
	.long	6
	.long	1
	.size	.L__conzz_function.15, 32

	.type	.L__conzz_function.16,@object
	.p2align	3
.L__conzz_function.16:
	.quad	-7551842305125068288
	.quad	.L__conzz_module
	.long	30
	.long	10
	.long	7
	.long	1
	.size	.L__conzz_function.16, 32

	.type	.L__conzz_function.17,@object
	.p2align	3
.L__conzz_function.17:
	.quad	-8064030902518409476
	.quad	.L__conzz_module
	.long	40
	.long	8
	.long	8
	.long	2
	.size	.L__conzz_function.17, 32

	.type	.L__conzz_function.18,@object
	.p2align	3
.L__conzz_function.18:
	.quad	9192847955246568167
	.quad	.L__conzz_module
	.long	48
	.long	8
	.long	10
	.long	2
	.size	.L__conzz_function.18, 32

	.type	.L__conzz_function.19,@object
	.p2align	3
.L__conzz_function.19:
	.quad	4264323708154601151
	.quad	.L__conzz_module
	.long	56
	.long	9
	.long	12
	.long	1
	.size	.L__conzz_function.19, 32

	.type	.L__conzz_function.20,@object
	.p2align	3
.L__conzz_function.20:
	.quad	-7683057034498809982
	.quad	.L__conzz_module
	.long	65
	.long	3
	.long	13
	.long	1
	.size	.L__conzz_function.20, 32

	.type	.L__conzz_function.21,@object
	.p2align	3
.L__conzz_function.21:
	.quad	1022708170825375822
	.quad	.L__conzz_module
	.long	68
	.long	3
	.long	14
	.long	1
	.size	.L__conzz_function.21, 32

	.type	.L__conzz_function.22,@object
	.p2align	3
.L__conzz_function.22:
	.quad	7809614656607913302
	.quad	.L__conzz_module
	.long	71
	.long	5
	.long	15
	.long	1
	.size	.L__conzz_function.22, 32

	.type	.L__conzz_function.23,@object
	.p2align	3
.L__conzz_function.23:
	.quad	-4920215892822878987
	.quad	.L__conzz_module
	.long	76
	.long	6
	.long	16
	.long	1
	.size	.L__conzz_function.23, 32

	.type	.L__conzz_function.24,@object
	.p2align	3
.L__conzz_function.24:
	.quad	-7801142685010188244
	.quad	.L__conzz_module
	.long	82
	.long	6
	.long	17
	.long	1
	.size	.L__conzz_function.24, 32

	.type	.L__conzz_function.25,@object
	.p2align	3
.L__conzz_function.25:
	.quad	-350927103225775093
	.quad	.L__conzz_module
	.long	88
	.long	5
	.long	18
	.long	2
	.size	.L__conzz_function.25, 32

	.type	.L__conzz_strings,@object
	.section	.rodata,"a",@progbits
	.p2align	3
.L__conzz_strings:
	.asciz	"\000main\000/tmp/example/bugs.c\000strcmp\000race_on_global\000start\000pthread_create\000printf\000finish\000pthread_join\000race_on_input\000getchar\000/usr/include/x86_64-linux-gnu/bits/stdio.h\000getc\000calloc\000deadlock\000pthread_mutex_lock\000pthread_mutex_unlock\000use_after_free\000free\000assertion\000glimpse_stage\000__assert_fail\000failure\000puts\000helper\000check\000add\000clear\000lock_backwards\000use\000advance\000fprintf\000abort\000total\000stage\000cell\000first\000second"
	.size	.L__conzz_strings, 387

	.type	.L__conzz_frames,@object
	.p2align	3
.L__conzz_frames:
	.asciz	"\336\273\375\241/\373\325\355\001\000\000\000\006\000\000\000\211\000\000\000\377\377\377\377\000\000\000\000\000\000\000\0003@\347UT\007(\376\001\000\000\000\006\000\000\000\220\000\000\000\377\377\377\377#\000\000\000\000\000\000\000W\317Y\332\373\006D\003\001\000\000\000\006\000\000\000\221\000\000\000\377\377\377\377\r\000\000\000\000\000\000\000\341\213\264\204&D\353\271\001\000\000\000\006\000\000\000\222\000\000\000\377\377\377\377\024\000\000\000\000\000\000\0004\351\250\002EW\302\016!\000\000\000\006\000\000\000+\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000O3\271\004\002S\2702!\000\000\000\006\000\000\000,\000\000\000\377\377\377\377\030\000\000\000\000\000\000\000FN}\001\247Sxx0\000\000\000\006\000\000\000!\000\000\000\005\000\000\000\f\000\000\000\000\000\000\000\320{1\031\230\241\030\037!\000\000\000\006\000\000\000-\000\000\000\377\377\377\377\035\000\000\000\000\000\000\000\323T\204\226\204]\264\0200\000\000\000\006\000\000\000\036\000\000\000\005\000\000\000\005\000\000\000\000\000\000\000\320{1\031\230\241\030\037!\000\000\000\006\000\000\000-\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000\371:\263\324\022|*\355!\000\000\000\006\000\000\000.\000\000\000\377\377\377\377\f\000\000\000\000\000\000\000\033\335e)]\366\000\247L\000\000\000\006\000\000\000$\000\000\000\n\000\000\000=\000\000\000\000\000\000\000\342~M6\200mj\f`\000\000\000\006\000\000\0006\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000\"\210\346\367 tz\345`\000\000\000\006\000\000\0007\000\000\000\377\377\377\377\t\000\000\000\000\000\000\000+j\013^\237%q\017n\000\000\000v\000\000\0001\000\000\000\r\000\000\000\020\000\000\000\001\000\000\000\374\350\223\356\000\360B&`\000\000\000\006\000\000\0009\000\000\000\377\377\377\377\n\000\000\000\000\000\000\000Dc\016\003\257\257\241L`\000\000\000\006\000\000\000:\000\000\000\377\377\377\377\030\000\000\000\000\000\000\000FN}\001\247Sxx0\000\000\000\006\000\000\000!\000\000\000\020\000\000\000\f\000\000\000\000\000\000\000\211\302\217\rZ\241\363\237`\000\000\000\006\000\000\000;\000\000\000\377\377\377\377\006\000\000\000\000\000\000\000\211\302\217\rZ\241\363\237`\000\000\000\006\000\000\000;\000\000\000\377\377\377\377\013\000\000\000\000\000\000\000+j\013^\237%q\017n\000\000\000v\000\000\0001\000\000\000\r\000\000\000\n\000\000\000\001\000\000\000\374\350\223\356\000\360B&`\000\000\000\006\000\000\0009\000\000\000\377\377\377\377\f\000\000\000\000\000\000\000\323T\204\226\204]\264\0200\000\000\000\006\000\000\000\036\000\000\000\020\000\000\000\005\000\000\000\000\000\000\000j\233$v5{q\316`\000\000\000\006\000\000\000<\000\000\000\377\377\377\377\f\000\000\000\000\000\000\000\033\335e)]\366\000\247L\000\000\000\006\000\000\000$\000\000\000\027\000\000\000=\000\000\000\000\000\000\000\271\3029V_`\3045\255\000\000\000\006\000\000\000G\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000\325\276\221\307d\036+\030\255\000\000\000\006\000\000\000H\000\000\000\377\377\377\377\030\000\000\000\000\000\000\000FN}\001\247Sxx0\000\000\000\006\000\000\000!\000\000\000\032\000\000\000\f\000\000\000\000\000\000\000\323T\204\226\204]\264\0200\000\000\000\006\000\000\000\036\000\000\000\032\000\000\000\005\000\000\000\000\000\000\000\306v\224W\272&\231\254\255\000\000\000\006\000\000\000I\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000\302\251.\350\033\244\237L\255\000\000\000\006\000\000\000J\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000\303(\027\354\200\223\366\363\255\000\000\000\006\000\000\000K\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000\022#\345\252D\311\001W\255\000\000\000\006\000\000\000L\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000} D\352\021\320\252\327\255\000\000\000\006\000\000\000M\000\000\000\377\377\377\377\f\000\000\000\000\000\000\000\033\335e)]\366\000\247L\000\000\000\006\000\000\000$\000\000\000!\000\000\000=\000\000\000\000\000\000\000Ij\207\225\027D\221\361\336\000\000\000\006\000\000\000W\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000\2213x\371*\316\315\271\336\000\000\000\006\000\000\000X\000\000\000\377\377\377\377\n\000\000\000\000\000\000\000\266\306\250@~,/@\336\000\000\000\006\000\000\000Y\000\000\000\377\377\377\377\030\000\000\000\000\000\000\000FN}\001\247Sxx0\000\000\000\006\000\000\000!\000\000\000%\000\000\000\f\000\000\000\000\000\000\000\240\375;\213\265S;o\336\000\000\000\006\000\000\000[\000\000\000\377\377\377\377\n\000\000\000\000\000\000\000\2213x\371*\316\315\271\336\000\000\000\006\000\000\000X\000\000\000\377\377\377\377\f\000\000\000\000\000\000\000\323T\204\226\204]\264\0200\000\000\000\006\000\000\000\036\000\000\000%\000\000\000\005\000\000\000\000\000\000\000\223\270\353\005\305\fo^\336\000\000\000\006\000\000\000Z\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000\240\375;\213\265S;o\336\000\000\000\006\000\000\000[\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000*\311S\263\306\210\217\025\336\000\000\000\006\000\000\000\\\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000R=\313\221e\331%.\336\000\000\000\006\000\000\000]\000\000\000\377\377\377\377\f\000\000\000\000\000\000\000\033\335e)]\366\000\247L\000\000\000\006\000\000\000$\000\000\000-\000\000\000=\000\000\000\000\000\000\000vK/EaH\236I\362\000\000\000\006\000\000\000r\000\000\000\377\377\377\377\000\000\000\000\000\000\000\0000|\366\022\274Y_L\362\000\000\000\006\000\000\000s\000\000\000\377\377\377\377\020\000\000\000\000\000\000\000j\337f\f\033\312\377c\374\000\000\000\006\000\000\000j\000\000\0000\000\000\000\030\000\000\000\000\000\000\000FN}\001\247Sxx0\000\000\000\006\000\000\000!\000\000\0001\000\000\000\f\000\000\000\000\000\000\000\037-\360\004`\351K\"\374\000\000\000\006\000\000\000l\000\000\0000\000\000\000\020\000\000\000\000\000\000\000\323T\204\226\204]\264\0200\000\000\000\006\000\000\000\036\000\000\0001\000\000\000\005\000\000\000\000\000\000\000\031\020\271\337`\237\363L\374\000\000\000\006\000\000\000k\000\000\0000\000\000\000\005\000\000\000\000\000\000\000\364\221\324\276S\033\224j\374\000\000\000\006\000\000\000m\000\000\0000\000\000\000\005\000\000\000\000\000\000\000\276m\032Y\212\211\023\271\374\000\000\000\006\000\000\000n\000\000\0000\000\000\000\005\000\000\000\000\000\000\000\033\335e)]\366\000\247L\000\000\000\006\000\000\000$\000\000\0007\000\000\000=\000\000\000\000\000\000\000\203q\211#\260\007\201\263\362\000\000\000\006\000\000\000t\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000\366\030{qI\255#X\030\001\000\000\006\000\000\000x\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000a\301Z(w\017\253\217\030\001\000\000\006\000\000\000y\000\000\000\377\377\377\377\t\000\000\000\000\000\000\000j\337f\f\033\312\377c\374\000\000\000\006\000\000\000j\000\000\000;\000\000\000\030\000\000\000\000\000\000\000FN}\001\247Sxx0\000\000\000\006\000\000\000!\000\000\000<\000\000\000\f\000\000\000\000\000\000\000\037-\360\004`\351K\"\374\000\000\000\006\000\000\000l\000\000\000;\000\000\000\020\000\000\000\000\000\000\000\323T\204\226\204]\264\0200\000\000\000\006\000\000\000\036\000\000\000<\000\000\000\005\000\000\000\000\000\000\000\031\020\271\337`\237\363L\374\000\000\000\006\000\000\000k\000\000\000;\000\000\000\005\000\000\000\000\000\000\000\364\221\324\276S\033\224j\374\000\000\000\006\000\000\000m\000\000\000;\000\000\000\005\000\000\000\000\000\000\000\276m\032Y\212\211\023\271\374\000\000\000\006\000\000\000n\000\000\000;\000\000\000\005\000\000\000\000\000\000\000\033\335e)]\366\000\247L\000\000\000\006\000\000\000$\000\000\000B\000\000\000=\000\000\000\000\000\000\000di&\202\210b\207P\030\001\000\000\006\000\000\000{\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000PJ^Jn\236\274\357%\001\000\000\006\000\000\000\177\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000\214=\375\3573\254JQ%\001\000\000\006\000\000\000\200\000\000\000\377\377\377\377\020\000\000\000\000\000\000\000j\337f\f\033\312\377c\374\000\000\000\006\000\000\000j\000\000\000F\000\000\000\030\000\000\000\000\000\000\000FN}\001\247Sxx0\000\000\000\006\000\000\000!\000\000\000G\000\000\000\f\000\000\000\000\000\000\000\037-\360\004`\351K\"\374\000\000\000\006\000\000\000l\000\000\000F\000\000\000\020\000\000\000\000\000\000\000\323T\204\226\204]\264\0200\000\000\000\006\000\000\000\036\000\000\000G\000\000\000\005\000\000\000\000\000\000\000\031\020\271\337`\237\363L\374\000\000\000\006\000\000\000k\000\000\000F\000\000\000\005\000\000\000\000\000\000\000\364\221\324\276S\033\224j\374\000\000\000\006\000\000\000m\000\000\000F\000\000\000\005\000\000\000\000\000\000\000\276m\032Y\212\211\023\271\374\000\000\000\006\000\000\000n\000\000\000F\000\000\000\005\000\000\000\000\000\000\000\033\335e)]\366\000\247L\000\000\000\006\000\000\000$\000\000\000M\000\000\000=\000\000\000\000\000\000\000\263\336\001\333\244I(%%\001\000\000\006\000\000\000\201\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000w9/\370f\363\351\257%\001\000\000\006\000\000\000\202\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000\033\233+\242\031Q?\3432\001\000\000\006\000\000\000&\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000\211\230\243dm4\023\3112\001\000\000\006\000\000\000'\000\000\000\377\377\377\377\n\000\000\000\000\000\000\000z2\322\000\237\327\227i6\001\000\000\006\000\000\0001\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000\021\237w\375L\251\203M6\001\000\000\006\000\000\0002\000\000\000\377\377\377\377\006\000\000\000\000\000\000\000\021\237w\375L\251\203M6\001\000\000\006\000\000\0002\000\000\000\377\377\377\377\013\000\000\000\000\000\000\000y\377\236\3706z\243\325<\001\000\000\006\000\000\000?\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000\036>\251\3559\250\n\300<\001\000\000\006\000\000\000@\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000_%\235%\251\246\f\346<\001\000\000\006\000\000\000A\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000\336lj\"\236\321\"x<\001\000\000\006\000\000\000B\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000rA/x\200\362\355R<\001\000\000\006\000\000\000C\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000#\336\200\307\332\f\\\317K\001\000\000\006\000\000\000P\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000\262\267#\237\007\023\272\013K\001\000\000\006\000\000\000R\000\000\000\377\377\377\377\016\000\000\000\000\000\000\000\262\267#\237\007\023\272\013K\001\000\000\006\000\000\000R\000\000\000\377\377\377\377\r\000\000\000\000\000\000\000\262\267#\237\007\023\272\013K\001\000\000\006\000\000\000R\000\000\000\377\377\377\377\013\000\000\000\000\000\000\000\372\244\361\276\310\003-\260K\001\000\000\006\000\000\000Q\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000\204/\341\0376\312H\321K\001\000\000\006\000\000\000S\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000H\243\374\363i\350q\242O\001\000\000\006\000\000\000`\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000r\334\277\361\273\030\300\031O\001\000\000\006\000\000\000a\000\000\000\377\377\377\377\005\000\000\000\000\000\000\000~d,\355\342UR\337O\001\000\000\006\000\000\000c\000\000\000\377\377\377\377\016\000\000\000\000\000\000\000\375\257\"\035\277\316\205\212O\001\000\000\006\000\000\000b\000\000\000\377\377\377\377\t\000\000\000\000\000\000\000,\217\254\333\023\313K\257O\001\000\000\006\000\000\000d\000\000\000\377\377\377\377\t\000\000\000\000\000\000\000^\020:\025\345\331%\243,\001\000\000\006\000\000\000\025\000\000\000\377\377\377\377\000\000\000\000\000\000\000\000si\361/7\256b\n,\001\000\000\006\000\000\000\027\000\000\000\377\377\377\377\021\000\000\000\000\000\000\000si\361/7\256b\n,\001\000\000\006\000\000\000\027\000\000\000\377\377\377\377\t\000\000\000\000\000\000\000.\200tAe\221\351.,\001\000\000\006\000\000\000\030\000\000\000\377\377\377\377\t\000\000\000\000\000\000"
	.size	.L__conzz_frames, 3392

	.type	.L__conzz_sites,@object
	.p2align	3
.L__conzz_sites:
	.ascii	"\202\335\013t\000\000\000\000\000\000\000\000\000\000\000\000>f\225n\001\000\000\000\000\000\000\000\002\000\000\000\242\244\245\214\002\000\000\000\000\000\000\000\003\000\000\000%I\253\r\002\000\000\000\032\000\000\000\001\000\000\000-\226\230\330\003\000\000\000\000\000\000\000\001\000\000\000\256\233\325\235\002\000\000\000\032\000\000\000\003\000\000\002i\336\377k\004\000\000\000\000\000\000\000\000\000\000\000\r\260\267}\006\000\000\000\000\000\000\000\003\000\000\000\206\313=\314\007\000\000\000\000\000\000\000\003\000\000\000\325\226C>\b\000\000\0006\000\000\000\001\000\000\000h\314N\215\t\000\000\000E\000\000\000\001\000\000\000\272\032\234\355\013\000\000\000S\000\000\000\001\000\000\000\227W\323&\f\000\000\000\000\000\000\000\000\000\000\000\367\032Z\177\016\000\000\000\000\000\000\000\003\000\000\000\211Z\347D\017\000\000\000\000\000\000\000\004\000\000\000$\367\245B\021\000\000\000\000\000\000\000\003\000\000\000`\271h7\022\000\000\000\000\000\000\000\003\000\000\000\033\254L\350\023\000\000\000\000\000\000\000\004\000\000\000\021O\020\303\024\000\000\000\241\000\000\000\001\000\000\000\254 Q\255\025\000\000\000\246\000\000\000\001\000\000\000\003\003\":\026\000\000\0006\000\000\000\001\000\000\0006)\221\264\030\000\000\000S\000\000\000\001\000\000\000\375\tf\000\031\000\000\000\000\000\000\000\000\000\000\000\366\332\260\217\033\000\000\000\000\000\000\000\003\000\000\000\204\202+\033\034\000\000\0006\000\000\000\001\000\000\000\352m`\323\035\000\000\000\266\000\000\000\001\000\000\000?\013\200\205\036\000\000\000\266\000\000\000\001\000\000\000\377A\242p\037\000\000\000\311\000\000\000\001\000\000\000\3035(* \000\000\000\311\000\000\000\001\000\000\0006\353\005_\"\000\000\000S\000\000\000\001\000\000\000)\022\352\006#\000\000\000\000\000\000\000\000\000\000\000*\004#\200$\000\000\000\000\000\000\000\004\000\000\000\303'=P&\000\000\000\000\000\000\000\003\000\000\000Um\035\254'\000\000\000\000\000\000\000\003\000\000\000\274\341ek(\000\000\000\246\000\000\000\001\000\000\000O?\302\205)\000\000\0006\000\000\000\001\000\000\000\267\334z,*\000\000\000\266\000\000\000\001\000\000\000'\212\2171+\000\000\000\355\000\000\000\001\000\000\000 \\\275\223,\000\000\000\311\000\000\000\001\000\000\000YP\237\363.\000\000\000S\000\000\000\001\000\000\000\252\271'2/\000\000\000\000\000\000\000\000\000\000\000g\332X\3152\000\000\000\000\000\000\000\003\000\000\000\222\377R\3743\000\000\000\000\000\000\000\003\000\000\000x(+y4\000\000\0006\000\000\000\001\000\000\000\254p\236\3045\000\000\000\266\000\000\000\001\000\000\000\006E\320\2356\000\000\000\311\000\000\000\001\000\000\000\373\037\231\3718\000\000\000S\000\000\000\001\000\000\000\000?\334\0329\000\000\000\n\001\000\000\001\000\000\000\324!>\353:\000\000\000\000\000\000\000\000\000\000\000\0076\261\360=\000\000\000\000\000\000\000\003\000\000\000\214\320r\177>\000\000\000\000\000\000\000\003\000\000\000\233\201\233\243?\000\000\0006\000\000\000\001\000\000\000\366\314\013\262@\000\000\000\266\000\000\000\001\000\000\000(\211V\260A\000\000\000\311\000\000\000\001\000\000\000\323\2438\241C\000\000\000S\000\000\000\001\000\000\000e\025[\204D\000\000\000 \001\000\000\001\000\000\000\216f\030\017E\000\000\000\000\000\000\000\000\000\000\0002(!\271H\000\000\000\000\000\000\000\003\000\000\000O\017V\231I\000\000\000\000\000\000\000\003\000\000\000t@U&J\000\000\0006\000\000\000\001\000\000\000\036\013x>K\000\000\000\266\000\000\000\001\000\000\000uE\025\371L\000\000\000\311\000\000\000\001\000\000\000(\274\315\273N\000\000\000S\000\000\000\001\000\000\000p\317\216\213O\000\000\000,\001\000\000\001\000\000\000\031\031\274\006P\000\000\000,\001\000\000\001\000\000\000}\223\2041Q\000\000\000\000\000\000\000\000\000\000\000\347#3=R\000\000\000\000\000\000\000\003\000\000\000BN\352\300R\000\000\000\000\000\000\000\004\000\000\000\335m\366\361S\000\000\000\000\000\000\000\000\000\000\000\220\215\274\224T\000\000\000\000\000\000\000\003\000\000\000`2\240\375U\000\000\000\000\000\000\000\004\000\000\000S<YbV\000\000\000\000\000\000\000\000\000\000\000On\035\240W\000\000\000\266\000\000\000\001\000\000\000<-j\210X\000\000\000\266\000\000\000\001\000\000\000'\273\2665Y\000\000\000\311\000\000\000\001\000\000\000\002\254\331\354Z\000\000\000\311\000\000\000\001\000\000\000\375Q\030\362[\000\000\000\000\000\000\000\000\000\000\000\023\312\004\250\\\000\000\000\000\000\000\000\003\000\000\000\225{\013!]\000\000\000\000\000\000\000\003\000\000\000\277!\371V^\000\000\000\000\000\000\000\004\000\000\0003\225\006\340_\000\000\000\266\000\000\000\001\000\000\000O\216\210\343`\000\000\000\311\000\000\000\001\000\000\000\032\310\243Ja\000\000\000\000\000\000\000\000\000\000\000T\312l1b\000\000\000\000\000\000\000\002\000\000\000\341\362\206\362c\000\000\000\000\000\000\000\003\000\000\000L\370%\351c\000\000\000\000\000\000\000\004\000\000\0003m\037\\d\000\000\000\266\000\000\000\001\000\000\000{\037\331he\000\000\000\311\000\000\000\001\000\000\000\327UNTf\000\000\000\000\000\000\000\000\000\000\000\323\255\215\243g\000\000\000\000\000\000\000\003\000\000\000\004:\235\224h\000\000\000W\001\000\000\001\000\000\000&C&\003i\000\000\000_\001\000\000\001\000\000\000\\EO@h\000\000\000W\001\000\000\003\000\000\002"
	.size	.L__conzz_sites, 1488

	.type	.L__conzz_globals,@object
	.section	.data.rel.ro,"aw",@progbits
	.p2align	3
.L__conzz_globals:
	.quad	total
	.quad	4
	.long	357
	.long	0
	.quad	stage
	.quad	4
	.long	363
	.long	0
	.quad	cell
	.quad	8
	.long	369
	.long	0
	.quad	first
	.quad	40
	.long	374
	.long	0
	.quad	second
	.quad	40
	.long	380
	.long	0
	.size	.L__conzz_globals, 120

	.type	.L__conzz_entries,@object
	.p2align	3
.L__conzz_entries:
	.quad	main
	.quad	race_on_global
	.quad	race_on_input
	.quad	deadlock
	.quad	use_after_free
	.quad	assertion
	.quad	failure
	.quad	helper
	.quad	add
	.quad	clear
	.quad	lock_backwards
	.quad	use
	.quad	advance
	.size	.L__conzz_entries, 104

	.type	.L__conzz_edges,@object
	.local	.L__conzz_edges
	.comm	.L__conzz_edges,20,8
	.section	.fini_array.1,"aw",@fini_array
	.p2align	3
	.quad	conzz.module_dtor
	.section	.init_array.0,"aw",@init_array
	.p2align	3
	.quad	tsan.module_ctor
	.section	.init_array.1,"aw",@init_array
	.p2align	3
	.quad	conzz.module_ctor
	.hidden	__conzz_near_read8
	.hidden	__conzz_near_read
	.hidden	__conzz_near_boundary
	.hidden	__conzz_near_read4
	.hidden	__conzz_near_write8
	.hidden	__conzz_near_write4
	.section	.debug_abbrev,"",@progbits
	.byte	1
	.byte	17
	.byte	1
	.byte	37
	.byte	14
	.byte	19
	.byte	5
	.byte	3
	.byte	14
	.byte	16
	.byte	23
	.byte	27
	.byte	14
	.byte	17
	.byte	1
	.byte	18
	.byte	6
	.byte	0
	.byte	0
	.byte	2
	.byte	46
	.byte	1
	.byte	17
	.byte	1
	.byte	18
	.byte	6
	.ascii	"\227B"
	.byte	25
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	0
	.byte	0
	.byte	3
	.ascii	"\211\202\001"
	.byte	0
	.ascii	"\223B"
	.byte	24
	.byte	17
	.byte	1
	.byte	0
	.byte	0
	.byte	4
	.byte	46
	.byte	0
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	32
	.byte	11
	.byte	0
	.byte	0
	.byte	5
	.byte	29
	.byte	0
	.byte	49
	.byte	19
	.byte	85
	.byte	23
	.byte	88
	.byte	11
	.byte	89
	.byte	11
	.byte	87
	.byte	11
	.byte	0
	.byte	0
	.byte	6
	.ascii	"\211\202\001"
	.byte	0
	.byte	49
	.byte	19
	.byte	17
	.byte	1
	.byte	0
	.byte	0
	.byte	7
	.byte	46
	.byte	0
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	11
	.byte	39
	.byte	25
	.byte	60
	.byte	25
	.byte	63
	.byte	25
	.byte	0
	.byte	0
	.byte	8
	.byte	46
	.byte	0
	.byte	3
	.byte	14
	.byte	58
	.byte	11
	.byte	59
	.byte	5
	.byte	39
	.byte	25
	.byte	60
	.byte	25
	.byte	63
	.byte	25
	.byte	0
	.byte	0
	.byte	9
	.byte	29
	.byte	0
	.byte	49
	.byte	19
	.byte	17
	.byte	1
	.byte	18
	.byte	6
	.byte	88
	.byte	11
	.byte	89
	.byte	11
	.byte	87
	.byte	11
	.byte	0
	.byte	0
	.byte	10
	.byte	29
	.byte	1
	.byte	49
	.byte	19
	.byte	85
	.byte	23
	.byte	88
	.byte	11
	.byte	89
	.byte	11
	.byte	87
	.byte	11
	.byte	0
	.byte	0
	.byte	0
	.section	.debug_info,"",@progbits
.Lcu_begin0:
	.long	.Ldebug_info_end0-.Ldebug_info_start0
.Ldebug_info_start0:
	.short	4
	.long	.debug_abbrev
	.byte	8
	.byte	1
	.long	.Linfo_string0
	.short	12
	.long	.Linfo_string1
	.long	.Lline_table_start0
	.long	.Linfo_string2
	.quad	.Lfunc_begin0
	.long	.Lfunc_end13-.Lfunc_begin0
	.byte	2
	.quad	.Lfunc_begin0
	.long	.Lfunc_end0-.Lfunc_begin0

	.long	.Linfo_string13
	.byte	1
	.byte	137
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp2
	.byte	3
	.byte	1
	.byte	80
	.quad	.Ltmp3
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp4
	.byte	3
	.byte	1
	.byte	80
	.quad	.Ltmp6
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp8
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp11
	.byte	3
	.byte	1
	.byte	94
	.quad	.Ltmp13
	.byte	0
	.byte	4
	.long	.Linfo_string3
	.byte	1
	.byte	28
	.byte	1
	.byte	4
	.long	.Linfo_string4
	.byte	1
	.byte	36
	.byte	1
	.byte	2
	.quad	.Lfunc_begin1
	.long	.Lfunc_end1-.Lfunc_begin1

	.long	.Linfo_string14
	.byte	1
	.byte	43
	.byte	5
	.long	139
	.long	.Ldebug_ranges0
	.byte	1
	.byte	44
	.byte	24
	.byte	5
	.long	147
	.long	.Ldebug_ranges1
	.byte	1
	.byte	46
	.byte	12
	.byte	6
	.long	249
	.quad	.Ltmp17
	.byte	6
	.long	256
	.quad	.Ltmp20
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp21
	.byte	6
	.long	249
	.quad	.Ltmp23
	.byte	0
	.byte	7
	.long	.Linfo_string5
	.byte	2
	.byte	202



	.byte	7
	.long	.Linfo_string6
	.byte	2
	.byte	219



	.byte	4
	.long	.Linfo_string7
	.byte	3
	.byte	47
	.byte	1
	.byte	2
	.quad	.Lfunc_begin2
	.long	.Lfunc_end2-.Lfunc_begin2

	.long	.Linfo_string15
	.byte	1
	.byte	54
	.byte	5
	.long	263
	.long	.Ldebug_ranges2
	.byte	1
	.byte	55
	.byte	9
	.byte	5
	.long	139
	.long	.Ldebug_ranges3
	.byte	1
	.byte	58
	.byte	24
	.byte	5
	.long	147
	.long	.Ldebug_ranges4
	.byte	1
	.byte	60
	.byte	12
	.byte	6
	.long	403
	.quad	.Ltmp32
	.byte	6
	.long	249
	.quad	.Ltmp36
	.byte	6
	.long	256
	.quad	.Ltmp39
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp40
	.byte	6
	.long	403
	.quad	.Ltmp44
	.byte	6
	.long	249
	.quad	.Ltmp50
	.byte	0
	.byte	8
	.long	.Linfo_string8
	.byte	4
	.short	514



	.byte	2
	.quad	.Lfunc_begin3
	.long	.Lfunc_end3-.Lfunc_begin3

	.long	.Linfo_string16
	.byte	1
	.byte	71
	.byte	5
	.long	139
	.long	.Ldebug_ranges5
	.byte	1
	.byte	72
	.byte	24
	.byte	9
	.long	147
	.quad	.Ltmp63
	.long	.Ltmp64-.Ltmp63
	.byte	1
	.byte	77
	.byte	12
	.byte	6
	.long	249
	.quad	.Ltmp58
	.byte	6
	.long	565
	.quad	.Ltmp60
	.byte	6
	.long	565
	.quad	.Ltmp61
	.byte	6
	.long	573
	.quad	.Ltmp62
	.byte	6
	.long	573
	.quad	.Ltmp63
	.byte	6
	.long	256
	.quad	.Ltmp64
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp65
	.byte	6
	.long	249
	.quad	.Ltmp67
	.byte	0
	.byte	8
	.long	.Linfo_string9
	.byte	2
	.short	794



	.byte	8
	.long	.Linfo_string10
	.byte	2
	.short	835



	.byte	2
	.quad	.Lfunc_begin4
	.long	.Lfunc_end4-.Lfunc_begin4

	.long	.Linfo_string17
	.byte	1
	.byte	87
	.byte	5
	.long	139
	.long	.Ldebug_ranges6
	.byte	1
	.byte	89
	.byte	24
	.byte	5
	.long	147
	.long	.Ldebug_ranges7
	.byte	1
	.byte	93
	.byte	12
	.byte	6
	.long	249
	.quad	.Ltmp72
	.byte	6
	.long	565
	.quad	.Ltmp74
	.byte	6
	.long	573
	.quad	.Ltmp76
	.byte	6
	.long	256
	.quad	.Ltmp77
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp78
	.byte	6
	.long	249
	.quad	.Ltmp82
	.byte	6
	.long	565
	.quad	.Ltmp85
	.byte	6
	.long	573
	.quad	.Ltmp88
	.byte	0
	.byte	4
	.long	.Linfo_string11
	.byte	1
	.byte	105
	.byte	1
	.byte	2
	.quad	.Lfunc_begin5
	.long	.Lfunc_end5-.Lfunc_begin5

	.long	.Linfo_string18
	.byte	1
	.byte	114
	.byte	10
	.long	727
	.long	.Ldebug_ranges8
	.byte	1
	.byte	115
	.byte	16
	.byte	5
	.long	139
	.long	.Ldebug_ranges9
	.byte	1
	.byte	106
	.byte	24
	.byte	5
	.long	147
	.long	.Ldebug_ranges10
	.byte	1
	.byte	110
	.byte	5
	.byte	0
	.byte	6
	.long	249
	.quad	.Ltmp93
	.byte	6
	.long	565
	.quad	.Ltmp95
	.byte	6
	.long	573
	.quad	.Ltmp96
	.byte	6
	.long	256
	.quad	.Ltmp97
	.byte	6
	.long	249
	.quad	.Ltmp99
	.byte	6
	.long	565
	.quad	.Ltmp102
	.byte	6
	.long	573
	.quad	.Ltmp104
	.byte	6
	.long	256
	.quad	.Ltmp105
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp107
	.byte	0
	.byte	2
	.quad	.Lfunc_begin6
	.long	.Lfunc_end6-.Lfunc_begin6

	.long	.Linfo_string19
	.byte	1
	.byte	120
	.byte	10
	.long	727
	.long	.Ldebug_ranges11
	.byte	1
	.byte	121
	.byte	9
	.byte	5
	.long	139
	.long	.Ldebug_ranges12
	.byte	1
	.byte	106
	.byte	24
	.byte	5
	.long	147
	.long	.Ldebug_ranges13
	.byte	1
	.byte	110
	.byte	5
	.byte	0
	.byte	6
	.long	249
	.quad	.Ltmp110
	.byte	6
	.long	565
	.quad	.Ltmp112
	.byte	6
	.long	573
	.quad	.Ltmp113
	.byte	6
	.long	256
	.quad	.Ltmp114
	.byte	6
	.long	1105
	.quad	.Ltmp115
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp116
	.byte	6
	.long	249
	.quad	.Ltmp118
	.byte	6
	.long	565
	.quad	.Ltmp121
	.byte	6
	.long	573
	.quad	.Ltmp123
	.byte	6
	.long	256
	.quad	.Ltmp124
	.byte	6
	.long	1105
	.quad	.Ltmp127
	.byte	0
	.byte	8
	.long	.Linfo_string12
	.byte	4
	.short	661



	.byte	2
	.quad	.Lfunc_begin7
	.long	.Lfunc_end7-.Lfunc_begin7

	.long	.Linfo_string20
	.byte	1
	.byte	127
	.byte	10
	.long	727
	.long	.Ldebug_ranges14
	.byte	1
	.byte	128
	.byte	16
	.byte	5
	.long	139
	.long	.Ldebug_ranges15
	.byte	1
	.byte	106
	.byte	24
	.byte	9
	.long	147
	.quad	.Ltmp134
	.long	.Ltmp135-.Ltmp134
	.byte	1
	.byte	110
	.byte	5
	.byte	0
	.byte	6
	.long	249
	.quad	.Ltmp131
	.byte	6
	.long	565
	.quad	.Ltmp133
	.byte	6
	.long	573
	.quad	.Ltmp134
	.byte	6
	.long	256
	.quad	.Ltmp135
	.byte	6
	.long	1293
	.quad	.Ltmp136
	.byte	6
	.long	1293
	.quad	.Ltmp137
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp138
	.byte	6
	.long	249
	.quad	.Ltmp140
	.byte	6
	.long	565
	.quad	.Ltmp143
	.byte	0
	.byte	2
	.quad	.Lfunc_begin13
	.long	.Lfunc_end13-.Lfunc_begin13

	.long	.Linfo_string26
	.byte	1
	.byte	21
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp182
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp184
	.byte	0
	.byte	2
	.quad	.Lfunc_begin8
	.long	.Lfunc_end8-.Lfunc_begin8

	.long	.Linfo_string21
	.byte	1
	.byte	38
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp147
	.byte	0
	.byte	2
	.quad	.Lfunc_begin9
	.long	.Lfunc_end9-.Lfunc_begin9

	.long	.Linfo_string22
	.byte	1
	.byte	49
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp151
	.byte	0
	.byte	2
	.quad	.Lfunc_begin10
	.long	.Lfunc_end10-.Lfunc_begin10

	.long	.Linfo_string23
	.byte	1
	.byte	63
	.byte	6
	.long	565
	.quad	.Ltmp156
	.byte	6
	.long	565
	.quad	.Ltmp157
	.byte	6
	.long	573
	.quad	.Ltmp158
	.byte	6
	.long	573
	.quad	.Ltmp159
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp160
	.byte	0
	.byte	2
	.quad	.Lfunc_begin11
	.long	.Lfunc_end11-.Lfunc_begin11

	.long	.Linfo_string24
	.byte	1
	.byte	80
	.byte	6
	.long	565
	.quad	.Ltmp163
	.byte	6
	.long	573
	.quad	.Ltmp164
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp165
	.byte	6
	.long	565
	.quad	.Ltmp166
	.byte	0
	.byte	2
	.quad	.Lfunc_begin12
	.long	.Lfunc_end12-.Lfunc_begin12

	.long	.Linfo_string25
	.byte	1
	.byte	96
	.byte	6
	.long	565
	.quad	.Ltmp172
	.byte	6
	.long	573
	.quad	.Ltmp173
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp174
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp175
	.byte	6
	.long	565
	.quad	.Ltmp176
	.byte	6
	.long	573
	.quad	.Ltmp178
	.byte	3
	.byte	1
	.byte	96
	.quad	.Ltmp179
	.byte	0
	.byte	0
.Ldebug_info_end0:
	.section	.debug_ranges,"",@progbits
.Ldebug_ranges0:
	.quad	.Ltmp16-.Lfunc_begin0
	.quad	.Ltmp18-.Lfunc_begin0
	.quad	.Ltmp22-.Lfunc_begin0
	.quad	.Ltmp25-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges1:
	.quad	.Ltmp19-.Lfunc_begin0
	.quad	.Ltmp20-.Lfunc_begin0
	.quad	.Ltmp29-.Lfunc_begin0
	.quad	.Ltmp30-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges2:
	.quad	.Ltmp31-.Lfunc_begin0
	.quad	.Ltmp33-.Lfunc_begin0
	.quad	.Ltmp41-.Lfunc_begin0
	.quad	.Ltmp46-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges3:
	.quad	.Ltmp35-.Lfunc_begin0
	.quad	.Ltmp37-.Lfunc_begin0
	.quad	.Ltmp49-.Lfunc_begin0
	.quad	.Ltmp52-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges4:
	.quad	.Ltmp38-.Lfunc_begin0
	.quad	.Ltmp39-.Lfunc_begin0
	.quad	.Ltmp55-.Lfunc_begin0
	.quad	.Ltmp56-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges5:
	.quad	.Ltmp57-.Lfunc_begin0
	.quad	.Ltmp59-.Lfunc_begin0
	.quad	.Ltmp66-.Lfunc_begin0
	.quad	.Ltmp69-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges6:
	.quad	.Ltmp71-.Lfunc_begin0
	.quad	.Ltmp73-.Lfunc_begin0
	.quad	.Ltmp81-.Lfunc_begin0
	.quad	.Ltmp84-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges7:
	.quad	.Ltmp76-.Lfunc_begin0
	.quad	.Ltmp77-.Lfunc_begin0
	.quad	.Ltmp88-.Lfunc_begin0
	.quad	.Ltmp89-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges8:
	.quad	.Ltmp90-.Lfunc_begin0
	.quad	.Ltmp91-.Lfunc_begin0
	.quad	.Ltmp92-.Lfunc_begin0
	.quad	.Ltmp97-.Lfunc_begin0
	.quad	.Ltmp98-.Lfunc_begin0
	.quad	.Ltmp105-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges9:
	.quad	.Ltmp90-.Lfunc_begin0
	.quad	.Ltmp91-.Lfunc_begin0
	.quad	.Ltmp92-.Lfunc_begin0
	.quad	.Ltmp94-.Lfunc_begin0
	.quad	.Ltmp98-.Lfunc_begin0
	.quad	.Ltmp101-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges10:
	.quad	.Ltmp96-.Lfunc_begin0
	.quad	.Ltmp97-.Lfunc_begin0
	.quad	.Ltmp104-.Lfunc_begin0
	.quad	.Ltmp105-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges11:
	.quad	.Ltmp109-.Lfunc_begin0
	.quad	.Ltmp114-.Lfunc_begin0
	.quad	.Ltmp117-.Lfunc_begin0
	.quad	.Ltmp125-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges12:
	.quad	.Ltmp109-.Lfunc_begin0
	.quad	.Ltmp111-.Lfunc_begin0
	.quad	.Ltmp117-.Lfunc_begin0
	.quad	.Ltmp120-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges13:
	.quad	.Ltmp113-.Lfunc_begin0
	.quad	.Ltmp114-.Lfunc_begin0
	.quad	.Ltmp123-.Lfunc_begin0
	.quad	.Ltmp125-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges14:
	.quad	.Ltmp130-.Lfunc_begin0
	.quad	.Ltmp135-.Lfunc_begin0
	.quad	.Ltmp139-.Lfunc_begin0
	.quad	.Ltmp145-.Lfunc_begin0
	.quad	0
	.quad	0
.Ldebug_ranges15:
	.quad	.Ltmp130-.Lfunc_begin0
	.quad	.Ltmp132-.Lfunc_begin0
	.quad	.Ltmp139-.Lfunc_begin0
	.quad	.Ltmp142-.Lfunc_begin0
	.quad	0
	.quad	0
	.section	.debug_str,"MS",@progbits,1
.Linfo_string0:
	.asciz	"Debian clang version 14.0.6"
.Linfo_string1:
	.asciz	"bugs.c"
.Linfo_string2:
	.asciz	"/tmp/example"
.Linfo_string3:
	.asciz	"start"
.Linfo_string4:
	.asciz	"finish"
.Linfo_string5:
	.asciz	"pthread_create"
.Linfo_string6:
	.asciz	"pthread_join"
.Linfo_string7:
	.asciz	"getchar"
.Linfo_string8:
	.asciz	"getc"
.Linfo_string9:
	.asciz	"pthread_mutex_lock"
.Linfo_string10:
	.asciz	"pthread_mutex_unlock"
.Linfo_string11:
	.asciz	"glimpse_stage"
.Linfo_string12:
	.asciz	"puts"
.Linfo_string13:
	.asciz	"main"
.Linfo_string14:
	.asciz	"race_on_global"
.Linfo_string15:
	.asciz	"race_on_input"
.Linfo_string16:
	.asciz	"deadlock"
.Linfo_string17:
	.asciz	"use_after_free"
.Linfo_string18:
	.asciz	"assertion"
.Linfo_string19:
	.asciz	"failure"
.Linfo_string20:
	.asciz	"helper"
.Linfo_string21:
	.asciz	"add"
.Linfo_string22:
	.asciz	"clear"
.Linfo_string23:
	.asciz	"lock_backwards"
.Linfo_string24:
	.asciz	"use"
.Linfo_string25:
	.asciz	"advance"
.Linfo_string26:
	.asciz	"check"
	.ident	"Debian clang version 14.0.6"
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym race_on_global
	.addrsig_sym race_on_input
	.addrsig_sym deadlock
	.addrsig_sym use_after_free
	.addrsig_sym assertion
	.addrsig_sym failure
	.addrsig_sym helper
	.addrsig_sym add
	.addrsig_sym clear
	.addrsig_sym lock_backwards
	.addrsig_sym use
	.addrsig_sym advance
	.addrsig_sym __conzz_enter
	.addrsig_sym __conzz_quantum
	.addrsig_sym __conzz_near_read8
	.addrsig_sym __conzz_compared_extent
	.addrsig_sym __conzz_near_read
	.addrsig_sym __conzz_near_boundary
	.addrsig_sym __conzz_near_read4
	.addrsig_sym __conzz_near_write8
	.addrsig_sym __conzz_near_write4
	.addrsig_sym __conzz_string_extent
	.addrsig_sym conzz.module_ctor
	.addrsig_sym __conzz_module_load
	.addrsig_sym conzz.module_dtor
	.addrsig_sym __conzz_module_unload
	.addrsig_sym __tsan_init
	.addrsig_sym tsan.module_ctor
	.addrsig_sym first
	.addrsig_sym second
	.addrsig_sym .L__conzz_module
	.addrsig_sym .L__conzz_function
	.addrsig_sym .L__conzz_function.13
	.addrsig_sym .L__conzz_function.14
	.addrsig_sym .L__conzz_function.15
	.addrsig_sym .L__conzz_function.16
	.addrsig_sym .L__conzz_function.17
	.addrsig_sym .L__conzz_function.18
	.addrsig_sym .L__conzz_function.19
	.addrsig_sym .L__conzz_function.20
	.addrsig_sym .L__conzz_function.21
	.addrsig_sym .L__conzz_function.22
	.addrsig_sym .L__conzz_function.23
	.addrsig_sym .L__conzz_function.24
	.addrsig_sym .L__conzz_function.25
	.addrsig_sym .L__conzz_strings
	.addrsig_sym .L__conzz_frames
	.addrsig_sym .L__conzz_sites
	.addrsig_sym .L__conzz_globals
	.addrsig_sym .L__conzz_entries
	.addrsig_sym .L__conzz_edges
	.section	.debug_line,"",@progbits
.Lline_table_start0:
