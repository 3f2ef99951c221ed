// Notices, or defeats, a shortcut in the way that its argument names. It has no bug.
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t is_signalled;

static void on_signal(int number) { is_signalled = number; }

static void *idle(void *argument) { return argument; }

int main(int count, char **words) {
    pid_t own = getpid();
    signal(SIGUSR1, on_signal);
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    if (strcmp(words[count - 1], "compares") == 0)
        assert(getpid() == own);
    if (strcmp(words[count - 1], "signals") == 0) {
        kill(own, SIGUSR1);
        for (int i = 0; i < 100 && !is_signalled; i++)
            usleep(1000);
        return !is_signalled;
    }
    return 0;
}
