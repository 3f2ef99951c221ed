// Two workers wait for main's word, and then each takes four tickets. Prints who took each.
// Main has a key point of its own before it makes the second worker, and one before its word.
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>

static sem_t word;
static atomic_int tickets, chores;
static char order[9];

static void *work(void *letter) {
    sem_wait(&word);
    for (int i = 0; i < 4; i++)
        order[tickets++] = *(char *)letter;
    return NULL;
}

int main(int argc, __attribute__((unused)) char **argv) {
    pthread_t threads[2];
    sem_init(&word, 0, argc > 1 ? 2 : 0); // With an argument, they need not wait.
    pthread_create(&threads[0], NULL, work, "A");
    chores++;
    pthread_create(&threads[1], NULL, work, "B");
    chores++;
    sem_post(&word);
    sem_post(&word);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    fputs(order, stdout);
    return 0;
}
