// Tests a name in one critical section and uses it in the next, where libc may get a null pointer.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
const char *name = "12";
long number;

static void *parse(void *unused) {
    pthread_mutex_lock(&lock);
    int has_name = name != NULL;
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    if (has_name)
        number = strtol(name, NULL, 10); // CRASH
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, parse, NULL);
    pthread_mutex_lock(&lock);
    name = NULL;
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
