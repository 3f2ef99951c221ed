// Passes 20 scheduling points before an exec that fails, one at it, and 40 after it.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(int times) {
    while (times--) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
}

int main(void) {
    take_lock(10);
    execv("/", (char *[]){"a folder", NULL});
    take_lock(20);
    return 0;
}
