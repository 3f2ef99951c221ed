// Two lines read one place with nothing between them that synchronises.
#include <pthread.h>

int flags;
int *where = &flags;

static void *set_flags(void *unused) {
    flags = 1; // WRITE
    return unused;
}

// The store may change `*place`, so the optimiser keeps both loads.
__attribute__((noinline)) int read_twice(const int *place, int *copy) {
    *copy = *place + 2; // READ
    return *place;      // READ
}

int main(void) {
    pthread_t thread;
    int copy = 0;
    pthread_create(&thread, NULL, set_flags, NULL);
    int again = read_twice(where, &copy);
    pthread_join(thread, NULL);
    return again + copy < 2;
}
