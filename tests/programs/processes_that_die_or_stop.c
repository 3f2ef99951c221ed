// Children are killed, stopped, detached and blocked out of sight. None may hang the run.
// EXPECT: clean
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int status_of(pid_t child, int options) {
    int status = 0;
    assert(waitpid(child, &status, options) == child);
    return status;
}

static void kill_a_lock_holder(void) {
    pthread_mutex_t *lock =
        mmap(NULL, sizeof *lock, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t sort;
    pthread_mutexattr_init(&sort);
    pthread_mutexattr_setpshared(&sort, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&sort, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(lock, &sort);
    int ends[2];
    assert(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        pthread_mutex_lock(lock);
        (void)!write(ends[1], "", 1);
        for (;;)
            sleep(3600);
    }
    assert(read(ends[0], &(char){0}, 1) == 1);
    kill(child, SIGKILL);
    assert(pthread_mutex_lock(lock) == EOWNERDEAD);
    assert(WTERMSIG(status_of(child, 0)) == SIGKILL);
}

static void stop_and_continue(int stops_itself) {
    int ends[2];
    assert(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        if (stops_itself)
            raise(SIGSTOP);
        _exit(read(ends[0], &(char){0}, 1) == 1 ? 7 : 1);
    }
    if (!stops_itself)
        kill(child, SIGSTOP);
    assert(WIFSTOPPED(status_of(child, WUNTRACED)));
    kill(child, SIGCONT);
    (void)!write(ends[1], "", 1);
    assert(WEXITSTATUS(status_of(child, 0)) == 7);
}

static void block_out_of_sight(void) {
    int ends[2];
    assert(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        char byte;
        long result = SYS_read;
        __asm__ volatile("syscall"
                         : "+a"(result)
                         : "D"(ends[0]), "S"(&byte), "d"(1)
                         : "rcx", "r11", "memory");
        _exit(result != 1);
    }
    usleep(1000);
    (void)!write(ends[1], "", 1);
    assert(status_of(child, 0) == 0);
}

// An hour passes for both, and costs no real time.
static void sleep_in_another_session(void) {
    time_t before = time(NULL);
    pid_t child = fork();
    if (child == 0) {
        setsid();
        execl("/no/such/program", "none", NULL);
        _exit(sleep(3600) != 0);
    }
    assert(status_of(child, 0) == 0 && time(NULL) - before >= 3600);
}

static void die_of_an_alarm(void) {
    pid_t child = fork();
    if (child == 0) {
        alarm(600);
        pause();
    }
    assert(WTERMSIG(status_of(child, 0)) == SIGALRM);
}

int main(void) {
    kill_a_lock_holder();
    stop_and_continue(0);
    stop_and_continue(1);
    block_out_of_sight();
    sleep_in_another_session();
    die_of_an_alarm();
}
