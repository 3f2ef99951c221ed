// Children that are forked, spawned and executed are awaited, while another thread runs.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int count;

static void take(void) { pthread_mutex_lock(&lock); }
static void give(void) { pthread_mutex_unlock(&lock); }

static void *work(void *unused) {
    take();
    count++;
    give();
    return unused;
}

static void work_in_two_threads(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    work(NULL);
    pthread_join(thread, NULL);
}

static int status_of(pid_t child) {
    int status = 0;
    assert(waitpid(child, &status, 0) == child);
    return status;
}

static void test_fork(void) {
    sem_t *posted = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(posted, 1, 0);
    int ends[2];
    char byte = 0;
    assert(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        work(NULL);
        sem_wait(posted);
        assert(write(ends[1], "c", 1) == 1);
        sleep(1000);
        _exit(1);
    }
    sem_post(posted);
    assert(read(ends[0], &byte, 1) == 1 && byte == 'c' && waitpid(child, NULL, WNOHANG) == 0);
    kill(child, SIGTERM);
    assert(WTERMSIG(status_of(child)) == SIGTERM);

    // A death test: the crash is expected, and is no finding.
    if ((child = fork()) == 0)
        abort();
    assert(WTERMSIG(status_of(child)) == SIGABRT);
}

static void test_exec(const char *program) {
    pid_t child = vfork();
    if (child == 0) {
        execl(program, program, "child", (char *)NULL);
        _exit(1);
    }
    assert(WEXITSTATUS(status_of(child)) == 2);
    assert(WEXITSTATUS(system("exit 3")) == 3);
    char line[8];
    FILE *stream = popen("echo hi; exit 4", "r");
    assert(fgets(line, sizeof line, stream) && strcmp(line, "hi\n") == 0);
    assert(WEXITSTATUS(pclose(stream)) == 4 && wait(NULL) == -1 && errno == ECHILD);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        work_in_two_threads();
        return count;
    }
    pthread_t thread;
    pthread_atfork(take, give, give);
    pthread_create(&thread, NULL, work, NULL);
    test_fork();
    test_exec(argv[0]);
    return pthread_join(thread, NULL);
}
