// A server on a Unix socket, with a thread for each client and a count that has no lock.
// With "client" before the socket's name, it is the client, and makes two calls at once.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int served;

static void *serve(void *argument) {
    int peer = (int)(intptr_t)argument;
    served++; // RACE
    if (write(peer, "k", 1) == 1)
        close(peer);
    return NULL;
}

static int call_twice(const struct sockaddr_un *address) {
    int peers[2];
    char reply;
    for (int i = 0; i < 2; i++) {
        peers[i] = socket(AF_UNIX, SOCK_STREAM, 0);
        if (connect(peers[i], (const struct sockaddr *)address, sizeof *address) != 0)
            return 1;
    }
    return read(peers[0], &reply, 1) != 1 || read(peers[1], &reply, 1) != 1;
}

int main(int argc, char **argv) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", argv[argc - 1]);
    if (argc > 2)
        return call_twice(&address);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 8))
        return 1;
    for (int peer; (peer = accept(listener, NULL, NULL)) >= 0;) {
        pthread_t thread;
        pthread_create(&thread, NULL, serve, (void *)(intptr_t)peer);
        pthread_detach(thread);
    }
    return 0;
}
