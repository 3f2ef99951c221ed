// The runtime interposes most of libc, and may run before libc's own constructor, so this file
// makes its own system calls.
#include "runtime/entry/fork_server.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/format/socket_message.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/base/text.h"

// libc's fork, by a name that neither the runtime nor a sanitizer interposes.
extern pid_t libc_fork(void) __asm__("__fork");
// Where the kernel put argc, with argv and the environment after it.
extern long *initial_stack __asm__("__libc_stack_end");

static const char *find_variable(const char *name) {
    char **entry = environ ? environ : (char **)(initial_stack + 1 + initial_stack[0] + 1);
    for (; *entry; entry++) {
        size_t length = 0;
        while (name[length] && name[length] == (*entry)[length])
            length++;
        if (!name[length] && (*entry)[length] == '=')
            return *entry + length + 1;
    }
    return NULL;
}

static struct channel *map_channel(const char *path) {
    long file = RAW_SYSCALL(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    long address = -1;
    if (RAW_SYSCALL(SYS_lseek, file, 0, SEEK_END) == (long)sizeof(struct channel))
        address = RAW_SYSCALL(SYS_mmap, 0, sizeof(struct channel), PROT_READ | PROT_WRITE,
                              MAP_SHARED, file);
    RAW_SYSCALL(SYS_close, file);
    if (address < 0)
        return NULL;
    struct channel *channel = (struct channel *)address;
    if (channel->magic == CHANNEL_MAGIC)
        return channel;
    RAW_SYSCALL(SYS_munmap, address, sizeof *channel);
    return NULL;
}

static _Noreturn void leave(void) {
    for (;;)
        RAW_SYSCALL(SYS_exit_group, 0);
}

static int server_socket = FORK_SOCKET_FD;
static pid_t first_server;

pid_t fork_server_first_id(void) { return first_server; }

static void tell(const struct fork_message *message) {
    if (RAW_SYSCALL(SYS_write, server_socket, message, sizeof *message) != sizeof *message)
        leave();
}

static void abandon(struct fork_message *message, const char *cause) {
    struct text text = text_in(message->cause, sizeof message->cause);
    text_add(&text, cause);
    message->event = FORK_ABANDONED;
}

void fork_server_decline(const char *cause) {
    struct fork_message message = {0};
    abandon(&message, cause);
    tell(&message);
    leave();
}

static uint64_t nanoseconds(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

// Reaps one process of the run, and adds what it used to `message`.
static long reap(int options, int *status, struct fork_message *message) {
    struct rusage usage = {0};
    long pid = RAW_SYSCALL(SYS_wait4, -1, status, options | __WALL, &usage);
    if (pid > 0) {
        uint64_t peak = (uint64_t)usage.ru_maxrss * 1024;
        message->cpu_ns += nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
        if (peak > message->peak_memory_bytes)
            message->peak_memory_bytes = peak;
    }
    return pid;
}

// A warm server's process id is the one that the program's set-up saw as its own.
static bool has_been_signalled(void) {
    uint64_t pending = 0;
    RAW_SYSCALL(SYS_rt_sigpending, &pending, sizeof pending);
    return pending & ~(1ULL << (SIGCHLD - 1));
}

// The server is a subreaper, so it has no child left exactly when all of the run has ended.
static void report_run(pid_t first, bool is_warm) {
    struct fork_message message = {.event = FORK_ENDED};
    long pid;
    while ((pid = reap(0, &message.status, &message)) != first)
        if (pid == -ECHILD)
            leave();
    while ((pid = reap(WNOHANG, NULL, &message)) > 0)
        ;
    message.others_live = pid == 0;
    if (is_warm && has_been_signalled())
        abandon(&message, "a signal to the process id that its set-up saw");
    tell(&message);
    if (!message.others_live)
        return;

    while (reap(0, NULL, &message) != -ECHILD)
        ;
    message.event = FORK_ALL_ENDED;
    message.others_live = false;
    tell(&message);
}

// Sets `*socket` if one came with the request.
static enum fork_request await_request(int *socket) {
    char request = 0;
    struct iovec part = {&request, sizeof request};
    struct socket_message message;
    if (RAW_SYSCALL(SYS_recvmsg, server_socket, socket_message_init(&message, &part, 1, 1)) !=
        sizeof request)
        leave();
    socket_message_detach(&message, socket);
    return (enum fork_request)request;
}

// Returns true in the new server. It is orphaned, so that it does not count as part of a run.
static bool spawn_server(pid_t (*make_child)(void), int socket) {
    RAW_SYSCALL(SYS_prctl, PR_SET_CHILD_SUBREAPER, 0);
    pid_t middle = make_child();
    if (middle != 0) {
        RAW_SYSCALL(SYS_close, socket);
        if (middle > 0)
            RAW_SYSCALL(SYS_wait4, middle, NULL, __WALL);
        RAW_SYSCALL(SYS_prctl, PR_SET_CHILD_SUBREAPER, 1);
        return false;
    }
    middle = (pid_t)RAW_SYSCALL(SYS_getpid);
    if (make_child() != 0)
        leave();
    while (RAW_SYSCALL(SYS_getppid) == middle)
        RAW_SYSCALL(SYS_sched_yield);
    RAW_SYSCALL(SYS_dup3, socket, server_socket, O_CLOEXEC);
    RAW_SYSCALL(SYS_close, socket);
    tell(&(struct fork_message){.event = FORK_BORN, .status = (int32_t)RAW_SYSCALL(SYS_getpid)});
    return true;
}

// Returns true in the run's first process.
static bool spawn_run(pid_t (*make_child)(void), bool is_warm) {
    pid_t child = make_child();
    if (child > 0)
        report_run(child, is_warm);
    else if (child < 0)
        tell(&(struct fork_message){.event = FORK_FAILED, .status = errno});
    return child == 0;
}

static enum fork_request serve(pid_t (*make_child)(void), bool is_warm) {
    // A run may signal its whole process group, and the server is in it.
    uint64_t all_signals = UINT64_MAX, program_mask;
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &all_signals, &program_mask, sizeof program_mask);
    RAW_SYSCALL(SYS_prctl, PR_SET_CHILD_SUBREAPER, 1);
    tell(&(struct fork_message){.event = FORK_READY});

    enum fork_request request = FORK_RUN;
    for (bool is_child = false; !is_child;) {
        int socket = -1;
        request = await_request(&socket);
        is_child =
            request == FORK_RUN ? spawn_run(make_child, is_warm) : spawn_server(make_child, socket);
    }
    RAW_SYSCALL(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (request == FORK_RUN)
        RAW_SYSCALL(SYS_close, server_socket);
    for (int descriptor = FORK_CHANNEL_FD; !is_warm && descriptor <= FORK_RUNTIME_FD; descriptor++)
        RAW_SYSCALL(SYS_close, descriptor);
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &program_mask, NULL, sizeof program_mask);
    return request;
}

int fork_server_make_way(void) {
    enum { LAST_USUAL_DESCRIPTOR = 1023 }; // Nearly every system allows a process 1,024.
    long moved = server_socket == FORK_SOCKET_FD
                     ? RAW_SYSCALL(SYS_fcntl, server_socket, F_DUPFD_CLOEXEC, LAST_USUAL_DESCRIPTOR)
                     : -1;
    if (moved >= 0) {
        RAW_SYSCALL(SYS_close, server_socket);
        server_socket = (int)moved;
    }
    return server_socket;
}

enum fork_request fork_server_serve_warm(pid_t (*make_child)(void)) {
    RAW_SYSCALL(SYS_setpgid, 0, 0); // As the first server leads its runs' group.
    return serve(make_child, true);
}

static bool is_same_file(const char *one, const char *other) {
    struct stat first = {0}, second = {0};
    return RAW_SYSCALL(SYS_newfstatat, AT_FDCWD, one, &first) == 0 &&
           RAW_SYSCALL(SYS_newfstatat, AT_FDCWD, other, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// A debugger starts the program itself, perhaps several times, and each start is a new run.
static void begin_debugged_run(struct channel *channel) {
    const char *program = find_variable(FORK_DEBUGGED_VARIABLE);
    if (!program || !is_same_file(program, (const char *)getauxval(AT_EXECFN)) ||
        RAW_SYSCALL(SYS_lseek, FORK_INPUT_FD, 0, SEEK_SET) != 0)
        return;
    RAW_SYSCALL(SYS_dup3, FORK_INPUT_FD, STDIN_FILENO);
    for (int descriptor = FORK_CHANNEL_FD; descriptor <= FORK_INPUT_FD; descriptor++)
        RAW_SYSCALL(SYS_close, descriptor);
    channel->state = (struct channel_state){.roster.server = (int32_t)RAW_SYSCALL(SYS_getppid)};
}

struct channel *fork_server_attach(enum fork_request *purpose) {
    *purpose = FORK_RUN;
    const char *path = find_variable(CHANNEL_VARIABLE);
    if (!path)
        return NULL;
    struct channel *channel = map_channel(path);
    if (RAW_SYSCALL(SYS_fcntl, FORK_SOCKET_FD, F_GETOWN) == RAW_SYSCALL(SYS_getpid)) {
        if (!channel) {
            tell(&(struct fork_message){.event = FORK_MISMATCH});
            leave();
        }
        first_server = (pid_t)RAW_SYSCALL(SYS_getpid);
        *purpose = serve(libc_fork, false);
        if (*purpose == FORK_RUN)
            channel->state.roster.server = first_server;
    } else if (channel) {
        begin_debugged_run(channel);
    }
    return channel;
}
