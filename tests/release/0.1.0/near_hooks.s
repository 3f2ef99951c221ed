	.file	"near_hooks.c"
	.text
	.p2align 4
	.weak	__conzz_near_read
	.hidden	__conzz_near_read
	.type	__conzz_near_read, @function
__conzz_near_read:
.LFB1:
	.cfi_startproc
	movl	%esi, %r8d
	cmpq	$4095, %rdx
	ja	.L2
	imulq	$1166, %rdx, %rax
	movq	%rdi, %rcx
	movq	%rdx, %r10
	shrq	$9, %rcx
	leaq	0(,%rdi,8), %r9
	salq	$51, %r10
	addq	%rdi, %rax
	leaq	(%rcx,%rax,8), %rax
	cmpl	$-1073741824, %esi
	jge	.L9
	movq	__conzz_thread@gottpoff(%rip), %rsi
	andl	%fs:40(%rsi), %eax
	addq	%fs:24(%rsi), %rax
	movq	%rax, %rcx
	movabsq	$-9223372036854775808, %rax
	addq	%fs:32(%rsi), %rax
	addq	%r10, %rax
	addq	%r9, %rax
	cmpq	(%rcx), %rax
	jne	.L10
.L1:
	ret
	.p2align 4,,10
	.p2align 3
.L10:
	movq	%rax, (%rcx)
.L2:
	movl	%r8d, %esi
	jmp	*__conzz_read@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L9:
	testl	$1073741824, %esi
	je	.L1
	jmp	.L2
	.cfi_endproc
.LFE1:
	.size	__conzz_near_read, .-__conzz_near_read
	.p2align 4
	.weak	__conzz_near_read1
	.hidden	__conzz_near_read1
	.type	__conzz_near_read1, @function
__conzz_near_read1:
.LFB2:
	.cfi_startproc
	leaq	0(,%rdi,8), %rdx
	cmpl	$-1073741824, %esi
	jge	.L18
	movq	__conzz_thread@gottpoff(%rip), %rcx
	movl	%fs:40(%rcx), %eax
	andq	%rdx, %rax
	addq	%fs:24(%rcx), %rax
	addq	%fs:32(%rcx), %rdx
	cmpq	(%rax), %rdx
	jne	.L19
.L11:
	ret
	.p2align 4,,10
	.p2align 3
.L19:
	movq	%rdx, (%rax)
.L14:
	jmp	*__conzz_read1@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L18:
	testl	$1073741824, %esi
	je	.L11
	jmp	.L14
	.cfi_endproc
.LFE2:
	.size	__conzz_near_read1, .-__conzz_near_read1
	.p2align 4
	.weak	__conzz_near_read2
	.hidden	__conzz_near_read2
	.type	__conzz_near_read2, @function
__conzz_near_read2:
.LFB3:
	.cfi_startproc
	leaq	0(,%rdi,8), %rcx
	leaq	9328(,%rdi,4), %r8
	cmpl	$-1073741824, %esi
	jge	.L27
	movq	__conzz_thread@gottpoff(%rip), %rdx
	movl	%fs:40(%rdx), %eax
	andq	%r8, %rax
	addq	%fs:24(%rdx), %rax
	movq	%fs:32(%rdx), %rdx
	leaq	2(%rcx,%rdx), %rdx
	cmpq	(%rax), %rdx
	jne	.L28
.L20:
	ret
	.p2align 4,,10
	.p2align 3
.L28:
	movq	%rdx, (%rax)
.L23:
	jmp	*__conzz_read2@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L27:
	testl	$1073741824, %esi
	je	.L20
	jmp	.L23
	.cfi_endproc
.LFE3:
	.size	__conzz_near_read2, .-__conzz_near_read2
	.p2align 4
	.weak	__conzz_near_read4
	.hidden	__conzz_near_read4
	.type	__conzz_near_read4, @function
__conzz_near_read4:
.LFB4:
	.cfi_startproc
	leaq	0(,%rdi,8), %rcx
	leaq	18656(%rdi,%rdi), %r8
	cmpl	$-1073741824, %esi
	jge	.L36
	movq	__conzz_thread@gottpoff(%rip), %rdx
	movl	%fs:40(%rdx), %eax
	andq	%r8, %rax
	addq	%fs:24(%rdx), %rax
	movq	%fs:32(%rdx), %rdx
	leaq	4(%rcx,%rdx), %rdx
	cmpq	(%rax), %rdx
	jne	.L37
.L29:
	ret
	.p2align 4,,10
	.p2align 3
.L37:
	movq	%rdx, (%rax)
.L32:
	jmp	*__conzz_read4@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L36:
	testl	$1073741824, %esi
	je	.L29
	jmp	.L32
	.cfi_endproc
.LFE4:
	.size	__conzz_near_read4, .-__conzz_near_read4
	.p2align 4
	.weak	__conzz_near_read8
	.hidden	__conzz_near_read8
	.type	__conzz_near_read8, @function
__conzz_near_read8:
.LFB5:
	.cfi_startproc
	leaq	0(,%rdi,8), %rcx
	leaq	27984(%rdi), %rax
	cmpl	$-1073741824, %esi
	jge	.L45
	movq	__conzz_thread@gottpoff(%rip), %rdx
	andl	%fs:40(%rdx), %eax
	addq	%fs:24(%rdx), %rax
	movq	%fs:32(%rdx), %rdx
	leaq	6(%rcx,%rdx), %rdx
	cmpq	(%rax), %rdx
	jne	.L46
.L38:
	ret
	.p2align 4,,10
	.p2align 3
.L46:
	movq	%rdx, (%rax)
.L41:
	jmp	*__conzz_read8@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L45:
	testl	$1073741824, %esi
	je	.L38
	jmp	.L41
	.cfi_endproc
.LFE5:
	.size	__conzz_near_read8, .-__conzz_near_read8
	.p2align 4
	.weak	__conzz_near_write
	.hidden	__conzz_near_write
	.type	__conzz_near_write, @function
__conzz_near_write:
.LFB6:
	.cfi_startproc
	cmpq	$4095, %rdx
	ja	.L48
	leaq	1(%rdx,%rdx), %rax
	movq	%rdi, %rcx
	leaq	0(,%rdi,8), %r10
	movq	%rax, %r9
	imulq	$583, %rax, %rax
	shrq	$9, %rcx
	salq	$50, %r9
	addq	%rdi, %rax
	leaq	(%rcx,%rax,8), %rax
	cmpl	$-1073741824, %esi
	jge	.L54
	movq	__conzz_thread@gottpoff(%rip), %r8
	andl	%fs:40(%r8), %eax
	addq	%fs:24(%r8), %rax
	movq	%rax, %rcx
	movabsq	$-9223372036854775808, %rax
	addq	%fs:32(%r8), %rax
	addq	%r10, %rax
	addq	%r9, %rax
	cmpq	(%rcx), %rax
	jne	.L55
.L47:
	ret
	.p2align 4,,10
	.p2align 3
.L55:
	movq	%rax, (%rcx)
.L48:
	jmp	*__conzz_write@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L54:
	testl	$1073741824, %esi
	je	.L47
	jmp	.L48
	.cfi_endproc
.LFE6:
	.size	__conzz_near_write, .-__conzz_near_write
	.p2align 4
	.weak	__conzz_near_write1
	.hidden	__conzz_near_write1
	.type	__conzz_near_write1, @function
__conzz_near_write1:
.LFB7:
	.cfi_startproc
	leaq	0(,%rdi,8), %rcx
	leaq	4664(%rcx), %r8
	cmpl	$-1073741824, %esi
	jge	.L63
	movq	__conzz_thread@gottpoff(%rip), %rdx
	movl	%fs:40(%rdx), %eax
	andq	%r8, %rax
	addq	%fs:24(%rdx), %rax
	movq	%fs:32(%rdx), %rdx
	leaq	1(%rcx,%rdx), %rdx
	cmpq	(%rax), %rdx
	jne	.L64
.L56:
	ret
	.p2align 4,,10
	.p2align 3
.L64:
	movq	%rdx, (%rax)
.L59:
	jmp	*__conzz_write1@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L63:
	testl	$1073741824, %esi
	je	.L56
	jmp	.L59
	.cfi_endproc
.LFE7:
	.size	__conzz_near_write1, .-__conzz_near_write1
	.p2align 4
	.weak	__conzz_near_write2
	.hidden	__conzz_near_write2
	.type	__conzz_near_write2, @function
__conzz_near_write2:
.LFB8:
	.cfi_startproc
	leaq	0(,%rdi,8), %rcx
	leaq	13992(,%rdi,4), %r8
	cmpl	$-1073741824, %esi
	jge	.L72
	movq	__conzz_thread@gottpoff(%rip), %rdx
	movl	%fs:40(%rdx), %eax
	andq	%r8, %rax
	addq	%fs:24(%rdx), %rax
	movq	%fs:32(%rdx), %rdx
	leaq	3(%rcx,%rdx), %rdx
	cmpq	(%rax), %rdx
	jne	.L73
.L65:
	ret
	.p2align 4,,10
	.p2align 3
.L73:
	movq	%rdx, (%rax)
.L68:
	jmp	*__conzz_write2@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L72:
	testl	$1073741824, %esi
	je	.L65
	jmp	.L68
	.cfi_endproc
.LFE8:
	.size	__conzz_near_write2, .-__conzz_near_write2
	.p2align 4
	.weak	__conzz_near_write4
	.hidden	__conzz_near_write4
	.type	__conzz_near_write4, @function
__conzz_near_write4:
.LFB9:
	.cfi_startproc
	leaq	0(,%rdi,8), %rcx
	leaq	23320(%rdi,%rdi), %r8
	cmpl	$-1073741824, %esi
	jge	.L81
	movq	__conzz_thread@gottpoff(%rip), %rdx
	movl	%fs:40(%rdx), %eax
	andq	%r8, %rax
	addq	%fs:24(%rdx), %rax
	movq	%fs:32(%rdx), %rdx
	leaq	5(%rcx,%rdx), %rdx
	cmpq	(%rax), %rdx
	jne	.L82
.L74:
	ret
	.p2align 4,,10
	.p2align 3
.L82:
	movq	%rdx, (%rax)
.L77:
	jmp	*__conzz_write4@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L81:
	testl	$1073741824, %esi
	je	.L74
	jmp	.L77
	.cfi_endproc
.LFE9:
	.size	__conzz_near_write4, .-__conzz_near_write4
	.p2align 4
	.weak	__conzz_near_write8
	.hidden	__conzz_near_write8
	.type	__conzz_near_write8, @function
__conzz_near_write8:
.LFB10:
	.cfi_startproc
	leaq	0(,%rdi,8), %rcx
	leaq	32648(%rdi), %rax
	cmpl	$-1073741824, %esi
	jge	.L90
	movq	__conzz_thread@gottpoff(%rip), %rdx
	andl	%fs:40(%rdx), %eax
	addq	%fs:24(%rdx), %rax
	movq	%fs:32(%rdx), %rdx
	leaq	7(%rcx,%rdx), %rdx
	cmpq	(%rax), %rdx
	jne	.L91
.L83:
	ret
	.p2align 4,,10
	.p2align 3
.L91:
	movq	%rdx, (%rax)
.L86:
	jmp	*__conzz_write8@GOTPCREL(%rip)
	.p2align 4,,10
	.p2align 3
.L90:
	testl	$1073741824, %esi
	je	.L83
	jmp	.L86
	.cfi_endproc
.LFE10:
	.size	__conzz_near_write8, .-__conzz_near_write8
	.p2align 4
	.weak	__conzz_near_boundary
	.hidden	__conzz_near_boundary
	.type	__conzz_near_boundary, @function
__conzz_near_boundary:
.LFB11:
	.cfi_startproc
	movq	__conzz_thread@gottpoff(%rip), %rax
	movl	%fs:44(%rax), %eax
	testl	%eax, %eax
	je	.L94
	ret
	.p2align 4,,10
	.p2align 3
.L94:
	jmp	*__conzz_boundary@GOTPCREL(%rip)
	.cfi_endproc
.LFE11:
	.size	__conzz_near_boundary, .-__conzz_near_boundary
	.ident	"GCC: (Debian 12.2.0-14+deb12u1) 12.2.0"
	.section	.note.GNU-stack,"",@progbits
