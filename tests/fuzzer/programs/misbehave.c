// A correct program that does what its argument says, beside a second thread unless "alone".
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *idle(void *unused) { return unused; }

// Waits on a process that conzz cannot see into, so only real time can end the run.
static int hang(void) { return system("sleep 1000"); }

static int flood(void) {
    static char block[1 << 16];
    while (write(STDOUT_FILENO, block, sizeof block) > 0)
        continue;
    return 1;
}

static int hoard(void) {
    for (void *volatile block; (block = malloc(1 << 20));)
        continue;
    return 1;
}

// Passes only in the right folder and with the right environment.
static int check_setting(void) { return access("marker", F_OK) != 0 || !getenv("SETTING"); }

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "alone") == 0)
        return 0;
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    return strcmp(mode, "hang") == 0      ? hang()
           : strcmp(mode, "flood") == 0   ? flood()
           : strcmp(mode, "hoard") == 0   ? hoard()
           : strcmp(mode, "setting") == 0 ? check_setting()
                                          : atoi(mode);
}
