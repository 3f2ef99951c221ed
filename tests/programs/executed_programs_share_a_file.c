// A shell starts two programs that map one file, at different addresses. One forgets the lock.
// EXPECT: race
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef FIXED
enum { BOTH_LOCK = 1 };
#else
enum { BOTH_LOCK = 0 };
#endif

static int count(int is_second) {
    int file = open("counter", O_RDWR);
    if (is_second)
        (void)!mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long *counter = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (!is_second || BOTH_LOCK)
        flock(file, LOCK_EX);
    counter[3]++; // RACE
    return close(file);
}

int main(int argc, char **argv) {
    if (argc > 1)
        return count(argv[1][0] == '2');
    char command[8192];
    snprintf(command, sizeof command, "'%s' 1 & '%s' 2 & wait", argv[0], argv[0]);
    return ftruncate(open("counter", O_RDWR | O_CREAT, 0600), 4096) || system(command);
}
