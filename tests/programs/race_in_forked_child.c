// Only the child of a fork has two threads, and they race.
// EXPECT: race
// NEEDS: libc
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

int total;

static void *add(void *unused) {
    total++; // RACE
    return unused;
}

int main(void) {
    if (fork() != 0)
        return wait(NULL) < 0;
    pthread_t thread;
#ifdef FIXED
    add(NULL);
#endif
    pthread_create(&thread, NULL, add, NULL);
#ifndef FIXED
    add(NULL);
#endif
    return pthread_join(thread, NULL);
}
