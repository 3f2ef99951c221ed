// Hours of sleeps, timers and clock watching pass at once, and each lasts as long as it should.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define TAKES(seconds, condition)                                                                  \
    do {                                                                                           \
        double start = now();                                                                      \
        assert(condition);                                                                         \
        double took = now() - start;                                                               \
        assert(took > (seconds)-0.5 && took < (seconds) + 0.5);                                    \
    } while (0)

static sem_t ticks;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void ignore(int signal) {}
static void tick(union sigval value) { sem_post(value.sival_ptr); }

static int watch_clock(int seconds) {
    for (double end = now() + seconds; now() < end;) {
    }
    return 1;
}

static void test_sleeps(void) {
    struct timeval wall;
    gettimeofday(&wall, NULL);
    TAKES(3600, sleep(3600) == 0);
    assert(time(NULL) - wall.tv_sec >= 3600);
    assert(nanosleep(&(struct timespec){0, -1}, NULL) == -1 && errno == EINVAL);
    struct timespec at = {(time_t)now() + 100, 0};
    assert(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &at, NULL) == 0 && now() >= at.tv_sec);
    TAKES(5, watch_clock(5));
}

static void test_timers(void) {
    signal(SIGALRM, ignore);
    assert(alarm(500) == 0 && alarm(100) == 500);
    struct timespec left;
    TAKES(100, nanosleep(&(struct timespec){1000, 0}, &left) == -1 && errno == EINTR);
    assert(left.tv_sec == 899 || left.tv_sec == 900);

    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = tick};
    event.sigev_value.sival_ptr = &ticks;
    struct itimerspec minutely = {{60, 0}, {60, 0}};
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    assert(timer_settime(timer, 0, &minutely, NULL) == 0);
    TAKES(120, sem_wait(&ticks) == 0 && sem_wait(&ticks) == 0);
    assert(timer_delete(timer) == 0);

    uint64_t expiries = 0;
    int fd = timerfd_create(CLOCK_MONOTONIC, 0);
    assert(timerfd_settime(fd, 0, &minutely, NULL) == 0);
    TAKES(60, read(fd, &expiries, sizeof expiries) == sizeof expiries && expiries == 1);
    sleep(200);
    assert(read(fd, &expiries, sizeof expiries) == sizeof expiries && expiries == 3);
    close(fd);
}

static void test_timeouts(void) {
    int ends[2], set = epoll_create1(0);
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    struct pollfd watched = {.fd = ends[0], .events = POLLIN};
    TAKES(30, poll(&watched, 1, 30000) == 0);
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event);
    TAKES(30, epoll_wait(set, &event, 1, 30000) == 0);
    struct timeval limit = {30, 0};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    TAKES(30, read(ends[0], &event, 1) == -1 && errno == EAGAIN);
    fd_set reads;
    FD_ZERO(&reads);
    FD_SET(ends[0], &reads);
    TAKES(30, select(ends[0] + 1, &reads, NULL, NULL, &limit) == 0);
    assert(!FD_ISSET(ends[0], &reads) && limit.tv_sec == 0);
}

static void *test(void *unused) {
    test_sleeps();
    test_timers();
    test_timeouts();
    return unused;
}

static void *idle(void *unused) {
    sleep(1);
    return unused;
}

int main(void) {
    pthread_t other;
    sem_init(&ticks, 0, 0);
    pthread_create(&other, NULL, idle, NULL);
    test(NULL);
    return pthread_join(other, NULL);
}
