// A libFuzzer harness that races only on an input that starts with "GO" or holds a long password.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int is_initialised;
int requests;

static void *count(void *unused) {
    pthread_mutex_lock(&lock);
    requests++; // RACE
    pthread_mutex_unlock(&lock);
    return unused;
}

static int is_special(const volatile uint8_t *data, size_t size) {
#ifdef PASSWORD
    return memmem((const void *)data, size, PASSWORD, strlen(PASSWORD)) != NULL;
#else
    return size >= 2 && data[0] == 'G' && data[1] == 'O';
#endif
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    is_initialised = *argc > 0 && **argv;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pthread_t thread;
    pthread_create(&thread, NULL, count, NULL);
    if (is_initialised && is_special(data, size))
        requests = 0; // RACE
    return pthread_join(thread, NULL);
}
