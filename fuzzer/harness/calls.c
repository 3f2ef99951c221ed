#include "fuzzer/harness/calls.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/format/abi.h"
#include "common/format/rng.h"
#include "fuzzer/harness/conzz.h"

#pragma weak conzz_thread_set_up
#pragma weak conzz_thread_tear_down

_Static_assert(CONZZ_THREADS == SCENARIO_THREADS && CONZZ_ANY == SCENARIO_ANY &&
                   CONZZ_NO_EFFECT == SCENARIO_NO_EFFECT,
               "conzz.h repeats these");

// A call that has not returned after this long is taken to be blocked.
enum { BLOCKED_NS = 100000000, NS_PER_SECOND = 1000000000 };

static struct {
    const struct conzz_harness *harness;
    const struct scenario *scenario;
    long results[SCENARIO_MOST_CALLS];
    pthread_barrier_t barrier; // Of the threads, if they set up or tear down.

    // For calls that take turns.
    pthread_mutex_t lock;
    pthread_cond_t turns[LANE_COUNT];
    enum { WAITING, RUNNING, RETURNED } states[SCENARIO_MOST_CALLS];
} run;

static _Thread_local struct {
    unsigned thread;
    const struct scenario_call *call; // NULL between calls.
    unsigned chosen;
} own;

void conzz_refuse(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    __conzz_refuse_scenario(text);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
    exit(2);
}

int conzz_thread(void) { return (int)own.thread; }

// A scenario lists few, and the later ones follow from the last of those.
static int64_t argument_of(const struct scenario_call *call, unsigned index, int64_t low) {
    if (index < call->argument_count)
        return call->arguments[index];
    if (call->argument_count < SCENARIO_MOST_ARGUMENTS)
        return low;
    uint64_t last = (uint64_t)call->arguments[SCENARIO_MOST_ARGUMENTS - 1];
    return (int64_t)rng_next(&(struct rng){last ^ (uint64_t)index << 32});
}

long conzz_choose(long low, long high) {
    if (!own.call)
        conzz_refuse("conzz_choose() is called outside an operation\n"
                     "  call it in a CONZZ_OPERATION, and on that operation's own thread");
    if (low > high)
        conzz_refuse("%s calls conzz_choose(%ld, %ld), which leaves nothing to choose\n"
                     "  give the lower bound first",
                     run.harness->operations.items[own.call->operation].name, low, high);
    long value = scenario_fit(argument_of(own.call, own.chosen, low), low, high);
    if (own.chosen++ < SCENARIO_MOST_ARGUMENTS)
        __conzz_note_argument(own.call->lane, low, high, value);
    return value;
}

static void make_call(unsigned index) {
    const struct scenario_call *call = &run.scenario->calls[index];
    __conzz_begin_call(call, run.harness->operations.items[call->operation].name);
    own.call = call;
    own.chosen = 0;
    run.results[index] = run.harness->functions[call->operation]();
    own.call = NULL;
    __conzz_end_call(call->lane, run.results[index]);
}

// The nearest call of a thread above or below this one; past the last if there is none.
static unsigned neighbour_of(unsigned index, int direction) {
    do
        index += (unsigned)direction;
    while (index < run.scenario->count && !lane_is_thread(run.scenario->calls[index].lane));
    return index;
}

static void await_turn(unsigned index) {
    const struct scenario_call *call = &run.scenario->calls[index];
    unsigned above = neighbour_of(index, -1);
    if (call->pace == PACE_FREE || above >= run.scenario->count)
        return;
    pthread_cond_t *turn = &run.turns[call->lane];
    bool may_block = run.scenario->calls[above].pace == PACE_UNTIL_BLOCKED;
    pthread_mutex_lock(&run.lock);
    while (run.states[above] < (may_block ? RUNNING : RETURNED))
        pthread_cond_wait(turn, &run.lock);
    struct timespec deadline = {0};
    if (run.states[above] == RUNNING) {
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec += (deadline.tv_nsec + BLOCKED_NS) / NS_PER_SECOND;
        deadline.tv_nsec = (deadline.tv_nsec + BLOCKED_NS) % NS_PER_SECOND;
    }
    while (run.states[above] == RUNNING &&
           pthread_cond_clockwait(turn, &run.lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&run.lock);
}

static void tell_next(unsigned index, bool has_returned) {
    unsigned below = neighbour_of(index, 1);
    if (below >= run.scenario->count || run.scenario->calls[below].pace == PACE_FREE ||
        (!has_returned && run.scenario->calls[index].pace != PACE_UNTIL_BLOCKED))
        return;
    pthread_mutex_lock(&run.lock);
    run.states[index] = has_returned ? RETURNED : RUNNING;
    pthread_cond_signal(&run.turns[run.scenario->calls[below].lane]);
    pthread_mutex_unlock(&run.lock);
}

static void *run_thread(void *lane) {
    own.thread = (unsigned)(uintptr_t)lane;
    if (conzz_thread_set_up) {
        conzz_thread_set_up();
        pthread_barrier_wait(&run.barrier);
    }
    for (unsigned index = 0; index < run.scenario->count; index++) {
        if (run.scenario->calls[index].lane != own.thread)
            continue;
        await_turn(index);
        tell_next(index, false);
        make_call(index);
        tell_next(index, true);
    }
    if (conzz_thread_tear_down) {
        pthread_barrier_wait(&run.barrier);
        conzz_thread_tear_down();
    }
    return NULL;
}

// A thread with no calls is not made.
static void run_threads(void) {
    bool has_calls[LANE_COUNT] = {0};
    unsigned count = 0;
    for (unsigned index = 0; index < run.scenario->count; index++) {
        unsigned lane = run.scenario->calls[index].lane;
        count += lane_is_thread(lane) && !has_calls[lane];
        has_calls[lane] = true;
    }
    bool has_barrier = count && (conzz_thread_set_up || conzz_thread_tear_down);
    if (has_barrier)
        pthread_barrier_init(&run.barrier, NULL, count);
    pthread_t threads[LANE_COUNT];
    for (unsigned lane = 1; lane <= SCENARIO_THREADS; lane++) {
        void *number = (void *)(uintptr_t)lane;
        int error = has_calls[lane] ? pthread_create(&threads[lane], NULL, run_thread, number) : 0;
        if (error)
            conzz_refuse("cannot start a thread: %s\n  raise `ulimit -u`", strerror(error));
    }
    for (unsigned lane = 1; lane <= SCENARIO_THREADS; lane++)
        if (has_calls[lane])
            pthread_join(threads[lane], NULL);
    if (has_barrier)
        pthread_barrier_destroy(&run.barrier);
}

static void run_lane(unsigned lane) {
    for (unsigned index = 0; index < run.scenario->count; index++)
        if (run.scenario->calls[index].lane == lane)
            make_call(index);
}

static void print_result(const struct scenario_call *call, long result) {
    if (lane_is_thread(call->lane))
        printf("thread %u: ", call->lane);
    else
        fputs(call->lane == LANE_START ? "start: " : "end: ", stdout);
    printf("%s(", run.harness->operations.items[call->operation].name);
    for (unsigned i = 0; i < call->argument_count; i++)
        printf("%s%ld", i ? ", " : "", call->arguments[i]);
    if (result == CONZZ_ANY || result == CONZZ_NO_EFFECT)
        puts(result == CONZZ_ANY ? ") returns" : ") has no effect");
    else
        printf(") = %ld\n", result);
}

void conzz_perform(const struct conzz_harness *harness, const struct scenario *scenario,
                   bool prints) {
    run.harness = harness;
    run.scenario = scenario;
    memset(run.states, 0, sizeof run.states);
    if (conzz_thread_set_up)
        conzz_thread_set_up();
    run_lane(LANE_START);
    run_threads();
    run_lane(LANE_END);
    __conzz_end_scenario();
    if (conzz_thread_tear_down)
        conzz_thread_tear_down();
    for (unsigned index = 0; prints && index < scenario->count; index++)
        print_result(&scenario->calls[index], run.results[index]);
}
