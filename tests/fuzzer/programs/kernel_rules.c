// One conflict for each of --race-rules' exceptions. The argument names it.
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define READ_ONCE(x) (*(volatile __typeof__(x) *)&(x))
#define WRITE_ONCE(x, value) (READ_ONCE(x) = (value))
#define data_race(expression) (expression)

static long word, pair[2], seen;
static atomic_uint sequence;
static const char *name;

static unsigned read_seqcount_begin(void) { return sequence & ~1U; }
static int read_seqcount_retry(unsigned start) { return sequence != start; }
static void write_seqcount_begin(void) { sequence++; }
static void write_seqcount_end(void) { sequence++; }
static void kcsan_disable_current(void) {}
static void kcsan_enable_current(void) {}

static int is(const char *wanted) { return strcmp(name, wanted) == 0; }

__attribute__((noinline)) static void add(long *place, long amount) { *place += amount; }

static void *write_it(void *unused) {
    if (is("marked") || is("plain_read")) {
        WRITE_ONCE(word, 1);
    } else if (is("word_write")) {
        word = 1;
    } else if (is("seqcount") || is("after_seqcount")) {
        write_seqcount_begin();
        add(&pair[0], 1);
        add(&pair[1], 1);
        write_seqcount_end();
    } else {
        add(&word, !is("same_value"));
    }
    return unused;
}

static void read_it(void) {
    if (is("marked") || is("word_write") || is("increment")) {
        seen = READ_ONCE(word);
    } else if (is("data_race")) {
        seen = data_race(word + 1);
    } else if (is("disabled")) {
        kcsan_disable_current();
        add(&seen, word);
        kcsan_enable_current();
    } else if (is("seqcount") || is("after_seqcount")) {
        unsigned start = read_seqcount_begin();
        add(&seen, pair[0]);
        add(&seen, read_seqcount_retry(start));
        if (is("after_seqcount"))
            add(&seen, pair[1]);
    } else {
#ifdef FIXED
        add(&seen, READ_ONCE(word));
#else
        add(&seen, word);
#endif
    }
}

int main(int argc, char **argv) {
    name = argv[argc - 1];
    pthread_t thread;
    pthread_create(&thread, NULL, write_it, NULL);
    read_it();
    pthread_join(thread, NULL);
    return seen < 0;
}
