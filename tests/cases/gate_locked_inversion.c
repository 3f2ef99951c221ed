// EXPECT: clean
// NEEDS: core
// ABOUT: Two folder locks are taken in both orders, but always under one outer rename lock, so the
// cycle can never close.
#include <assert.h>
#include <pthread.h>
#include <stddef.h>

struct folder {
    pthread_mutex_t lock;
    int files;
};
static pthread_mutex_t rename_gate = PTHREAD_MUTEX_INITIALIZER;
static struct folder inbox = {PTHREAD_MUTEX_INITIALIZER, 10};
static struct folder archive = {PTHREAD_MUTEX_INITIALIZER, 10};

static void move_file(struct folder *from, struct folder *to) {
    pthread_mutex_lock(&rename_gate);
    pthread_mutex_lock(&from->lock);
    pthread_mutex_lock(&to->lock);
    from->files--;
    to->files++;
    pthread_mutex_unlock(&rename_gate); /* both are held, so the gate may open early */
    pthread_mutex_unlock(&from->lock);
    pthread_mutex_unlock(&to->lock);
}

static void *file_away(void *arg) {
    for (int i = 0; i < 3; i++)
        move_file(&inbox, &archive);
    return arg;
}

static void *restore(void *arg) {
    for (int i = 0; i < 3; i++)
        move_file(&archive, &inbox);
    return arg;
}

static void create_file(struct folder *in) {
    pthread_mutex_lock(&in->lock);
    in->files++;
    pthread_mutex_unlock(&in->lock);
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, NULL, file_away, NULL);
    pthread_create(&b, NULL, restore, NULL);
    create_file(&inbox);
    create_file(&archive);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    assert(inbox.files == 11 && archive.files == 11);
    return 0;
}
