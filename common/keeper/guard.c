#include "common/keeper/guard.h"

#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/error.h"
#include "common/format/keeper_protocol.h"

enum {
    TRIAL_MS = 10000,   // Takes microseconds, and is only not to hang on a broken kernel.
    CALLS_AT_ONCE = 16, // More filters than a target and its helpers have.
};

static void hand_over_calls(unsigned flags, int socket) {
    int listener = file_calls_filter(flags);
    struct keeper_message message = {
        .value = errno, .descriptor_count = listener >= 0, .descriptors = {listener}};
    if (!keeper_send(socket, &message) || listener < 0)
        _exit(EXIT_TROUBLE);
    close(listener);
}

// Returns 0 or an errno value.
static int take_over_calls(const struct guard *guard, int socket) {
    struct keeper_message message;
    if (!keeper_receive(socket, &message))
        return EPERM; // A container's own filter may kill for the attempt.
    if (message.descriptor_count == 0)
        return message.value;
    struct epoll_event event = {.events = EPOLLIN, .data.fd = message.descriptors[0]};
    return epoll_ctl(guard->calls, EPOLL_CTL_ADD, event.data.fd, &event) == 0 ? 0 : errno;
}

pid_t guard_fork(const struct guard *guard) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t pid = fork();
    int cause = pid < 0 ? errno : 0;
    if (pid == 0)
        hand_over_calls(guard->flags, ends[1]);
    close(ends[1]);
    if (pid > 0 && (cause = take_over_calls(guard, ends[0])) != 0) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    close(ends[0]);
    errno = cause;
    return cause == 0 ? pid : -1;
}

static void answer(const struct guard *guard, int listener) {
    struct seccomp_notif stopped = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &stopped) != 0)
        return;
    struct file_call call;
    int unread = file_call_read(&stopped, &call) ? 0 : errno;
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &stopped.id) != 0)
        return; // The caller was killed.
    int cause = guard->judge(guard->context, (pid_t)stopped.pid, &call, unread);
    struct seccomp_notif_resp reply = {.id = stopped.id,
                                       .error = -cause,
                                       .flags =
                                           cause ? 0U : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

// Returns whether the last process under some filter has gone.
static bool serve(const struct guard *guard, int timeout_ms) {
    struct epoll_event events[CALLS_AT_ONCE];
    int count = epoll_wait(guard->calls, events, CALLS_AT_ONCE, timeout_ms);
    bool has_ended = false;
    for (int i = 0; i < count; i++) {
        if (events[i].events & EPOLLIN) {
            answer(guard, events[i].data.fd);
        } else if (events[i].events & EPOLLHUP) {
            epoll_ctl(guard->calls, EPOLL_CTL_DEL, events[i].data.fd, NULL);
            close(events[i].data.fd);
            has_ended = true;
        }
    }
    return has_ended;
}

void guard_serve(const struct guard *guard) { serve(guard, 0); }

static int judge_trial(void *outcome, pid_t thread, const struct file_call *call, int unread) {
    (void)thread, (void)call;
    return *(int *)outcome = unread;
}

bool guard_open(struct guard *guard, GError **error) {
    int unread = ETIMEDOUT;
    guard->calls = epoll_create1(EPOLL_CLOEXEC);
    struct guard trial = {guard->flags, guard->calls, judge_trial, &unread};
    pid_t pid = guard->calls < 0 ? -1 : guard_fork(&trial);
    if (pid < 0)
        return error_set(error, "this system refuses a seccomp listener (%s)", g_strerror(errno));
    if (pid == 0)
        _exit(unlink("") == 0);
    serve(&trial, TRIAL_MS);
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    if (unread != 0)
        return error_set(error, "this system lets no process read its child's memory (%s)",
                         g_strerror(unread));
    // Telling of a filter's end came last of what the guard needs.
    return serve(&trial, TRIAL_MS) || error_set(error, "this kernel is older than Linux 5.8");
}
