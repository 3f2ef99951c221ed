// What afl-fuzz takes for its target. It hands the fork-server pipes and the shared segments to the
// worker, which answers in its place, and then idles so that afl-fuzz has a process to kill.
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "fuzzer/afl/protocol.h"

static int32_t segment_id(const char *variable) {
    const char *text = getenv(variable);
    return text ? (int32_t)strtol(text, NULL, 10) : -1;
}

static bool hand_over(void) {
    struct afl_attachment attachment = {getpid(), segment_id("__AFL_SHM_ID"),
                                        segment_id("__AFL_SHM_FUZZ_ID")};
    struct afl_header header = {.type = REQUEST_ATTACH, .size = sizeof attachment};
    struct iovec parts[] = {{&header, sizeof header}, {&attachment, sizeof attachment}};
    const int pipes[] = {AFL_CONTROL_FD, AFL_STATUS_FD};
    return socket_send(AFL_SOCKET_FD, parts, 2, pipes, 2);
}

int main(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!hand_over()) {
        fputs("this is a part of conzz-fuzz, which starts it through afl-fuzz\n", stderr);
        return EXIT_FAILURE;
    }
    close(AFL_CONTROL_FD);
    close(AFL_STATUS_FD);
    poll(&(struct pollfd){.fd = AFL_SOCKET_FD}, 1, -1); // Until the worker hangs up.
    return EXIT_SUCCESS;
}
