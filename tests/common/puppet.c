// A target that performs each action named in its arguments, in order.
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/format/channel.h"
#include "common/format/rng.h"
#include "common/format/trace.h"

static struct channel *channel;

static void record(enum trace_type type, const void *body, size_t size, const char *text) {
    size_t total = (sizeof(struct trace_header) + size + strlen(text) + 8) & ~(size_t)7;
    uint8_t *at = channel->trace + atomic_fetch_add(&channel->state.trace_used, total);
    struct trace_header header = {type, (uint32_t)total};
    memcpy(mempcpy(at + sizeof header, body, size), text, strlen(text) + 1);
    memcpy(at, &header, sizeof header);
}

static void hang(void) {
    for (;;)
        pause();
}

static void report(void) {
    char path[4096] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        abort();
    uint64_t key = (uint64_t)getpid() << 8;
    record(TRACE_PROCESS, &(struct trace_process){.key = key}, sizeof(struct trace_process), path);
    for (uint64_t i = 0; i < 2; i++)
        record(TRACE_THREAD, &(struct trace_thread){.key = key + i + 1, .parent = key + i},
               sizeof(struct trace_thread), "");
    struct trace_end end = {.steps = channel->plan.seed, .decisions_used = channel->decision_count};
    record(TRACE_END, &end, sizeof end, "");
    channel->coverage[channel->plan.seed % BITMAP_SIZE / 64] ^= 1ULL << channel->plan.seed % 64;
}

static void stop_at_bug(void) {
    record(TRACE_BUG, &(struct trace_bug){.kind = BUG_DEADLOCK}, sizeof(struct trace_bug), "");
    record(TRACE_END, &(struct trace_end){0}, sizeof(struct trace_end), "");
    channel->state.stopped = true;
    _exit(1);
}

static void refuse(void) {
    record(TRACE_REFUSAL, "", 0, "too many threads");
    channel->state.stopped = true;
    _exit(1);
}

// Only for odd seeds, so that a test can see the next run work.
static void scribble(void) {
    struct rng rng = {channel->plan.seed};
    if (rng.state % 2 == 0)
        return;
    for (size_t i = 0; i < sizeof *channel / sizeof(uint64_t); i++)
        ((uint64_t *)channel)[i] = rng_next(&rng);
    _exit(0);
}

static void flood(void) {
    static char block[1 << 16];
    while (write(STDOUT_FILENO, block, sizeof block) > 0)
        ;
}

static void hog(void) {
    static char *volatile block;
    size_t size = 400 << 20;
    block = malloc(size);
    memset(block, 1, size);
    hang();
}

// A fork bomb that stops by itself at 64 processes.
static void multiply(void) {
    for (int i = 0; i < 6; i++)
        if (fork() < 0)
            break;
    printf("%d\n", getpid());
    hang();
}

// Leaves a process behind in a session of its own, and prints its id.
static void daemonise(void) {
    int ready[2];
    if (pipe(ready) != 0)
        abort();
    if (fork() == 0) {
        setsid();
        if (fork() != 0)
            _exit(0);
        signal(SIGTERM, SIG_IGN);
        printf("%d\n", getpid());
        close(ready[1]);
        hang();
    }
    close(ready[1]);
    if (read(ready[0], &(char){0}, 1) != 0)
        abort();
}

static void go_to_background(void) {
    if (fork() != 0)
        _exit(0);
    setsid();
}

static void show_addresses(void) {
    static void *block;
    block = malloc(1);
    printf("%p %p %p\n", __builtin_frame_address(0), block, (void *)&channel);
}

static void show_descriptors(void) {
    for (int descriptor = 0; descriptor < 256; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("%d ", descriptor);
}

static const struct sockaddr_un address = {AF_UNIX, "socket"};

static void serve(void) {
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) || listen(listener, 1))
        exit(9);
    channel->state.listening = true;
    syscall(SYS_futex, &channel->state.listening, FUTEX_WAKE, 1);
    if (write(accept(listener, NULL, NULL), "hello", 5) != 5)
        abort();
}

static void visit(void) {
    char greeting[8] = "";
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    if (!getenv(CLIENT_VARIABLE) ||
        connect(server, (const struct sockaddr *)&address, sizeof address) != 0 ||
        read(server, greeting, 5) != 5)
        exit(8);
    puts(greeting);
}

static void say_goodbye(int signal) {
    (void)signal;
    _exit(channel->state.client_done && write(STDOUT_FILENO, "bye\n", 4) == 4 ? 5 : 6);
}

static void handle_term(void) { signal(SIGTERM, say_goodbye); }
static void ignore_term(void) { signal(SIGTERM, SIG_IGN); }
static void show_parent(void) { printf("%d\n", getppid()); }
static void kill_parent(void) { kill(getppid(), SIGKILL); }
static void freeze_parent(void) { kill(getppid(), SIGSTOP); }
static void signal_group(void) { kill(0, SIGTERM); }
static void claim_stop(void) { channel->state.stopped = true; }

static const struct action {
    const char *name;
    void (*perform)(void);
} actions[] = {
    {"report", report},
    {"bug", stop_at_bug},
    {"refuse", refuse},
    {"abort", abort},
    {"hang", hang},
    {"scribble", scribble},
    {"claim-stop", claim_stop},
    {"flood", flood},
    {"hog", hog},
    {"multiply", multiply},
    {"daemonise", daemonise},
    {"background", go_to_background},
    {"addresses", show_addresses},
    {"descriptors", show_descriptors},
    {"serve", serve},
    {"visit", visit},
    {"handle-term", handle_term},
    {"ignore-term", ignore_term},
    {"parent", show_parent},
    {"kill-parent", kill_parent},
    {"freeze-parent", freeze_parent},
    {"signal-group", signal_group},
};

int main(int argc, char **argv) {
    struct channel **attached = dlsym(RTLD_DEFAULT, "bare_runtime_channel");
    channel = attached ? *attached : NULL;
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int word = 1; word < argc; word++)
        for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
            if (strcmp(argv[word], actions[i].name) == 0)
                actions[i].perform();
    return 0;
}
