#include "runtime/arch/fast_path/trap.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "runtime/arch/address.h"
#include "runtime/arch/fast_path/real_call.h"

enum {
    SYSCALL_BYTES = 2,
    JUMP_BYTES = 5,
    LONGEST_LEAD = 48, // From the start of a detour to its call.
    DETOUR_BYTES = 64,
    OPCODE_JUMP = 0xe9,
    OPCODE_MOVE_CONSTANT = 0xb8, // Plus the register.
    OPCODE_LOAD_ADDRESS = 0x8d,
    UNUSED_CODE = 0xcc,
};

extern const uint8_t trap_gate[];
extern uint8_t detours_start[], detours_end[];

static struct dl_find_object libc;

bool trap_begin(void) {
    return _dl_find_object((void *)gnu_get_libc_version(), &libc) == 0 &&
           REAL_CALL(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, real_calls_start,
                     real_calls_end - real_calls_start, NULL) == 0;
}

static bool is_prefix(uint8_t byte) { return (byte & 0xf0) == 0x40; }

static bool is_relative(const uint8_t *code) {
    return is_prefix(code[0]) && code[1] == OPCODE_LOAD_ADDRESS && (code[2] & 0xc7) == 0x05;
}

// The length of a move, an exclusive or, an address computation or padding; 0 for anything else.
static size_t length_of(const uint8_t *code) {
    static const uint8_t movable[] = {0x31, 0x89, 0x8b, 0x8d};
    if (is_relative(code))
        return 7;
    if (code[0] == 0x66 && code[1] == 0x90)
        return 2;
    if ((code[code[0] == 0x41] & 0xf8) == OPCODE_MOVE_CONSTANT)
        return code[0] == 0x41 ? 6 : 5;
    size_t opcode = is_prefix(code[0]);
    if (code[0] == 0x0f && code[1] == 0x1f)
        opcode = 1;
    else if (!memchr(movable, code[opcode], sizeof movable))
        return 0;
    unsigned mode = code[opcode + 1] >> 6, base = code[opcode + 1] & 7;
    if (mode == 3)
        return opcode + 2;
    return mode ? opcode + 2 + (base == 4) + (mode == 1 ? 1 : 4) : 0;
}

// Only a constant that the call is known to need shows that an instruction starts here.
static bool loads_argument(const uint8_t *code, uint32_t number) {
    static const uint8_t load_mask_size[] = {0x41, OPCODE_MOVE_CONSTANT + 2, 8, 0, 0, 0};
    if (number == SYS_rt_sigprocmask && memcmp(code, load_mask_size, sizeof load_mask_size) == 0)
        return true;
    return (*code & 0xf8) == OPCODE_MOVE_CONSTANT && !is_prefix(code[-1]) &&
           memcmp(code + 1, &number, sizeof number) == 0;
}

// Such a move, from which known instructions lead straight to `call`; or NULL. A jump fits inside
// it, and so spoils no other way to the call.
static uint8_t *find_lead(uint8_t *call, uint32_t number) {
    for (uint8_t *lead = call - JUMP_BYTES; lead >= call - LONGEST_LEAD; lead--) {
        if (!loads_argument(lead, number))
            continue;
        const uint8_t *next = lead;
        while (next < call && length_of(next))
            next += length_of(next);
        return next == call ? lead : NULL;
    }
    return NULL;
}

// Ends an instruction with the distance to `target`.
static uint8_t *put_distance(uint8_t *code, const uint8_t *target) {
    int32_t distance = (int32_t)(target - (code + sizeof distance));
    return mempcpy(code, &distance, sizeof distance);
}

static void put_jump(uint8_t *code, const uint8_t *target) {
    *code = OPCODE_JUMP;
    put_distance(code + 1, target);
}

static void write_detour(uint8_t *detour, const uint8_t *lead, const uint8_t *call) {
    for (size_t length; lead < call; lead += length) {
        length = length_of(lead);
        detour = mempcpy(detour, lead, length);
        if (is_relative(lead)) {
            int32_t distance = 0;
            memcpy(&distance, lead + length - sizeof distance, sizeof distance);
            put_distance(detour - sizeof distance, lead + length + distance);
        }
    }
    static const uint8_t load_rcx[] = {0x48, OPCODE_LOAD_ADDRESS, 0x0d};
    detour = put_distance(mempcpy(detour, load_rcx, sizeof load_rcx), call + SYSCALL_BYTES);
    put_jump(detour, trap_gate);
}

static bool protect_code(const uint8_t *code, size_t size, int more) {
    uintptr_t page = (uintptr_t)code & ~(PAGE_BYTES - 1);
    return REAL_CALL(SYS_mprotect, page, (uintptr_t)code + size - page,
                     PROT_READ | PROT_EXEC | more) == 0;
}

static bool is_near(const uint8_t *one, const uint8_t *other) {
    return (uintptr_t)one - (uintptr_t)other + INT32_MAX / 2 < INT32_MAX;
}

void trap_replace(void *code, const void *replacement) {
    if (!is_near(code, replacement) || !protect_code(code, JUMP_BYTES, PROT_WRITE))
        return;
    put_jump(code, replacement);
    protect_code(code, JUMP_BYTES, 0);
}

static void add_detour(uint8_t *call, uint32_t number) {
    uint8_t *lead = find_lead(call, number), *detour = detours_start;
    while (detour < detours_end && *detour != UNUSED_CODE)
        detour += DETOUR_BYTES;
    if (!lead || detour == detours_end || !is_near(call, detour) ||
        !protect_code(detour, DETOUR_BYTES, PROT_WRITE))
        return;
    write_detour(detour, lead, call);
    protect_code(detour, DETOUR_BYTES, 0);
    trap_replace(lead, detour);
}

bool trap_redirect(ucontext_t *context) {
    greg_t *registers = context->uc_mcontext.gregs;
    void *resume = (void *)registers[REG_RIP];
    if (resume < libc.dlfo_map_start || resume >= libc.dlfo_map_end)
        return false;
    add_detour((uint8_t *)resume - SYSCALL_BYTES, (uint32_t)registers[REG_RAX]);
    registers[REG_RCX] = (greg_t)resume;
    registers[REG_RIP] = (greg_t)trap_gate;
    return true;
}
