// A ring buffer maps its page twice in a row. Two threads write one byte through different halves.
// EXPECT: race
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096 };
#ifdef FIXED
enum { WRAPPED = PAGE + 8 };
#else
enum { WRAPPED = PAGE };
#endif

static void *wrap_round(void *ring) {
    ((char *)ring)[WRAPPED] = 1; // RACE
    return NULL;
}

int main(void) {
    int file = memfd_create("ring", 0);
    char *ring = mmap(NULL, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    (void)!ftruncate(file, PAGE);
    for (int half = 0; half < 2; half++)
        mmap(ring + half * PAGE, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, wrap_round, ring);
    ring[0] = 2; // RACE
    return pthread_join(thread, NULL);
}
