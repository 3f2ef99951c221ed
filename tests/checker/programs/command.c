// Counts without a lock, but only when its input has a '!' somewhere.
#include <pthread.h>
#include <stdio.h>

int alarms;

static void *raise_alarm(void *unused) {
    alarms++;
    return unused;
}

int main(void) {
    int character;
    while ((character = getchar()) != '!')
        if (character == EOF)
            return 0;
    pthread_t thread;
    pthread_create(&thread, NULL, raise_alarm, NULL);
    alarms = 0;
    return pthread_join(thread, NULL);
}
