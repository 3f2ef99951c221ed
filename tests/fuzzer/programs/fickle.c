// A correct program with two threads. With the arguments FILE and N it hangs, out of conzz's sight,
// in every run after the Nth; FILE, which lies outside the working directory, counts the runs.
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void *idle(void *unused) { return unused; }

int main(int argc, char **argv) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    int file = argc == 3 ? open(argv[1], O_WRONLY | O_APPEND) : -1;
    if (file < 0 || write(file, ".", 1) != 1)
        return 1;
    return lseek(file, 0, SEEK_CUR) > atoi(argv[2]) ? system("sleep 1000") : 0;
}
