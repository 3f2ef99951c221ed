// EXPECT: deadlock
// Two processes lock two files in opposite orders. flock then waits for ever, and fcntl says
// EDEADLK.
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

static int lock(const char *name) {
    int file = open(name, O_RDWR | O_CREAT, 0600);
#ifdef FIXED
    int result = fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    assert(result == 0 || errno == EDEADLK);
#else
    flock(file, LOCK_EX);
#endif
    return file;
}

int main(void) {
    pid_t child = fork();
    int first = lock(child ? "a" : "b"), second = lock(child ? "b" : "a");
    close(second);
    close(first);
    return child && waitpid(child, NULL, 0) != child;
}
