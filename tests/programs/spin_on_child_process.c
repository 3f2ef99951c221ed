// A spin on shared memory is no livelock while another process could end it.
// EXPECT: clean
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    atomic_int *is_ready =
        mmap(NULL, sizeof *is_ready, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fork() == 0) {
        usleep(50000);
        atomic_store(is_ready, 1);
        _exit(0);
    }
    while (!atomic_load(is_ready)) {
    }
    return wait(NULL) < 0;
}
