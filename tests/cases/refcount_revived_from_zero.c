// EXPECT: use-after-free | double-free
// NEEDS: core
// ABOUT: Every access is locked, but a lookup can take a reference between the count reaching zero
// and the entry being unlinked and freed.
#include <pthread.h>
#include <stdlib.h>

struct font {
    int refs, height;
};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct font *registered;
int line_height;

static struct font *font_find(void) {
    pthread_mutex_lock(&lock);
    struct font *f = registered;
#ifdef FIXED
    if (f && f->refs == 0)
        f = NULL;
#endif
    if (f)
        f->refs++;
    pthread_mutex_unlock(&lock);
    return f;
}

static void font_destroy(struct font *f) {
    pthread_mutex_lock(&lock);
    registered = NULL;
    free(f);
    pthread_mutex_unlock(&lock);
}

static void font_release(struct font *f) {
    pthread_mutex_lock(&lock);
    int last = --f->refs == 0;
    pthread_mutex_unlock(&lock);
    if (last)
        font_destroy(f);
}

static void *close_window(void *arg) {
    font_release(arg);
    return NULL;
}

static void *layout(void *arg) {
    struct font *f = font_find();
    if (!f)
        return arg;
    pthread_mutex_lock(&lock);
    line_height = f->height;
    pthread_mutex_unlock(&lock);
    font_release(f);
    return arg;
}

int main(void) {
    struct font *f = malloc(sizeof *f);
    if (!f)
        return 0;
    *f = (struct font){.refs = 1, .height = 14};
    registered = f;
    pthread_t a, b;
    pthread_create(&a, NULL, layout, NULL);
    pthread_create(&b, NULL, close_window, f);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    return 0;
}
