// The writer's two stores must not be parted. The tickets only add switches to the runs.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int tickets, low, high;

static void take_tickets(int count) {
    for (int i = 0; i < count; i++)
        tickets++;
}

static void *writer(void *unused) {
    take_tickets(60);
    low = 1;
    high = 1;
    return unused;
}

static void *reader(void *unused) {
    take_tickets(20);
    assert(!low || high);
    return unused;
}

int main(void) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, writer, NULL);
    pthread_create(&threads[1], NULL, reader, NULL);
    take_tickets(60);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}
