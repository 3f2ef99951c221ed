// flock and open-file locks exclude threads that opened the file separately.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static char path[32];
static int under_flock, under_fcntl;

static void *work(void *unused) {
    int fd = open(path, O_RDWR);
    assert(flock(fd, LOCK_EX) == 0);
    under_flock++;
    assert(flock(fd, LOCK_UN) == 0);
    assert(fcntl(fd, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK}) == 0);
    under_fcntl++;
    close(fd);
    return unused;
}

int main(void) {
    pthread_t thread;
    snprintf(path, sizeof path, "/proc/self/fd/%d", memfd_create("locked", 0));
    pthread_create(&thread, NULL, work, NULL);
    work(NULL);
    pthread_join(thread, NULL);
    assert(under_flock == 2 && under_fcntl == 2);
}
