// Three small fields share a word, and only `flags` is written by another thread.
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

volatile struct {
    _Alignas(8) uint16_t size;
    uint16_t users;
    uint16_t flags;
} item;

static void *writer(void *unused) {
    usleep(1000);
    item.flags = 1; // RACE
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, writer, NULL);
    (void)item.size;
    (void)item.users;
    (void)item.flags; // RACE
    return pthread_join(thread, NULL);
}
