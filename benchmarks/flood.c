// benchmarks/flood.c: `conzz-flood` shows one test's search made-up runs in which everything is
// new, until its tables are full. At each doubling it prints the runs, its peak MiB, and its CPU
// microseconds for each run.
#include "common/format/rng.h"
#include "common/format/trace_builder.h"
#include "fuzzer/search/search.h"

#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

enum { FIRST_RUNS = 1000, LAST_RUNS = 16000, THREADS = 4 };
enum { CONTEXTS = 200, PAIRS = 2000, OBJECTS = 100, CANDIDATES = 10, STEPS = 100000 };

static struct rng rng = {1};

#define APPEND(trace, type, body) trace_append(trace, type, &(body), sizeof(body))

static uint64_t fresh(void) { return rng_next(&rng); }

static void add_calls(GByteArray *trace) {
    uint64_t contexts[CONTEXTS];
    for (unsigned i = 0; i < CONTEXTS; i++) {
        contexts[i] = fresh();
        struct trace_context context = {.context = contexts[i],
                                        .function = fresh(),
                                        .thread = 1 + i % THREADS,
                                        .parent = i ? contexts[i / 2] : 0,
                                        .previous = i ? contexts[i - 1] : 0};
        APPEND(trace, TRACE_CONTEXT, context);
    }
    for (unsigned i = 0; i < PAIRS; i++) {
        struct trace_pair pair = {contexts[rng_below(&rng, CONTEXTS)],
                                  contexts[rng_below(&rng, CONTEXTS)]};
        APPEND(trace, TRACE_PAIR, pair);
    }
}

static struct trace_access new_write(uint64_t thread) {
    return (struct trace_access){.site = fresh(),
                                 .context = fresh(),
                                 .thread = thread,
                                 .line_key = fresh(),
                                 .operation = OP_WRITE};
}

static void add_accesses(GByteArray *trace) {
    for (unsigned i = 0; i < 2 * OBJECTS; i++) {
        struct trace_event event = {.thread = 1 + i % THREADS,
                                    .site = fresh(),
                                    .context = fresh(),
                                    .object = 8 + i / 2 * 8,
                                    .step = i,
                                    .operation = i % 2 ? OP_READ : OP_WRITE};
        APPEND(trace, TRACE_EVENT, event);
    }
    for (unsigned i = 0; i < CANDIDATES; i++) {
        struct {
            struct trace_candidate candidate;
            char files[8];
        } record = {{.first = new_write(1), .second = new_write(2), .id = fresh()}, "a.c\0b.c"};
        APPEND(trace, TRACE_CANDIDATE, record);
    }
}

static void show_run(struct search *search) {
    static const uint8_t bitmap[BITMAP_SIZE];
    static struct plan plan;
    g_autoptr(GBytes) input = search_next(search, NULL, &plan);
    g_autoptr(GByteArray) trace = g_byte_array_new();
    for (unsigned i = 1; i <= THREADS; i++)
        APPEND(trace, TRACE_THREAD, ((struct trace_thread){.key = i, .kind = i}));
    add_calls(trace);
    add_accesses(trace);
    search_observe(
        search, &(struct run_request){.plan = &plan, .input = input},
        &(struct run){
            .trace = trace->data, .trace_size = trace->len, .bitmap = bitmap, .steps = STEPS});
}

int main(void) {
    // Races are left out of the kinds, or their validation would take most plans from the
    // strategies.
    struct search *search =
        search_new(&(struct search_options){.seed = 1, .kinds = 1U << BUG_DEADLOCK});
    for (unsigned runs = 0, next = FIRST_RUNS; next <= LAST_RUNS; next *= 2) {
        for (; runs < next; runs++)
            show_run(search);
        g_bytes_unref(search_export(search));
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("%u %ld %ld\n", runs, usage.ru_maxrss / 1024, clock() / runs);
    }
    search_free(search);
    return 0;
}
