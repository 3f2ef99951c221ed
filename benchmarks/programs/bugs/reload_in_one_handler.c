// Many handlers read a setting through layers of calls. One reads it twice, and a reload that comes
// between the two makes them disagree.
#include "harness.h"

enum { WORKERS = 3, REQUESTS = 60 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int setting = 1;
static atomic_int served;

#define LAYER __attribute__((noinline)) static

LAYER int read_setting(void) {
    int value = 0;
    LOCKED(&lock)
    value = setting;
    return value;
}

LAYER void count(void) { served++; }
LAYER int header_size(void) { return count(), read_setting(); }
LAYER int body_size(void) { return count(), 2 * read_setting(); }
LAYER void get(void) { served += header_size(); }
LAYER void put(void) { served += body_size(); }
LAYER void list(void) { get(), get(), put(); }

LAYER void export(void) {
    int header = header_size();
    assert(body_size() == 2 * header);
}

static void serve(int number) {
    for (int request = 0; request < REQUESTS; request++) {
        (request % 3 == 0 ? get : request % 3 == 1 ? put : list)();
        if (number == 1 && request == REQUESTS - 10)
            export();
    }
}

static void reload(int number) {
    list();
    LOCKED(&lock)
    setting += number;
}

int main(void) {
    start(serve, WORKERS);
    start(reload, 1);
    join_all();
}
