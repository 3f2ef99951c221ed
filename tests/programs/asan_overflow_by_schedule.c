// Two threads may both see room for one more item. AddressSanitizer catches the overflow.
// EXPECT: crash
// NEEDS: libc
// FLAGS: -fsanitize=address
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int used;
static int *items;

static void *add(void *unused) {
#ifdef FIXED
    if (used++ == 0)
        items[0] = 1;
#else
    if (used == 0)
        items[used++] = 1;
#endif
    return unused;
}

int main(void) {
    pthread_t thread;
    items = malloc(sizeof *items);
    pthread_create(&thread, NULL, add, NULL);
    add(NULL);
    pthread_join(thread, NULL);
    free(items);
}
