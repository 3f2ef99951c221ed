#include "runtime/heap/heap.h"

#include <signal.h>
#include <string.h>

#include "common/hash.h"
#include "runtime/base/arena.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/check/shadow.h"
#include "runtime/coverage/context.h"
#include "runtime/process.h"
#include "runtime/report/bug.h"
#include "runtime/report/crash.h"

enum {
    POISON = 0xdb, // As a pointer it is not canonical, so following it crashes.
    LONGEST_POISON = 4096,
    QUARANTINE_BYTES = 1 << 20,
    QUARANTINE_LEAST_BLOCKS = 4, // However large they are.
    QUARANTINE_SLOTS = 1 << 14,
    SPARSE_BYTES = 1 << 24, // Few programs use all of a block as large as this.
    CLASS_SHIFT = 56,
    SMALL_CLASSES = 16,
    SIZE_CLASSES = SMALL_CLASSES + 4 * 40,
};

enum chunk_state {
    CHUNK_IN_USE = 0xc0a1,
    CHUNK_FREED = 0xc0a2,
    CHUNK_REPORTED = 0xc0a3, // Freed, and a use of it has been reported.
    CHUNK_PADDING = 0xc0a4,  // Just before an over-aligned block; `offset` leads to its chunk.
};

// A chunk is this header, perhaps padding, and the block. It keeps its size class for ever.
struct chunk {
    uint64_t size;
    uint32_t offset; // Of the block.
    uint32_t allocated_at, freed_at;
    uint32_t allocator, freer; // Thread numbers.
    uint16_t size_class;
    uint16_t state; // Last, since that is what an underflow damages first.
};

struct chunk_list {
    struct chunk **items;
    unsigned count, capacity;
};

static struct region heap;
static struct chunk_list all_chunks; // In order of address.
static struct chunk_list reusable[SIZE_CLASSES];
static size_t bytes_in_use;

// Addresses, with the size class from CLASS_SHIFT up: the header has left the cache by the time it
// is wanted, and an overflow may have damaged it.
static uintptr_t quarantine_ring[QUARANTINE_SLOTS] SPARSE;
static struct { size_t first, count, bytes; } quarantine;

// Without PIE, libc's heap has 32-bit addresses, and old programs that truncate them still work.
void heap_init(void) {
    uintptr_t libc_heap = (uintptr_t)RAW_SYSCALL(SYS_brk, 0);
    uintptr_t hint = libc_heap >> 31 ? 0 : (libc_heap & ~(PAGE_BYTES - 1)) + (64U << 20);
    heap = region_reserve_near(hint, 1ULL << 38);
}

bool heap_owns(const void *block) { return region_holds(&heap, (uintptr_t)block); }

static void append(struct chunk_list *list, struct chunk *chunk) {
    if (UNLIKELY(list->count == list->capacity))
        list->items = arena_grow(list->items, sizeof(void *), &list->capacity, list->count + 1);
    list->items[list->count++] = chunk;
}

// Steps of 16 bytes up to 256, and then four steps to each doubling.
static unsigned class_for(size_t size) {
    if (size <= (size_t)16 * SMALL_CLASSES)
        return size ? (unsigned)(size - 1) / 16 : 0;
    unsigned shift = 63U - (unsigned)__builtin_clzl(size - 1);
    return SMALL_CLASSES + (shift - 8) * 4 + (unsigned)((size - 1) >> (shift - 2) & 3);
}

static size_t class_size(unsigned size_class) {
    if (size_class < SMALL_CLASSES)
        return (size_t)16 * (size_class + 1);
    unsigned step = size_class - SMALL_CLASSES;
    return (size_t)(5 + step % 4) << (6 + step / 4);
}

static uintptr_t block_of(const struct chunk *chunk) { return (uintptr_t)chunk + chunk->offset; }

static uint32_t place_block(struct chunk *chunk, size_t alignment) {
    uintptr_t block = (uintptr_t)(chunk + 1);
    if (block % alignment == 0)
        return sizeof *chunk;
    block = (block + sizeof *chunk + alignment - 1) & ~(alignment - 1);
    uint32_t offset = (uint32_t)(block - (uintptr_t)chunk);
    ((struct chunk *)block)[-1] = (struct chunk){.offset = offset, .state = CHUNK_PADDING};
    return offset;
}

static struct chunk *take_fresh(size_t size) {
    // Huge pages fill the gaps in blocks, and a check run needs that memory for shadow.
    if (!plan_has(PLAN_CHECK))
        region_use_huge_pages(&heap, false);
    struct chunk *chunk = region_take(&heap, sizeof *chunk + size, 16);
    if (!chunk)
        return NULL;
    if (size >= SPARSE_BYTES)
        region_use_small_pages(chunk, size);
    append(&all_chunks, chunk);
    return chunk;
}

void *heap_allocate(struct thread *self, size_t size, size_t alignment, bool must_be_zero) {
    uint64_t limit = process_settings.heap_limit;
    if (size >= heap.size || alignment > 1U << 30 || (limit && size > limit))
        return NULL;
    if (limit && bytes_in_use + size > limit)
        process_refuse("the program allocates more than the limit on memory for one run\n"
                       "  raise the limit, or fuzz a smaller test");
    unsigned size_class =
        class_for(alignment > 16 ? size + alignment + sizeof(struct chunk) : size);
    struct chunk_list *list = &reusable[size_class];
    bool is_fresh = !list->count;
    struct chunk *chunk =
        is_fresh ? take_fresh(class_size(size_class)) : list->items[--list->count];
    if (!chunk)
        return NULL;
    if (!is_fresh)
        shadow_reset((uintptr_t)(chunk + 1), class_size(size_class));
    *chunk = (struct chunk){.size = size,
                            .offset = place_block(chunk, alignment),
                            .allocated_at = __conzz_thread.position & POSITION_MASK,
                            .allocator = self->number,
                            .size_class = (uint16_t)size_class,
                            .state = CHUNK_IN_USE};
    bytes_in_use += size;
    void *block = (void *)block_of(chunk);
    if (must_be_zero && !is_fresh)
        memory_clear(block, size);
    return block;
}

static struct chunk *chunk_of(const void *block) {
    struct chunk *chunk = (struct chunk *)block - 1;
    if ((uintptr_t)block % 16 || !heap_owns(chunk))
        return NULL;
    if (chunk->state == CHUNK_PADDING)
        chunk = (struct chunk *)((uintptr_t)block - chunk->offset);
    bool is_whole = heap_owns(chunk) && chunk->state >= CHUNK_IN_USE &&
                    chunk->state <= CHUNK_REPORTED && chunk->size_class < SIZE_CLASSES &&
                    chunk->size <= class_size(chunk->size_class);
    return is_whole && block_of(chunk) == (uintptr_t)block ? chunk : NULL;
}

size_t heap_size(const void *block) {
    const struct chunk *chunk = chunk_of(block);
    return chunk ? chunk->size : 0;
}

bool heap_resize(void *block, size_t size) {
    struct chunk *chunk = chunk_of(block);
    if (!chunk || chunk->state != CHUNK_IN_USE || chunk->offset != sizeof *chunk ||
        size <= LONGEST_POISON || class_for(size) != chunk->size_class)
        return false;
    bytes_in_use += size - chunk->size;
    chunk->size = size;
    return true;
}

static struct chunk *chunk_around(uintptr_t address) {
    if (!region_holds(&heap, address))
        return NULL;
    unsigned low = 0;
    for (unsigned high = all_chunks.count; high - low > 1;) {
        unsigned middle = (low + high) / 2;
        if ((uintptr_t)all_chunks.items[middle] <= address)
            low = middle;
        else
            high = middle;
    }
    return all_chunks.items[low];
}

static const struct thread *thread_numbered(uint32_t number) {
    return threads_all.items[number < threads_all.count ? number : 0];
}

bool heap_find(uintptr_t address, struct heap_block *block) {
    const struct chunk *chunk = chunk_around(address);
    if (!chunk)
        return false;
    *block = (struct heap_block){
        .base = block_of(chunk),
        .size = chunk->size,
        .allocator = thread_numbered(chunk->allocator),
        .freer = chunk->state == CHUNK_IN_USE ? NULL : thread_numbered(chunk->freer),
        .allocated_at = chunk->allocated_at,
        .freed_at = chunk->freed_at};
    return true;
}

static void add_freeing(const struct thread *self, const struct chunk *chunk) {
    const struct thread *freer = thread_numbered(chunk->freer);
    bug_add_actor(&(struct actor){.role = ROLE_FREED,
                                  .thread = freer,
                                  .position = chunk->freed_at,
                                  .address = block_of(chunk),
                                  .size = chunk->size,
                                  .flags = ACTOR_WRITES});
    bug_add_thread(self, self->locks, self->lock_count);
    bug_add_thread(freer, NULL, 0);
}

OUT_OF_LINE void heap_report_use(const struct access *access) {
    struct chunk *chunk = chunk_around(access->address);
    if (!chunk || chunk->state != CHUNK_FREED)
        return;
    chunk->state = CHUNK_REPORTED;
    bug_begin(BUG_USE_AFTER_FREE, PROOF_OBSERVED, 0);
    bug_add_access(access, false);
    add_freeing(access->thread, chunk);
    bug_commit(identity_of_use_after_free(access->position, chunk->freed_at));
}

void heap_check_object(struct thread *self, const void *object) {
    if (!heap_owns(object) || LIKELY(*(const uint8_t *)object != POISON))
        return;
    heap_report_use(&(struct access){.thread = self,
                                     .address = (uintptr_t)object,
                                     .size = self->intent.size,
                                     .position = self->intent.point->position,
                                     .is_write = self->intent.operation != OP_READ,
                                     .is_atomic = self->intent.is_atomic});
}

static _Noreturn void report_double_free(const struct thread *self, const struct chunk *chunk,
                                         uint32_t position) {
    bug_begin(BUG_DOUBLE_FREE, PROOF_OBSERVED, 0);
    bug_add_actor(&(struct actor){.role = ROLE_FAILING,
                                  .thread = self,
                                  .position = position,
                                  .address = block_of(chunk),
                                  .size = chunk->size,
                                  .flags = ACTOR_WRITES});
    add_freeing(self, chunk);
    bug_commit(identity_of_double_free(position, chunk->freed_at));
    process_stop();
}

static void enter_quarantine(struct chunk *chunk) {
    quarantine_ring[(quarantine.first + quarantine.count++) % QUARANTINE_SLOTS] =
        (uintptr_t)chunk | (uintptr_t)chunk->size_class << CLASS_SHIFT;
    quarantine.bytes += class_size(chunk->size_class);
    while (quarantine.count == QUARANTINE_SLOTS ||
           (quarantine.bytes > QUARANTINE_BYTES && quarantine.count > QUARANTINE_LEAST_BLOCKS)) {
        uintptr_t entry = quarantine_ring[quarantine.first++ % QUARANTINE_SLOTS];
        struct chunk *oldest = (struct chunk *)(entry % (1ULL << CLASS_SHIFT));
        unsigned size_class = (unsigned)(entry >> CLASS_SHIFT);
        __builtin_prefetch(oldest, 1); // It is the next of its class to be used.
        quarantine.count--;
        quarantine.bytes -= class_size(size_class);
        append(&reusable[size_class], oldest);
    }
}

void heap_free(struct thread *self, void *block) {
    uint32_t position = __conzz_thread.position & POSITION_MASK;
    struct chunk *chunk = chunk_of(block);
    if (!chunk)
        crash_report_abort("free() of a pointer that is not a heap block, or whose header an "
                           "overflow has damaged");
    if (chunk->state != CHUNK_IN_USE)
        report_double_free(self, chunk, position);
    if (plan_has(PLAN_CHECK))
        shadow_free(&(struct access){.thread = self,
                                     .address = (uintptr_t)block,
                                     .size = chunk->size,
                                     .position = position,
                                     .is_write = true,
                                     .is_free = true});
    chunk->state = CHUNK_FREED;
    chunk->freed_at = position;
    chunk->freer = self->number;
    bytes_in_use -= chunk->size;
    memset(block, POISON, chunk->size < LONGEST_POISON ? chunk->size : LONGEST_POISON);
    enter_quarantine(chunk);
}
