#include "common/execution/channel_io.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/format/plan_codec.h"
#include "common/format/trace_reader.h"

enum { BLOCK_WORDS = 8 };            // A cache line.
enum { KEPT_TRACE_BYTES = 8 << 20 }; // More than this goes back to the system between runs.

struct channel *channel_create(int *file) {
    *file = memfd_create("conzz-channel", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*file < 0 || ftruncate(*file, sizeof(struct channel)) != 0 ||
        fcntl(*file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return NULL;
    void *memory = mmap(NULL, sizeof(struct channel), PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void channel_destroy(struct channel *channel) { munmap(channel, sizeof *channel); }

size_t channel_trace_size(const struct channel *channel) {
    uint64_t used = channel->state.trace_used;
    return MIN(used, CHANNEL_TRACE_SIZE) & ~(size_t)7;
}

// An unfinished record is known by its zero type, so a run must start from a blank trace.
static void clear_trace(struct channel *channel) {
    size_t used =
        channel->magic == CHANNEL_MAGIC ? channel_trace_size(channel) : CHANNEL_TRACE_SIZE;
    if (used > KEPT_TRACE_BYTES && madvise(channel->trace + KEPT_TRACE_BYTES,
                                           CHANNEL_TRACE_SIZE - KEPT_TRACE_BYTES, MADV_REMOVE) == 0)
        used = KEPT_TRACE_BYTES;
    memset(channel->trace, 0, used);
}

// Runs cover much the same, so only the entries that differ from the last run's are written.
static void copy_bitmap(const struct channel *channel, struct channel_copy *copy) {
    if (!copy->bitmap) {
        copy->bitmap = g_malloc0(BITMAP_SIZE);
        copy->coverage = g_malloc0(sizeof channel->coverage);
    }
    uint64_t *known = copy->coverage;
    uint8_t *bitmap = copy->bitmap;
    for (size_t block = 0; block < G_N_ELEMENTS(channel->coverage); block += BLOCK_WORDS) {
        uint64_t words[BLOCK_WORDS], difference = 0;
        memcpy(words, (const void *)&channel->coverage[block], sizeof words);
#pragma GCC unroll 8
        for (size_t i = 0; i < BLOCK_WORDS; i++)
            difference |= words[i] ^ known[block + i];
        for (size_t i = 0; difference && i < BLOCK_WORDS; i++) {
            for (uint64_t left = words[i] ^ known[block + i]; left; left &= left - 1)
                bitmap[(block + i) * 64 + (unsigned)__builtin_ctzll(left)] ^= 1;
            known[block + i] = words[i];
        }
    }
}

void channel_prepare(struct channel *channel, const struct run_request *request,
                     const struct channel_settings *settings) {
    if (channel->magic != 0 || channel->state.trace_used != 0)
        clear_trace(channel);
    memset(channel, 0, offsetof(struct channel, plan));
    memset((void *)channel->coverage, 0, sizeof channel->coverage);
    channel->magic = CHANNEL_MAGIC;
    channel->heap_limit = settings->heap_limit;
    channel->stop_at = settings->stop_at;
    channel->cut_at = request->cut_at;
    channel->lists_comparisons = request->lists_comparisons;
    channel->counts_edges = request->input != NULL;
    if (channel->counts_edges)
        memset(channel->edge_counts, 0, sizeof channel->edge_counts);
    channel->has_client = settings->has_client;
    channel->has_fixtures = settings->has_fixtures;
    plan_copy(&channel->plan, request->plan);

    const GArray *decisions = request->decisions;
    uint32_t count = decisions ? MIN(decisions->len, CHANNEL_MAX_DECISIONS) : 0;
    if (count > 0)
        memcpy(channel->decisions, decisions->data, count * sizeof(struct decision));
    channel->decision_count = count;

    const GArray *choices = request->choices;
    channel->choice_count = choices ? MIN(choices->len, CHANNEL_MAX_CHOICES) : 0;
    if (channel->choice_count > 0)
        memcpy(channel->choices, choices->data, channel->choice_count * sizeof(struct choice));

    const GArray *repairs = request->repairs;
    channel->repair_count = repairs ? MIN(repairs->len, MOST_REPAIRS) : 0;
    if (channel->repair_count > 0)
        memcpy(channel->repairs, repairs->data, channel->repair_count * sizeof(struct repair));
}

struct family {
    uint32_t threads;
};

static struct family *family_of(GHashTable *families, const uint64_t *thread, GPtrArray *all) {
    struct family *family = g_hash_table_lookup(families, thread);
    if (!family) {
        family = g_memdup2(&(struct family){.threads = 1}, sizeof *family);
        g_ptr_array_add(all, family);
        g_hash_table_insert(families, (void *)thread, family);
    }
    return family;
}

// The most threads that one process had. A thread belongs to the process of its parent.
static uint32_t count_threads(const struct run *run) {
    g_autoptr(GHashTable) families = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    uint32_t most = 0;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        struct family *family = NULL;
        const struct trace_thread *thread = record.body;
        if (record.type == TRACE_PROCESS) {
            family = family_of(families, &((const struct trace_process *)record.body)->key, all);
        } else if (record.type == TRACE_THREAD && thread->parent != 0 &&
                   !g_hash_table_contains(families, &thread->key)) {
            family = family_of(families, &thread->parent, all);
            family->threads++;
            g_hash_table_insert(families, (void *)&thread->key, family);
        }
        if (family)
            most = MAX(most, family->threads);
    }
    return most;
}

static void add_end(struct run *run, const struct trace_end *end) {
    run->steps += end->steps;
    run->accesses += end->accesses;
    run->effort += end->effort;
    run->heap_bytes += end->heap_bytes;
    run->schedule_hash += end->schedule_hash; // Processes may end in any order.
    run->stall_ns = MAX(run->stall_ns, end->stall_ns);
    run->decisions_used += end->decisions_used;
    run->handovers += end->handovers;
    run->outside_waits += end->outside_waits;
}

static struct run_anchor read_anchor(const struct trace_end *totals, uint32_t decisions) {
    return (struct run_anchor){.is_reached = true,
                               .decisions = decisions,
                               .steps = totals->steps,
                               .accesses = totals->accesses,
                               .work = trace_work(totals->effort, totals->accesses)};
}

static bool gather(struct run *run, bool *has_scenario) {
    bool is_complete = false;
    uint32_t children = 0, decisions = 0;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        switch (record.type) {
        case TRACE_PROCESS:
            run->processes++;
            break;
        case TRACE_THREAD:
            children += ((const struct trace_thread *)record.body)->parent != 0;
            break;
        case TRACE_CONTEXT:
            run->has_entered_code = true;
            break;
        case TRACE_END:
            add_end(run, record.body);
            is_complete = true;
            break;
        case TRACE_DECISION:
            decisions++;
            break;
        case TRACE_ANCHOR:
            run->anchor = read_anchor(record.body, decisions);
            break;
        case TRACE_LOG:
            g_printerr("conzz: %s\n", trace_text(&record, 0));
            break;
        case TRACE_LOCK_ORDER:
            run->has_lock_order_note = true;
            break;
        case TRACE_TIMED_OUT:
            run->has_timed_out_note = true;
            break;
        case TRACE_SCENARIO:
            *has_scenario = true;
            break;
        case TRACE_LOOSE:
            run->is_loose = true;
            break;
        case TRACE_BUG:
            run->bugs++;
            is_complete = false;
            break;
        case TRACE_REFUSAL:
            if (!run->refusal)
                run->refusal = trace_text(&record, 0);
            is_complete = false;
            break;
        default:
            break;
        }
    }
    run->threads = run->processes == 1 ? 1 + children : count_threads(run);
    return is_complete;
}

bool channel_collect(const struct channel *channel, const GByteArray *beginning,
                     struct channel_copy *copy, struct run *run) {
    size_t start = beginning ? beginning->len : 0, size = start + channel_trace_size(channel);
    if (!copy->trace || size > copy->trace_capacity ||
        copy->trace_capacity > MAX(4 * size, KEPT_TRACE_BYTES)) {
        g_free(copy->trace);
        copy->trace_capacity = size + size / 2 + 8;
        copy->trace = g_malloc(copy->trace_capacity);
    }
    if (start)
        memcpy(copy->trace, beginning->data, start);
    memcpy(copy->trace + start, channel->trace, size - start);
    copy_bitmap(channel, copy);
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        limit_count(limit, channel->state.limits[limit]);
    *run = (struct run){.trace = copy->trace, .trace_size = size, .bitmap = copy->bitmap};
    bool has_scenario = false, is_complete = gather(run, &has_scenario);
    if (channel->counts_edges) {
        copy->edge_counts = copy->edge_counts ? copy->edge_counts : g_malloc(BITMAP_EDGES_SIZE);
        run->edge_counts = memcpy(copy->edge_counts, channel->edge_counts, BITMAP_EDGES_SIZE);
    }
    if (has_scenario) {
        run->history = copy->history =
            copy->history ? copy->history : g_new(struct call_history, 1);
        call_history_read(copy->history, run->trace, size);
    }
    run->threads = MAX(run->threads, MIN(channel->state.roster.most_threads, ROSTER_THREADS));
    return is_complete;
}

void channel_copy_clear(struct channel_copy *copy) {
    g_clear_pointer(&copy->trace, g_free);
    g_clear_pointer(&copy->bitmap, g_free);
    g_clear_pointer(&copy->coverage, g_free);
    g_clear_pointer(&copy->edge_counts, g_free);
    g_clear_pointer(&copy->history, g_free);
}

const struct trace_bug *run_standstill(const struct run *run) {
    const unsigned kinds = 1U << BUG_DEADLOCK | 1U << BUG_LIVELOCK | 1U << BUG_HANG;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         run->outcome == RUN_STOPPED && trace_next(&reader, &record);) {
        const struct trace_bug *bug = record.body;
        if (record.type == TRACE_BUG && kinds_include(kinds, bug->kind))
            return bug;
    }
    return NULL;
}
