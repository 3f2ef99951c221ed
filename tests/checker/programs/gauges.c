// A monitor samples 32 gauges with no lock, while a long job sets each of them once.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { GAUGES = 32, CHORES = 2000 };

volatile int gauges[GAUGES];
static atomic_int chores_done;

static void *monitor(void *unused) {
    do {
        for (int i = 0; i < GAUGES; i++)
            (void)gauges[i];
        usleep(100000);
    } while (chores_done < CHORES);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, monitor, NULL);
    usleep(150000);
    gauges[0] = 1;
    gauges[1] = 1;
    gauges[2] = 1;
    gauges[3] = 1;
    gauges[4] = 1;
    gauges[5] = 1;
    gauges[6] = 1;
    gauges[7] = 1;
    gauges[8] = 1;
    gauges[9] = 1;
    gauges[10] = 1;
    gauges[11] = 1;
    gauges[12] = 1;
    gauges[13] = 1;
    gauges[14] = 1;
    gauges[15] = 1;
    gauges[16] = 1;
    gauges[17] = 1;
    gauges[18] = 1;
    gauges[19] = 1;
    gauges[20] = 1;
    gauges[21] = 1;
    gauges[22] = 1;
    gauges[23] = 1;
    gauges[24] = 1;
    gauges[25] = 1;
    gauges[26] = 1;
    gauges[27] = 1;
    gauges[28] = 1;
    gauges[29] = 1;
    gauges[30] = 1;
    gauges[31] = 1;
    for (int i = 0; i < CHORES; i++)
        chores_done++;
    return pthread_join(thread, NULL);
}
