// common/format/abi.h: what instrumented code and the runtime agree on.
//
// A *position* is one site in one calling context, in 32 bits: the value that function entry
// yields (the context) plus the index of the site in that function's table.
//
// The pass expands this at each function entry, after the static allocas:
//
//     uint32_t caller = __conzz_thread.position;
//     uint64_t mixed = (uint64_t)caller * ABI_CACHE_MULTIPLIER + (uintptr_t)&function;
//     struct abi_cache_slot *slot = (char *)__conzz_thread.cache + (mixed & ABI_CACHE_OFFSET_MASK);
//     uint32_t context = slot->tag == mixed + __conzz_thread.slice ? slot->context
//                                                                  : __conzz_enter(&function);
//     if (context & ABI_FULL_BODY) goto full_body; else goto light_body;
//
// In both bodies:
//   before a call      __conzz_thread.position = context + site;
//   before a return    __conzz_thread.position = caller;   (if the function stored to it)
//   on a back edge     if (--__conzz_thread.fuel < 0) __conzz_quantum(context + site);
//   on an edge         module.edges[n] = 1;
//   atomics, fences, synchronising assembly and spin loops call their hooks.
// An innermost loop that is sure to end, and cannot synchronise, burns no fuel.
//
// The full body adds the memory hooks, __conzz_boundary and __conzz_compare, and it counts edges
// and the turns of loops up to 255. Nothing else may differ: the two bodies share one stack frame
// and must burn the same fuel, so that they take the same schedule. A function that cannot be
// copied (computed goto, labels in assembly) has only its full body.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ABI_VERSION 2U

#define ABI_FULL_BODY 0x80000000U // In a context: run the body with memory hooks.
#define ABI_ARMED 0x40000000U     // In a context: the runtime must see every access.
#define ABI_CACHE_MULTIPLIER 0x5bd1e995U
#define ABI_CACHE_SLOTS 2048U
#define ABI_CACHE_OFFSET_MASK ((ABI_CACHE_SLOTS - 1U) * sizeof(struct abi_cache_slot))

// The upper half of a site's key is the upper half of its function's key.
#define ABI_FUNCTION_HALF 0xffffffff00000000ULL

enum abi_site_kind {
    ABI_SITE_ENTRY, // Always site 0 of a function.
    ABI_SITE_CALL,
    ABI_SITE_LOOP,
    ABI_SITE_READ,
    ABI_SITE_WRITE,
    ABI_SITE_ATOMIC_LOAD,
    ABI_SITE_ATOMIC_STORE,
    ABI_SITE_ATOMIC_UPDATE,
    ABI_SITE_ATOMIC_COMPARE,
    ABI_SITE_FENCE,
    ABI_SITE_ASSEMBLY,
};

// A memory order as a set; acq_rel has the first two bits and seq_cst all three.
enum abi_order {
    ABI_RELAXED = 0,
    ABI_ACQUIRE = 1,
    ABI_RELEASE = 2,
    ABI_SEQUENTIAL = 4,
};

enum abi_site_flag {
    ABI_SITE_VPTR = 1,       // The access is to a virtual-table pointer.
    ABI_SITE_IN_LIBC = 2,    // libc makes the access for the program; `callee` names the function.
    ABI_SITE_AFTERWARDS = 4, // The hook follows the access, whose length was not known before.
    // Of an atomic update whose result is used, as it is where a lock is taken.
    ABI_SITE_SWAPS = 8,      // An exchange.
    ABI_SITE_SETS_BITS = 16, // An `or`.
    ABI_SITE_ADDS = 32,
    // Of a plain access.
    ABI_SITE_INDIVISIBLE = 64, // One instruction of inline assembly, which is atomic on x86.
    ABI_SITE_VOLATILE = 128,
};

// In `failure_order`, which other sites than a compare-and-swap have no other use for.
enum abi_manner {
    ABI_ORDERS = ABI_ACQUIRE | ABI_RELEASE | ABI_SEQUENTIAL,
    ABI_MAY_FAIL = 8,        // The compare-and-swap is a weak one.
    ABI_ONLY_PAUSES = 16,    // The assembly orders nothing,
    ABI_ONLY_FENCES = 32,    // or is a full fence and no more.
    ABI_IGNORES_RESULT = 64, // Of a call of pthread_barrier_wait().
};

// In `failure_order` of a plain access.
enum abi_plain_manner {
    ABI_MEANT_RACE = 8,  // The source has it inside data_race().
    ABI_ALSO_READS = 16, // A write whose hook stands for a read just before it, as in `x++`.
};

// What a function of the Linux kernel's tells KCSAN, whether or not this build has KCSAN's calls.
enum abi_kernel_step {
    ABI_READER_BEGINS, // Of a seqcount. These two need not be balanced.
    ABI_READER_ENDS,
    ABI_REGION_BEGINS, // Such as a seqcount's writer. Its accesses count as marked.
    ABI_REGION_ENDS,
    ABI_CHECKS_STOP,
    ABI_CHECKS_RESUME,
};

#define ABI_NO_FRAME UINT32_MAX

// What the source says of a frame, from which the runtime tells the line at fault from the helpers
// that only act for it (runtime/observers/bugs/blame.h). Older programs have none of these.
enum abi_trait {
    // Of the operation at this place.
    ABI_TRAIT_RELAYS = 1 << 0, // It is all that the function does, to an object that it was given.
    ABI_TRAIT_UPDATES =
        1 << 1, // It is through a bare pointer given, and the function names no object.
    ABI_TRAIT_KEEPS = 1 << 2, // If it takes a lock, the function returns with just that one.
    ABI_TRAIT_WAITS = 1 << 3, // On an object that the function was given, with no test of its own.
    ABI_TRAIT_ALLOCATES = 1 << 4,   // A size that the function was given.
    ABI_TRAIT_OBEYS = 1 << 5,       // Only the function's arguments decide whether it fails here.
    ABI_TRAIT_NAMES_PLACE = 1 << 6, // It passes on its own __FILE__ or __func__.
    // Of the whole function.
    ABI_TRAIT_PRINTS = 1 << 7,    // It prints a text that it was given.
    ABI_TRAIT_VARIADIC = 1 << 8,  // As a logger is.
    ABI_TRAIT_GIVES_UP = 1 << 9,  // Every way through it ends the process abnormally.
    ABI_TRAIT_CALLBACK = 1 << 10, // Its callers may know nothing of what it does.
};

enum { ABI_TRAIT_BITS = 13, ABI_SUBJECT_BITS = 18 };

// One source location. Inlined code chains through `inlined_at` to the function that holds it.
struct abi_frame {
    // Hashes the file's base name, the function, the line's text without white space, and how many
    // lines of the function before it have that text. Edits to other lines leave it alone. Where
    // the file cannot be read, the line's place in its function stands for the text.
    uint64_t line_key;
    uint32_t function; // Offset in `strings`: the linkage name where there is one.
    uint32_t file;     // Offset in `strings`: an absolute path.
    uint32_t line;
    uint32_t inlined_at; // Index in `frames`, or ABI_NO_FRAME.
    uint32_t column;
    uint32_t is_standard : 1;         // In a header of the C or C++ library or of the compiler.
    uint32_t traits : ABI_TRAIT_BITS; // enum abi_trait
    // Of a call: hashes the variables and members whose addresses it passes; 0 if it names none.
    uint32_t subject : ABI_SUBJECT_BITS;
};

struct abi_site {
    // Lower half of the site's key. Hashes the line keys of its frames, its kind, its callee and
    // its column counted from the line's first character, so unrolled copies share it.
    uint32_t key;
    uint32_t frame;  // Index in `frames`.
    uint32_t callee; // Offset in `strings`; the empty string unless a named function is called.
    uint8_t kind;    // enum abi_site_kind
    uint8_t order;   // enum abi_order
    uint8_t failure_order; // Of a compare-and-swap, with enum abi_manner.
    uint8_t flags;         // enum abi_site_flag
};

// A writable variable of static storage duration that the module defines.
struct abi_global {
    const void *address;
    uint64_t size;
    uint32_t name; // Offset in `strings`: the linkage name.
    uint32_t unused;
};

// One translation unit.
struct abi_module {
    uint32_t version; // ABI_VERSION; the first field in every version.
    uint32_t global_count;
    uint32_t entry_count;
    uint32_t counts_loops; // 1 if its functions have `loop_count`. Those of 0.1.0 end before it.
    const char *strings;   // Starts with the empty string.
    const struct abi_frame *frames;
    const struct abi_site *sites;
    const struct abi_global *globals;
    const void *const *entries; // Its instrumented functions that are exported or address-taken.
    uint8_t *edges;
};

struct abi_function {
    uint64_t key; // Hashes the linkage name and, for a local function, the file's base name.
    const struct abi_module *module;
    uint32_t first_site, site_count; // Its part of module->sites.
    uint32_t first_edge, edge_count; // Its part of module->edges.
    uint32_t loop_count; // Counters of loops' headers, which follow. Only the full body has them.
};

struct abi_cache_slot {
    uint64_t tag;
    uint32_t context;
    uint32_t unused;
};

struct abi_thread {
    uint32_t position; // Of the call in progress; 0 outside all instrumented code.
    int32_t fuel;      // Back edges left in this quantum.
    uint64_t slice;    // Changes with each time slice, which empties the cache.
    struct abi_cache_slot *cache;
    // A direct-mapped table of the plain accesses that need no second look. Full bodies fill it,
    // and the runtime empties it by changing `epoch` to another random number.
    uint64_t *recent;
    uint64_t epoch;
    uint32_t recent_mask;       // The offset of its last slot, in bytes.
    uint32_t skips_boundaries;  // Set when this run has no use for __conzz_boundary.
    uint64_t cycles;            // As __conzz_cycles() last read them,
    uint32_t processor;         // and on which CPU.
    uint32_t lists_comparisons; // Set when this run wants __conzz_compare().
};

// These must not collide with the program's names.
#pragma GCC visibility push(default)

extern _Thread_local struct abi_thread __conzz_thread __attribute__((tls_model("initial-exec")));

// Called by each module's first constructor, and by its last destructor.
void __conzz_module_load(const struct abi_module *module);
void __conzz_module_unload(const struct abi_module *module);

// Returns the context of `function` when called from __conzz_thread.position.
uint32_t __conzz_enter(const struct abi_function *function);

void __conzz_quantum(uint32_t position);

// On the back edge of a loop that changes nothing, and so can only wait for another thread.
void __conzz_spin(uint32_t position);

// Before an atomic operation. A compare-and-swap also calls __conzz_compared afterwards.
void __conzz_atomic(const void *address, uint32_t position, size_t size);
void __conzz_compared(const void *address, uint32_t position, size_t size, uint32_t swapped);
// In place of those, for an instruction on up to 8 bytes. The first returns the address on which it
// is to work, which may be that of an older value. The second returns whether it has swapped.
void *__conzz_atomic_at(void *address, uint32_t position, size_t size, uint64_t expected);
uint32_t __conzz_compared_at(const void *address, uint32_t position, size_t size, uint32_t swapped);
void __conzz_fence(uint32_t position);

// Before inline assembly that may synchronise or wait (lock, xchg, pause, a fence, a system call).
void __conzz_assembly(uint32_t position);

// Around a call that takes or gives up a lock of a library that we cannot see into.
enum abi_lock_step { ABI_WILL_LOCK, ABI_HAS_LOCKED, ABI_WILL_UNLOCK };
void __conzz_library_lock(const void *lock, uint32_t step);

// At both ends of the program's own malloc() and its kin. `old` is null, or a block that it frees
// or resizes; `block` is null, or what it hands out.
void __conzz_allocator_enter(const void *old, uint32_t frees);
void __conzz_allocator_leave(const void *block, size_t size);

// Stands for rdtsc and rdtscp, which become loads of `cycles` and `processor` after this call.
void __conzz_cycles(void);

// Before and after a call that may leave instrumented code. Also before any other inline
// assembly that touches memory, and where such a call's exception lands, with a null `callee`.
void __conzz_boundary(const void *callee, uint32_t position);

// Before a plain access. The address need not be aligned, and `size` may be 0. The pass calls these
// through pass/stub/near_hooks.c, which leaves out what __conzz_thread.recent already holds.
void __conzz_read1(const void *address, uint32_t position);
void __conzz_read2(const void *address, uint32_t position);
void __conzz_read4(const void *address, uint32_t position);
void __conzz_read8(const void *address, uint32_t position);
void __conzz_read(const void *address, uint32_t position, size_t size);
void __conzz_write1(const void *address, uint32_t position);
void __conzz_write2(const void *address, uint32_t position);
void __conzz_write4(const void *address, uint32_t position);
void __conzz_write8(const void *address, uint32_t position);
void __conzz_write(const void *address, uint32_t position, size_t size);

// Only while __conzz_thread.lists_comparisons is set: before a test for equality of two numbers of
// `size` bytes; before a switch; and before a call such as memcmp() or, with `is_text`, strncmp().
void __conzz_compare(uint64_t left, uint64_t right, uint32_t size);
void __conzz_compare_cases(uint64_t value, const uint64_t *cases, uint32_t count, uint32_t size);
void __conzz_compare_bytes(const char *left, const char *right, size_t limit, uint32_t is_text);

void __conzz_kernel_step(uint32_t step); // enum abi_kernel_step

// For the `main` of a <conzz.h> harness (common/format/scenario.h), in the order of a run. The
// second returns whether the runtime is there, and so whether stdin holds the scenario.
struct scenario_call;
void __conzz_list_operation(const char *name, const char *file, uint32_t line, uint32_t thread);
uint32_t __conzz_end_set_up(void);
void __conzz_begin_scenario(uint32_t is_fixed);
void __conzz_begin_call(const struct scenario_call *call, const char *name);
void __conzz_note_argument(uint32_t lane, int64_t low, int64_t high, int64_t value);
void __conzz_end_call(uint32_t lane, int64_t result);
void __conzz_end_scenario(void);
void __conzz_refuse_scenario(const char *text); // The runtime ends the run.

// How many bytes a string function reads, at most `limit`: up to and with the terminator (0 for
// a null pointer), or up to and with the first byte that differs or ends both.
size_t __conzz_string_extent(const char *text, size_t limit);
size_t __conzz_compared_extent(const char *left, const char *right, size_t limit);

#pragma GCC visibility pop
