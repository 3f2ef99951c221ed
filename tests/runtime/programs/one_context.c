// `tally` is called from four places, and races only from `finish_rotation` while `audit` has just
// begun. Both threads pass thousands of other scheduling points, so chance will not line them up.
#include <pthread.h>
#include <stdatomic.h>
#define NOINLINE __attribute__((noinline))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int is_auditing;
static atomic_long noise;
long total, audited;

NOINLINE static void tally(long *counter) {
    ++*counter; // RACE
}

NOINLINE static void tally_locked(void) {
    pthread_mutex_lock(&lock);
    tally(&total);
    pthread_mutex_unlock(&lock);
}

NOINLINE static void chatter(int count) {
    while (count--)
        noise++;
}

NOINLINE static void finish_rotation(void) {
    if (is_auditing)
        tally(&total);
}

NOINLINE static void audit(void) {
    is_auditing = 1;
    pthread_mutex_lock(&lock);
    audited = total; // RACE
    pthread_mutex_unlock(&lock);
    is_auditing = 0;
}

static void *rotator(void *arg) {
    long own = 0;
    tally_locked();
    chatter(500);
    tally(&own);
    finish_rotation();
    chatter(1500);
    tally_locked();
    return arg;
}

static void *auditor(void *arg) {
    chatter(1800);
    audit();
    chatter(200);
    return arg;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, NULL, rotator, NULL);
    pthread_create(&b, NULL, auditor, NULL);
    pthread_join(a, NULL);
    return pthread_join(b, NULL);
}
