// A checkpoint notes the log's end after it has flushed, and so trims records that it never saved.
// That matters only to the last checkpoint of a long run, and to a page that is not written again.
#include "harness.h"

enum { WRITERS = 3, WRITES = 300, PAGES = 4 };
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static int log_end, log_start, last_record[PAGES], saved_record[PAGES];

static void write_pages(int number) {
    for (int i = 0; i < WRITES; i++)
        LOCKED(&log_lock)
    last_record[i == WRITES / 2 && number == 0 ? 0 : 1 + number] = ++log_end;
}

static void checkpoint(int number) {
    for (int round = 0; round < 10 * number; round++) {
        for (int page = 0; page < PAGES; page++)
            LOCKED(&log_lock)
        saved_record[page] = last_record[page];
        LOCKED(&log_lock)
        log_start = log_end;
    }
}

int main(void) {
    start(write_pages, WRITERS);
    start(checkpoint, 1);
    join_all();
    assert(saved_record[0] == last_record[0] || last_record[0] > log_start);
}
