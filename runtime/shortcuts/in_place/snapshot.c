#include "runtime/shortcuts/in_place/snapshot.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/rseq.h>

#include "runtime/arch/fast_path/page.h"
#include "runtime/arch/fast_path/real_call.h"
#include "runtime/base/run.h"
#include "runtime/memory/region.h"

enum {
    MOST_PAGES = 4096,
    PAGE_SLOTS = 2 * MOST_PAGES,
    MOST_RANGES = 1024,
    MOST_BLANKS = 256,
    MOST_CLEARED_PAGES = 1 << 14,
    MAPS_BYTES = 1 << 18,
    EXEMPT_BYTES = 64 << 20,
};

struct range {
    uintptr_t start, end;
    int protection;
};

struct saved_page {
    void *page;
    const void *contents; // NULL for zeroes.
};

static struct snapshot {
    unsigned range_count, page_count, copy_count, blank_count;
    unsigned page_limit;
    struct saved_page pages[MOST_PAGES];
    uintptr_t page_set[PAGE_SLOTS];
    struct range ranges[MOST_RANGES];
    struct range blanks[MOST_BLANKS]; // Where every page that is not saved holds zeroes.
    unsigned char residency[MOST_CLEARED_PAGES];
    char maps[MAPS_BYTES];
    _Alignas(PAGE_BYTES) char copies[MOST_PAGES][PAGE_BYTES];
} * snapshot;

static struct region exempt;

void *snapshot_exempt(size_t size) {
    if (!exempt.base)
        exempt = region_map(0, EXEMPT_BYTES);
    return region_take(&exempt, size, PAGE_BYTES);
}

static bool add_range(uintptr_t start, uintptr_t end, int protection) {
    if (snapshot->range_count == MOST_RANGES)
        return false;
    if (start < end)
        snapshot->ranges[snapshot->range_count++] = (struct range){start, end, protection};
    return true;
}

// Returns the stack's new start. Pages that it gained later would not be protected.
static uintptr_t grow_stack(uintptr_t start, uintptr_t end) {
    struct rlimit limit = {0};
    REAL_CALL(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    size_t most = MOST_PAGES * PAGE_BYTES;
    uintptr_t lowest = end - (limit.rlim_cur < most ? limit.rlim_cur & ~(PAGE_BYTES - 1) : most);
    // The kernel's write grows it as ours would, but fails without a signal.
    return lowest < start && REAL_CALL(SYS_prlimit64, 0, RLIMIT_STACK, NULL, lowest) == 0 ? lowest
                                                                                          : start;
}

// The kernel may have joined the exempt memory to a neighbour.
static bool add_mapping(const char *line) {
    char *next = NULL;
    uintptr_t start = strtoul(line, &next, 16), end = strtoul(next + 1, &next, 16);
    if (next[2] != 'w' || next[4] != 'p')
        return true;
    int protection = PROT_READ | (next[3] == 'x' ? PROT_EXEC : 0);
    if (strstr(line, " [stack]"))
        start = grow_stack(start, end);
    if (exempt.base - start >= end - start)
        return add_range(start, end, protection);
    return add_range(start, exempt.base, protection) &&
           add_range(exempt.base + exempt.size, end, protection);
}

static bool list_ranges(void) {
    long file = REAL_CALL(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY);
    long size = 0, more = 0;
    while ((more = REAL_CALL(SYS_read, file, snapshot->maps + size, MAPS_BYTES - 1 - size)) > 0)
        size += more;
    REAL_CALL(SYS_close, file);
    if (more < 0 || size == MAPS_BYTES - 1)
        return false;
    for (char *line = snapshot->maps, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = 0;
        if (!add_mapping(line))
            return false;
    }
    return true;
}

static const struct range *range_of(uintptr_t page) {
    for (unsigned i = 0; i < snapshot->range_count; i++) {
        const struct range *range = &snapshot->ranges[i];
        if (page >= range->start && page < range->end)
            return range;
    }
    return NULL;
}

// The page's slot in the set, or the empty one where it belongs.
static uintptr_t *slot_of(uintptr_t page) {
    for (size_t index = (page * 0x9e3779b97f4a7c15ULL) >> 40;; index++) {
        uintptr_t *slot = &snapshot->page_set[index % PAGE_SLOTS];
        if (*slot == page || !*slot)
            return slot;
    }
}

static bool is_blank(uintptr_t page) {
    const char *bytes = (const char *)page;
    return !bytes[0] && memcmp(bytes, bytes + 1, PAGE_BYTES - 1) == 0;
}

static void record(uintptr_t page) {
    const void *contents =
        is_blank(page) ? NULL
                       : memcpy(snapshot->copies[snapshot->copy_count++], (void *)page, PAGE_BYTES);
    snapshot->pages[snapshot->page_count++] = (struct saved_page){(void *)page, contents};
    *slot_of(page) = page;
}

static bool protect(uintptr_t start, uintptr_t end, int protection) {
    return REAL_CALL(SYS_mprotect, start, end - start, protection) == 0;
}

enum snapshot_result snapshot_save_page(uintptr_t address) {
    uintptr_t page = address & ~(PAGE_BYTES - 1);
    const struct range *range = range_of(page);
    if (!range || *slot_of(page))
        return SNAPSHOT_FOREIGN;
    if (snapshot->page_count >= snapshot->page_limit ||
        !protect(page, page + PAGE_BYTES, range->protection | PROT_WRITE))
        return SNAPSHOT_FULL;
    record(page);
    return SNAPSHOT_WRITABLE;
}

bool snapshot_touch(uintptr_t address, size_t size) {
    if (size > MOST_PAGES * PAGE_BYTES)
        return false;
    for (uintptr_t page = address & ~(PAGE_BYTES - 1); page < address + size; page += PAGE_BYTES)
        if (!*slot_of(page) && snapshot_save_page(page) != SNAPSHOT_WRITABLE)
            return false;
    return true;
}

// A run that might pass the limit on memory is left to the ordinary path, which measures it.
static unsigned pages_allowed(void) {
    struct rusage usage = {0};
    REAL_CALL(SYS_getrusage, RUSAGE_SELF, &usage);
    uint64_t limit = this_run.channel->heap_limit, used = (uint64_t)usage.ru_maxrss * 1024;
    uint64_t pages = limit > used ? (limit - used) / (2 * PAGE_BYTES) : 0; // Each has a copy.
    return limit && pages < MOST_PAGES ? (unsigned)pages : MOST_PAGES;
}

bool snapshot_take(void) {
    snapshot = snapshot_exempt(sizeof *snapshot);
    if (!snapshot || !list_ranges())
        return false;
    snapshot->page_limit = pages_allowed();
    // The kernel kills a thread whose restartable-sequence area it cannot write.
    uintptr_t spared =
        ((uintptr_t)__builtin_thread_pointer() + (uintptr_t)__rseq_offset) & ~(PAGE_BYTES - 1);
    record(spared);
    for (unsigned i = 0; i < snapshot->range_count; i++) {
        const struct range *range = &snapshot->ranges[i];
        bool is_split = spared >= range->start && spared < range->end;
        if (!protect(range->start, is_split ? spared : range->end, range->protection) ||
            (is_split && !protect(spared + PAGE_BYTES, range->end, range->protection)))
            return false;
    }
    return true;
}

void snapshot_restore(void) {
    const struct saved_page *end = snapshot->pages + snapshot->page_count;
    for (const struct saved_page *saved = snapshot->pages; saved < end; saved++) {
        if (saved->contents)
            page_restore(saved->page, saved->contents);
        else
            page_restore(saved->page, NULL);
    }
}

static bool save_all_but_blanks(uintptr_t start, uintptr_t end) {
    for (unsigned i = 0; i < snapshot->blank_count; i++)
        if (snapshot->blanks[i].start <= start && end <= snapshot->blanks[i].end)
            return true;
    if (end - start > MOST_CLEARED_PAGES * PAGE_BYTES ||
        REAL_CALL(SYS_mincore, start, end - start, snapshot->residency) != 0)
        return false;
    for (uintptr_t page = start; page < end; page += PAGE_BYTES)
        if ((snapshot->residency[(page - start) / PAGE_BYTES] & 1) && !is_blank(page) &&
            !snapshot_touch(page, 1))
            return false;
    if (snapshot->blank_count < MOST_BLANKS)
        snapshot->blanks[snapshot->blank_count++] = (struct range){start, end, 0};
    return true;
}

bool snapshot_clear(uintptr_t address, size_t size) {
    if (!save_all_but_blanks(address, address + size))
        return false;
    for (unsigned i = 0; i < snapshot->page_count; i++)
        if ((uintptr_t)snapshot->pages[i].page - address < size)
            memset(snapshot->pages[i].page, 0, PAGE_BYTES);
    return true;
}
