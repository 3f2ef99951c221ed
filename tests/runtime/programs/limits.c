// Goes as far as COUNT towards one limit of the race and heap checks: `limits SHAPE COUNT`.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static long count;
static volatile long setting, *volatile words;
static volatile char *volatile bytes;
atomic_long epoch; // Not static, so that the optimiser keeps the stores.

static pthread_t start(void *(*routine)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, routine, NULL) != 0)
        abort();
    return thread;
}

static void together(long threads, void *(*routine)(void *)) {
    pthread_t *handles = calloc(threads, sizeof *handles);
    for (long i = 0; i < threads; i++)
        handles[i] = start(routine);
    for (long i = 0; i < threads; i++)
        pthread_join(handles[i], NULL);
}

static void *idle(void *unused) { return unused; }

static void *use_long_after_free(void *unused) {
    words = malloc(1024);
    free((void *)words);
    for (long i = 0; i < count; i++) {
        bytes = malloc(1024);
        free((void *)bytes);
    }
    (void)words[0];
    return unused;
}

static void *read_setting(void *unused) {
    (void)setting;
    return unused;
}

static void *read_early(void *unused) {
    (void)setting;
    return unused;
}

// All readers but the first are joined before the write.
static void hide_among_readers(void) {
    pthread_t early = start(read_early);
    sleep(1);
    together(count, read_setting);
    setting = 1;
    pthread_join(early, NULL);
}

static void *read_words(void *unused) {
    for (long i = 0; i < count; i++)
        (void)words[i];
    return unused;
}

// A correct program: the idle thread only keeps the writer from being alone.
static void write_after_readers(void) {
    words = calloc(count, sizeof *words);
    pthread_t other = start(idle);
    together(4, read_words);
    memset((void *)words, 1, count * sizeof *words);
    pthread_join(other, NULL);
}

static void *write_each_in_own_epoch(void *unused) {
    words = calloc(count, sizeof *words);
    for (long i = 0; i < count; i++) {
        words[i] = i;
        atomic_store_explicit(&epoch, i, memory_order_release);
    }
    return unused;
}

static void *write_by_three_lines(void *unused) {
    for (long i = 0; i < count; i++) {
        bytes[8 * i] = 1;
        bytes[8 * i + 1] = 2;
        bytes[8 * i + 2] = 3;
    }
    return unused;
}

static void read_small_fields(void) {
    bytes = calloc(count, 8);
    pthread_t writer = start(write_by_three_lines);
    sleep(1);
    (void)bytes[8 * (count - 1) + 2];
    pthread_join(writer, NULL);
}

static void *poll_setting(void *unused) {
    for (long i = 0; i < count; i++)
        (void)setting;
    return unused;
}

static void write_while_polled(void) {
    pthread_t poller = start(poll_setting);
    setting = 1;
    pthread_join(poller, NULL);
}

// The byte that differs comes first, so the rest is never touched.
static void *compare_long(void *unused) {
    char *zeroes =
        mmap(NULL, count + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    zeroes[0] = 1;
    setting = memcmp(zeroes, zeroes + 1, count);
    return unused;
}

// The program's own memory is 8 bytes for each.
static void *count_in_atomics(void *unused) {
    atomic_long *volatile counters = calloc(count, sizeof *counters);
    if (!counters)
        abort();
    for (long i = 0; i < count; i++)
        counters[i]++;
    return unused;
}

static pthread_barrier_t all_started;

static void *await_all(void *unused) {
    pthread_barrier_wait(&all_started);
    return unused;
}

static void await_children(void) {
    int ends[2];
    if (pipe(ends) != 0)
        abort();
    for (long i = 0; i < count; i++)
        if (fork() == 0)
            _exit(close(ends[1]) + (int)read(ends[0], &(char){0}, 1));
    close(ends[1]);
    while (wait(NULL) > 0) {
    }
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const char *shape = argv[1];
    count = atol(argv[2]);
    pthread_barrier_init(&all_started, NULL, count);
    if (strcmp(shape, "frees") == 0)
        together(1, use_long_after_free);
    else if (strcmp(shape, "readers") == 0)
        hide_among_readers();
    else if (strcmp(shape, "words") == 0)
        write_after_readers();
    else if (strcmp(shape, "epochs") == 0)
        together(1, write_each_in_own_epoch);
    else if (strcmp(shape, "bytes") == 0)
        read_small_fields();
    else if (strcmp(shape, "polls") == 0)
        write_while_polled();
    else if (strcmp(shape, "long") == 0)
        together(1, compare_long);
    else if (strcmp(shape, "atomics") == 0)
        together(1, count_in_atomics);
    else if (strcmp(shape, "threads") == 0)
        together(count, await_all);
    else if (strcmp(shape, "processes") == 0)
        await_children();
    else
        return 2;
}
