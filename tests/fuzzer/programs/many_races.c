// Eight separate races. The first argument, if any, picks one of them.
#include <pthread.h>
#include <stdlib.h>

volatile int counters[8];
static int wanted = -1;

#define IS_ON(index) (wanted < 0 || wanted == (index))

static void *count(void *unused) {
    if (IS_ON(0))
        counters[0] = 1;
    if (IS_ON(1))
        counters[1] = 2;
    if (IS_ON(2))
        counters[2] = 3;
    if (IS_ON(3))
        counters[3] = 4;
    if (IS_ON(4))
        counters[4] = 5;
    if (IS_ON(5))
        counters[5] = 6;
    if (IS_ON(6))
        counters[6] = 7;
    if (IS_ON(7))
        counters[7] = 8;
    return unused;
}

int main(int argc, char **argv) {
    if (argc > 1)
        wanted = atoi(argv[1]);
    pthread_t one, other;
    pthread_create(&one, NULL, count, NULL);
    pthread_create(&other, NULL, count, NULL);
    pthread_join(one, NULL);
    return pthread_join(other, NULL);
}
