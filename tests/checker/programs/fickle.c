// Aborts only in the one run that makes the file named by its argument, so that never replays.
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>

static void *idle(void *unused) { return unused; }

int main(int argc, char **argv) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    if (argc > 1 && open(argv[1], O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0)
        abort();
    return 0;
}
