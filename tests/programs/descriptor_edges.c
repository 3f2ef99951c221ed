// The rarer calls on descriptors, in a build that uses libc's fortified variants.
// EXPECT: clean
// NEEDS: libc
// FLAGS: -O2 -D_FORTIFY_SOURCE=2 -Wno-unused-result
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

static volatile size_t two = 2; // Unknown to the compiler, which must then check at run time.
static volatile sig_atomic_t handled;
static int first[2], second[2];
static pthread_t main_thread;

static void note(int signal) { handled = signal; }

static void *interrupt(void *unused) { return pthread_kill(main_thread, SIGUSR1) ? NULL : unused; }

static void *write_and_close(void *unused) {
    int copy = fcntl(first[1], F_DUPFD, 100);
    assert(close(first[1]) == 0 && write(copy, "ab", 2) == 2 && close(copy) == 0);
    return unused;
}

static void *send_datagrams(void *unused) {
    assert(send(first[1], "", 0, 0) == 0 && send(first[1], "abc", 3, 0) == 3);
    return unused;
}

static pthread_t start(void *(*routine)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, routine, NULL);
    return thread;
}

static void test_masked_wait(void) {
    sigset_t set, open;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, &open);
    signal(SIGUSR1, note);
    pthread_t thread = start(interrupt);
    struct pollfd idle[2] = {{.fd = second[0], .events = POLLIN}, {.fd = -1}};
    assert(ppoll(idle, two, NULL, &open) == -1 && errno == EINTR && handled == SIGUSR1);
    pthread_sigmask(SIG_BLOCK, NULL, &set);
    assert(sigismember(&set, SIGUSR1));
    pthread_join(thread, NULL);
}

static void test_splice(void) {
    char bytes[4];
    assert(pipe(first) == 0);
    pthread_t thread = start(write_and_close);
    assert(splice(first[0], NULL, second[1], NULL, 8, 0) == 2 && read(second[0], bytes, two) == 2);
    fd_set reads;
    FD_ZERO(&reads);
    FD_SET(first[0], &reads);
    FD_SET(second[0], &reads);
    assert(select(FD_SETSIZE, &reads, NULL, NULL, NULL) == 1 && FD_ISSET(first[0], &reads));
    assert(read(first[0], bytes, two) == 0 && close(first[0]) == 0);
    assert(select(FD_SETSIZE, &reads, NULL, NULL, NULL) == -1 && errno == EBADF);
    assert(read(first[0], bytes, two) == -1 && errno == EBADF);
    assert(recv(second[0], bytes, two, 0) == -1 && errno == ENOTSOCK);
    pthread_join(thread, NULL);
}

static void test_datagrams(void) {
    char bytes[4];
    assert(socketpair(AF_UNIX, SOCK_DGRAM, 0, first) == 0);
    pthread_t thread = start(send_datagrams);
    assert(recv(first[0], bytes, two, MSG_WAITALL) == 0);
    assert(recv(first[0], bytes, two, MSG_PEEK | MSG_TRUNC) == 3);
    assert(recv(first[0], bytes, two, 0) == 2 && bytes[1] == 'b');
    pthread_join(thread, NULL);
}

int main(void) {
    main_thread = pthread_self();
    assert(pipe(second) == 0);
    test_masked_wait();
    test_splice();
    test_datagrams();
}
