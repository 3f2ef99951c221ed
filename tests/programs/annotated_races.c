// Races that the program declares benign, or hides, are not reported. The other one is.
// EXPECT: race
// NEEDS: libc
#include <pthread.h>
#include <stddef.h>

void AnnotateBenignRaceSized(const char *file, int line, void *address, size_t size,
                             const char *why);
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

int statistic, hint, total;

static void *work(void *unused) {
    statistic++;
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    hint = 1;
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
#ifndef FIXED
    total++; // RACE
#endif
    return unused;
}

int main(void) {
    pthread_t thread;
    AnnotateBenignRaceSized(__FILE__, __LINE__, &statistic, sizeof statistic, "approximate");
    pthread_create(&thread, NULL, work, NULL);
    statistic++;
    hint = 2;
    total++; // RACE
    return pthread_join(thread, NULL);
}
