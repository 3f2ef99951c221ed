// Each thread in turn blocks in a system call that no interposer sees.
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static int question[2], answer[2];

static void transfer(long call, int descriptor) {
    char byte = 'x';
    __asm__ volatile("syscall"
                     : "+a"(call)
                     : "D"(descriptor), "S"(&byte), "d"(1)
                     : "rcx", "r11", "memory");
}

static void *reply(void *arg) {
    transfer(SYS_read, question[0]);
    transfer(SYS_write, answer[1]);
    return arg;
}

int main(void) {
    pthread_t thread;
    if (pipe(question) || pipe(answer) || pthread_create(&thread, NULL, reply, NULL))
        return 1;
    transfer(SYS_write, question[1]);
    transfer(SYS_read, answer[0]);
    return pthread_join(thread, NULL);
}
