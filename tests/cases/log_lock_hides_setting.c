// EXPECT: race
// NEEDS: core
// ABOUT: A setting is written before, and read after, an unrelated log lock, so the usual lock
// order hides the race.
#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
#ifdef FIXED
static pthread_mutex_t settings_lock = PTHREAD_MUTEX_INITIALIZER;
#define SETTINGS_LOCK() pthread_mutex_lock(&settings_lock)
#define SETTINGS_UNLOCK() pthread_mutex_unlock(&settings_lock)
#else
#define SETTINGS_LOCK() (void)0
#define SETTINGS_UNLOCK() (void)0
#endif
int log_lines, page_width = 80, used_width;

static void log_event(void) {
    pthread_mutex_lock(&log_lock);
    log_lines++;
    pthread_mutex_unlock(&log_lock);
}

static void *configure(void *arg) {
    SETTINGS_LOCK();
    page_width = 132; // RACE
    SETTINGS_UNLOCK();
    log_event();
    return arg;
}

static void *render(void *arg) {
    for (volatile int glyph = 0; glyph < 400000; glyph++) {
    } /* private work */
    log_event();
    SETTINGS_LOCK();
    used_width = page_width; // RACE
    SETTINGS_UNLOCK();
    return arg;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, NULL, configure, NULL);
    pthread_create(&b, NULL, render, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    return log_lines == 2 && (used_width == 80 || used_width == 132) ? 0 : 1;
}
