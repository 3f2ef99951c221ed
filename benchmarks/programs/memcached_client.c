// Four connections set, get, change and delete a few items of the memcached on port 11311.
#include <netinet/in.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { CONNECTIONS = 4, PORT = 11311 };

// Each request, and how its answer ends.
static const char *const talk[][2] = {
    {"set a 0 0 1\r\n1\r\n", "\r\n"}, {"get a b\r\n", "END\r\n"},  {"incr a 1\r\n", "\r\n"},
    {"add b 0 0 1\r\n2\r\n", "\r\n"}, {"touch b 100\r\n", "\r\n"}, {"stats items\r\n", "END\r\n"},
    {"delete a\r\n", "\r\n"},         {"stats\r\n", "END\r\n"}};

static int ask(int server, const char *request, const char *ending) {
    char answer[16384];
    size_t size = 0, last = strlen(ending);
    if (write(server, request, strlen(request)) < 0)
        return 0;
    while (size < last || memcmp(answer + size - last, ending, last) != 0) {
        ssize_t more = read(server, answer + size, sizeof answer - size);
        if (more <= 0)
            return 0;
        size += (size_t)more;
    }
    return 1;
}

// Returns NULL if all went well.
static void *converse(void *name) {
    struct sockaddr_in address = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}, {0}};
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(server, (struct sockaddr *)&address, sizeof address) != 0)
        return name;
    for (size_t i = 0; i < sizeof talk / sizeof *talk; i++)
        if (!ask(server, talk[i][0], talk[i][1]))
            return name;
    close(server);
    return NULL;
}

int main(void) {
    pthread_t threads[CONNECTIONS];
    int failures = 0;
    for (int i = 0; i < CONNECTIONS; i++)
        pthread_create(&threads[i], NULL, converse, &threads[i]);
    for (int i = 0; i < CONNECTIONS; i++) {
        void *failure = NULL;
        pthread_join(threads[i], &failure);
        failures += failure != NULL;
    }
    return failures;
}
