// Every way to count processors agrees, and random bytes differ between threads and calls.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <sys/random.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static void *draw(void *words) {
    uint64_t *word = words;
    assert(getrandom(&word[0], sizeof *word, 0) == sizeof *word);
    assert(read(open("/dev/urandom", O_RDONLY), &word[1], sizeof *word) == sizeof *word);
    return NULL;
}

int main(void) {
    cpu_set_t set;
    assert(sched_getaffinity(0, sizeof set, &set) == 0 && CPU_COUNT(&set) > 1);
    assert(CPU_COUNT(&set) == get_nprocs() && get_nprocs() == sysconf(_SC_NPROCESSORS_ONLN));
    CPU_ZERO(&set);
    CPU_SET(get_nprocs() - 1, &set);
    assert(pthread_setaffinity_np(pthread_self(), sizeof set, &set) == 0);
    assert(sched_getcpu() == get_nprocs() - 1);
    assert(sched_getaffinity(0, sizeof set, &set) == 0 && CPU_COUNT(&set) == 1);

    uint64_t ours[2], theirs[2];
    pthread_t thread;
    pthread_create(&thread, NULL, draw, theirs);
    draw(ours);
    pthread_join(thread, NULL);
    assert(ours[0] != ours[1] && ours[0] != theirs[0] && ours[1] != theirs[1]);
}
