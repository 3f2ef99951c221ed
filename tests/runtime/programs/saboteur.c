// Damages the runtime's record of its own thread, as a bug in conzz might.
#include <string.h>

#include "runtime/core/task.h"

static void *idle(void *unused) { return unused; }

int main(int count, char **words) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    struct task *self = pthread_getspecific(0); // The runtime makes the first key.
    if (count > 1 && strcmp(words[1], "queue") == 0)
        self->queue_index = 1000;
    if (count > 1 && strcmp(words[1], "list") == 0)
        self->live_index = 1;
    pthread_join(thread, NULL);
    if (count > 1)
        self->live_index = 0;
}
