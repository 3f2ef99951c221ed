// A race that only an input with the right beginning reaches. The argument says how that is told.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static char input[64], key[] = "open sesame";
static int count;

static int is_let_in(const char *way) {
    uint64_t number;
    memcpy(&number, input + 3, sizeof number);
    if (strcmp(way, "number") == 0)
        return number == 0x1badb002deadbeef;
    if (strcmp(way, "switch") == 0)
        switch (__builtin_bswap32((uint32_t)number)) {
        case 0x49484452:
            return puts("header") < 0;
        case 0x504c5445:
            return puts("palette") >= 0;
        case 0x49444154:
            return putchar('d') < 0;
        default:
            return 0;
        }
    if (strcmp(way, "text") == 0)
        return strncmp(input, key, strlen(key)) == 0;
    size_t matched = 0;
    while (key[matched] && input[matched] == key[matched])
        matched++;
    return !key[matched];
}

static void *work(void *unused) {
    count++; // RACE
    return unused;
}

int main(int argc, char **argv) {
    fread(input, 1, sizeof input - 1, stdin);
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    if (is_let_in(argv[argc - 1]))
        count++; // RACE
    pthread_join(thread, NULL);
    return count == 0;
}
