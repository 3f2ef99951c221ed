#include "runtime/heap/heap.h"

#include <limits.h>
#include <string.h>

#include "runtime/arch/address.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/core/events.h"
#include "runtime/heap/quarantine.h"
#include "runtime/memory/arena.h"
#include "runtime/memory/budget.h"
#include "runtime/memory/region.h"

enum {
    POISON = 0xdb, // As a pointer it is not canonical, so following it crashes.
    // A page, so that a free costs little; freed_pages covers the rest.
    LONGEST_POISON = 4096,
    SPARSE_BYTES = 1 << 24,    // Few programs use all of a block as large as this.
    DOUBTFUL_BYTES = 1 << 30,  // The kernel may refuse a block as large as this.
    UNMAPPED_BYTES = 32 << 20, // libc gives such a block back to the kernel when it is freed.
    LARGE_BYTES = 1 << 16,
    MOST_IDLE_BYTES = 32 << 20, // Of large chunks that stay resident while they await reuse.
    HUGE_PAGE_DIVISOR = 4, // Of the limit on memory: they make untouched parts of blocks resident.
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

static struct {
    struct region region;
    struct chunk_list all_chunks; // In order of address.
    struct chunk_list reusable[SIZE_CLASSES];
    // For each size class, how many of the newest reusable chunks count towards `idle_bytes`.
    unsigned idle_counts[SIZE_CLASSES];
    size_t idle_bytes;
    // A bit for each page of the heap that holds part of a freed block past its poison. No page has
    // such parts of two blocks, since the poison is a page long.
    uint64_t *freed_pages;
    unsigned freed_page_words;
    const void *rival;
} heap;

// Without PIE, libc's heap has 32-bit addresses, and old programs that truncate them still work.
static uintptr_t low_hint(void) {
    const uintptr_t past_any_random_brk = 0x50000000;
    uintptr_t libc_heap = (uintptr_t)RAW_SYSCALL(SYS_brk, 0);
    uintptr_t hint = libc_heap >> 31 ? 0 : (libc_heap & ~(PAGE_BYTES - 1)) + (64U << 20);
    return hint && hint < past_any_random_brk && addresses_are_random() ? past_any_random_brk
                                                                        : hint;
}

void heap_init(void) { region_reserve(&heap.region, low_hint(), 1ULL << 38); }

void heap_note_rival(const void *function) { heap.rival = function; }

const void *heap_rival(void) { return heap.all_chunks.count ? NULL : heap.rival; }

struct heap_use heap_use(void) {
    return (struct heap_use){heap.region.wanted, heap.region.used};
}

bool heap_owns(const void *block) { return region_holds(&heap.region, (uintptr_t)block); }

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

static size_t page_number(uintptr_t address) { return (address - heap.region.base) / PAGE_BYTES; }

static OUT_OF_LINE void mark_freed_pages(const struct chunk *chunk, size_t size, bool is_freed) {
    size_t page = page_number(block_of(chunk) + LONGEST_POISON);
    size_t end = page_number(block_of(chunk) + size - 1) + 1;
    heap.freed_pages = arena_grow(heap.freed_pages, sizeof *heap.freed_pages,
                                  &heap.freed_page_words, (unsigned)(end / 64 + 1));
    for (size_t count = 0; page < end; page += count) {
        count = end - page < 64 - page % 64 ? end - page : 64 - page % 64;
        uint64_t bits = UINT64_MAX >> (64 - count) << page % 64;
        heap.freed_pages[page / 64] = (heap.freed_pages[page / 64] & ~bits) | (is_freed ? bits : 0);
    }
}

static bool is_in_freed_page(uintptr_t address) {
    size_t page = page_number(address);
    return page / 64 < heap.freed_page_words && (heap.freed_pages[page / 64] >> page % 64 & 1);
}

static struct chunk *take_fresh(size_t size) {
    budget_expect(size);
    // Huge pages fill the gaps in blocks, and a check run needs that memory for shadow.
    if (!plan_has(PLAN_CHECK))
        region_use_huge_pages(&heap.region, (this_run.memory_limit - 1) / HUGE_PAGE_DIVISOR, false);
    struct chunk *chunk = region_take(&heap.region, sizeof *chunk + size, 16);
    if (!chunk)
        return NULL;
    if (size >= SPARSE_BYTES)
        region_use_small_pages(chunk, size);
    append(&heap.all_chunks, chunk);
    return chunk;
}

static struct chunk *take_reusable(unsigned size_class) {
    struct chunk_list *list = &heap.reusable[size_class];
    struct chunk *chunk = list->items[--list->count];
    size_t size = class_size(size_class);
    event_block_reused((uintptr_t)(chunk + 1), size);
    if (UNLIKELY(size > LONGEST_POISON)) {
        chunk->offset = sizeof *chunk;
        mark_freed_pages(chunk, size, false);
        if (heap.idle_counts[size_class]) {
            heap.idle_counts[size_class]--;
            heap.idle_bytes -= size;
        }
    }
    return chunk;
}

void *heap_allocate(struct task *self, size_t size, size_t alignment, bool must_be_zero) {
    if (UNLIKELY((size | alignment) >= DOUBTFUL_BYTES)) {
        if (size >= 1ULL << ADDRESS_BITS || alignment > 1U << 30 ||
            budget_is_refused_natively(size))
            return NULL;
    }
    unsigned size_class =
        class_for(alignment > 16 ? size + alignment + sizeof(struct chunk) : size);
    bool is_fresh = !heap.reusable[size_class].count;
    struct chunk *chunk = is_fresh ? take_fresh(class_size(size_class)) : take_reusable(size_class);
    if (UNLIKELY(!chunk)) {
        if (!budget_is_refused_natively(size))
            budget_stop_for_room();
        return NULL;
    }
    *chunk = (struct chunk){.size = size,
                            .offset = place_block(chunk, alignment),
                            .allocated_at = __conzz_thread.position & POSITION_MASK,
                            .allocator = self->lane,
                            .size_class = (uint16_t)size_class,
                            .state = CHUNK_IN_USE};
    heap.region.wanted += size;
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
    heap.region.wanted += size - chunk->size;
    chunk->size = size;
    return true;
}

// `address` lies in the region.
static unsigned number_around(uintptr_t address) {
    unsigned low = 0;
    for (unsigned high = heap.all_chunks.count; high - low > 1;) {
        unsigned middle = (low + high) / 2;
        if ((uintptr_t)heap.all_chunks.items[middle] <= address)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static struct chunk *chunk_around(uintptr_t address) {
    return region_holds(&heap.region, address) ? heap.all_chunks.items[number_around(address)]
                                               : NULL;
}

static const struct task *task_numbered(uint32_t number) {
    return tasks.all.items[number < tasks.all.count ? number : 0]->player;
}

unsigned heap_block_count(void) { return heap.all_chunks.count; }

struct heap_block heap_block_at(unsigned number) {
    const struct chunk *chunk = heap.all_chunks.items[number];
    return (struct heap_block){.base = block_of(chunk),
                               .size = chunk->size,
                               .allocator = task_numbered(chunk->allocator),
                               .freer = chunk->state == CHUNK_IN_USE ? NULL
                                                                     : task_numbered(chunk->freer),
                               .allocated_at = chunk->allocated_at,
                               .freed_at = chunk->freed_at};
}

unsigned heap_block_number(uintptr_t address) {
    if (!region_holds(&heap.region, address - 1))
        return UINT_MAX;
    unsigned number = number_around(address - 1);
    const struct chunk *chunk = heap.all_chunks.items[number];
    return chunk->state == CHUNK_IN_USE && address - block_of(chunk) <= chunk->size ? number
                                                                                    : UINT_MAX;
}

bool heap_find(uintptr_t address, struct heap_block *block) {
    if (!region_holds(&heap.region, address))
        return false;
    *block = heap_block_at(number_around(address));
    return true;
}

bool heap_claim_use(uintptr_t address, struct heap_block *block) {
    struct chunk *chunk = chunk_around(address);
    if (!chunk || chunk->state != CHUNK_FREED)
        return false;
    chunk->state = CHUNK_REPORTED;
    return heap_find(address, block);
}

bool heap_is_past_poison(uintptr_t address) {
    if (LIKELY(!is_in_freed_page(address)))
        return false;
    // A busy lock may share such a page.
    static const struct chunk *last;
    if (!last || address - block_of(last) >= last->size)
        last = chunk_around(address);
    return last && last->state != CHUNK_IN_USE && address - block_of(last) < last->size;
}

bool heap_looks_freed(const void *object) {
    return heap_owns(object) &&
           (*(const uint8_t *)object == POISON || heap_is_past_poison((uintptr_t)object));
}

// A chunk keeps its class, so a program that goes through many sizes would keep them all resident.
static OUT_OF_LINE void leave_idle(struct chunk *chunk, unsigned size_class) {
    size_t size = class_size(size_class);
    if (heap.idle_bytes + size > MOST_IDLE_BYTES) {
        memory_release((char *)(chunk + 1) + LONGEST_POISON, size - LONGEST_POISON);
        return;
    }
    heap.idle_counts[size_class]++;
    heap.idle_bytes += size;
}

static void retire(struct chunk *chunk) {
    quarantine_add(chunk, chunk->size_class, class_size(chunk->size_class));
    while (quarantine_is_over_full()) {
        unsigned size_class = 0;
        struct chunk *oldest = quarantine_oldest(&size_class);
        __builtin_prefetch(oldest, 1); // It is the next of its class to be used.
        quarantine_remove(class_size(size_class));
        append(&heap.reusable[size_class], oldest);
        if (UNLIKELY(class_size(size_class) >= LARGE_BYTES))
            leave_idle(oldest, size_class);
    }
}

enum heap_outcome heap_free(struct task *self, void *block) {
    struct chunk *chunk = chunk_of(block);
    if (!chunk || chunk->state != CHUNK_IN_USE)
        return chunk ? HEAP_FREED_ALREADY : HEAP_NO_BLOCK;
    event_frees(self, (uintptr_t)block, chunk->size);
    chunk->state = CHUNK_FREED;
    chunk->freed_at = __conzz_thread.position & POSITION_MASK;
    chunk->freer = self->lane;
    heap.region.wanted -= chunk->size;
    memset(block, POISON, chunk->size < LONGEST_POISON ? chunk->size : LONGEST_POISON);
    if (UNLIKELY(chunk->size > LONGEST_POISON))
        mark_freed_pages(chunk, chunk->size, true);
    if (UNLIKELY(chunk->size >= UNMAPPED_BYTES))
        memory_release((char *)block + LONGEST_POISON, chunk->size - LONGEST_POISON);
    retire(chunk);
    return HEAP_FREED;
}
