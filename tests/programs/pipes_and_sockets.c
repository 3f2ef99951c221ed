// Blocking transfers are whole and order memory, on every kind of channel and through stdio.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SIZE = 300000 };

static char sent[SIZE], received[SIZE];
static int ends[2], note;
static struct sockaddr_in address = {.sin_family = AF_INET};

static void *write_all(void *unused) {
    note = 1;
    struct iovec parts[] = {{sent, 10}, {sent, 0}, {sent + 10, SIZE - 10}};
    assert(writev(ends[1], parts, 3) == SIZE && close(ends[1]) == 0);
    return unused;
}

static void *send_from_file(void *unused) {
    int file = memfd_create("sent", 0);
    note = 1;
    assert(write(file, sent, SIZE) == SIZE);
    assert(sendfile(ends[1], file, &(off_t){0}, SIZE) == SIZE && close(ends[1]) == 0);
    return unused;
}

static void *connect_and_write(void *unused) {
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    assert(connect(ends[1], (struct sockaddr *)&address, sizeof address) == 0);
    return write_all(unused);
}

static void *print_lines(void *unused) {
    FILE *stream = fdopen(ends[1], "w");
    fprintf(stream, "first\n");
    fflush(stream);
    fputs("second\n", stream);
    assert(fclose(stream) == 0);
    return unused;
}

static void *count_up(void *unused) {
    note = 1;
    assert(eventfd_write(ends[0], 5) == 0);
    return unused;
}

static pthread_t start(void *(*routine)(void *)) {
    pthread_t thread;
    note = 0;
    pthread_create(&thread, NULL, routine, NULL);
    return thread;
}

static void finish(pthread_t writer, int fd) {
    assert(note == 1 && memcmp(sent, received, SIZE) == 0 && read(fd, received, 1) == 0);
    pthread_join(writer, NULL);
    memset(received, 0, SIZE);
    close(fd);
}

static void test_pipe(void) {
    assert(pipe(ends) == 0);
    pthread_t writer = start(write_all);
    for (long done = 0, got = 0; done < SIZE; done += got)
        assert((got = read(ends[0], received + done, SIZE - done)) > 0);
    finish(writer, ends[0]);
}

static void test_socket_pair(void) {
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    assert(recv(ends[0], received, 1, MSG_DONTWAIT) == -1 && errno == EAGAIN);
    pthread_t writer = start(send_from_file);
    assert(recv(ends[0], received, SIZE, MSG_WAITALL) == SIZE);
    finish(writer, ends[0]);
}

static void test_tcp(void) {
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    assert(listen(listener, 1) == 0);
    pthread_t writer = start(connect_and_write);
    int fd = accept(listener, NULL, NULL);
    assert(recv(fd, received, SIZE, MSG_WAITALL) == SIZE);
    finish(writer, fd);
}

static void test_streams(void) {
    char line[16];
    assert(pipe(ends) == 0);
    FILE *stream = fdopen(ends[0], "r");
    pthread_t writer = start(print_lines);
    assert(fgets(line, sizeof line, stream) && strcmp(line, "first\n") == 0);
    assert(fgets(line, sizeof line, stream) && strcmp(line, "second\n") == 0);
    assert(!fgets(line, sizeof line, stream) && feof(stream) && fclose(stream) == 0);
    pthread_join(writer, NULL);
}

static void test_readiness(void) {
    eventfd_t count = 0;
    int set = epoll_create1(0);
    ends[0] = eventfd(0, EFD_NONBLOCK);
    assert(eventfd_read(ends[0], &count) == -1 && errno == EAGAIN);
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.u32 = 9};
    assert(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event) == 0);
    pthread_t writer = start(count_up);
    assert(epoll_wait(set, &event, 1, -1) == 1 && event.data.u32 == 9 && note == 1);
    assert(epoll_wait(set, &event, 1, 0) == 0);
    struct pollfd watched[] = {{.fd = -1}, {.fd = ends[0], .events = POLLIN}};
    assert(poll(watched, 2, -1) == 1 && watched[1].revents == POLLIN);
    assert(eventfd_read(ends[0], &count) == 0 && count == 5);
    pthread_join(writer, NULL);
}

int main(void) {
    for (int i = 0; i < SIZE; i += 1000)
        sent[i] = (char)(i / 1000);
    test_pipe();
    test_socket_pair();
    test_tcp();
    test_streams();
    test_readiness();
}
