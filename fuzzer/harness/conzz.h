/* conzz.h: list an API's operations, and conzz-fuzz writes its concurrent tests.
 *
 *     CONZZ_SET_UP { table = table_new(); }
 *     CONZZ_TEAR_DOWN { table_free(table); }
 *     CONZZ_OPERATION(put) { return table_put(table, conzz_choose(0, 3), conzz_choose(1, 9)); }
 *     CONZZ_OPERATION(get) { return table_get(table, conzz_choose(0, 3)); }
 *
 * Build with conzz-cc or conzz-c++, which supply `main`. See operations.md in conzz's manual. */
#ifndef CONZZ_H
#define CONZZ_H

#include <limits.h>

#ifdef __cplusplus
#define CONZZ_EXTERN extern "C"
#else
#define CONZZ_EXTERN extern
#endif

/* A function that returns a long. Any thread may call it at any time, and its results must be those
 * of some sequential order of the calls. */
#define CONZZ_OPERATION(name) CONZZ_DEFINE(conzz_operation_##name, conzz_add_##name, #name, 0)

/* The same, but of the threads only this one calls it, as with a single producer. */
#define CONZZ_OPERATION_ON(thread, name)                                                           \
    CONZZ_DEFINE(conzz_operation_##name, conzz_add_##name, #name, thread)

/* Results with a meaning of their own: this one is not to be checked; the call gave up and changed
 * nothing, as one may that finds a lock taken. */
#define CONZZ_ANY LONG_MIN
#define CONZZ_NO_EFFECT (LONG_MIN + 1)

/* Optional functions, which run before and after each scenario. */
#define CONZZ_SET_UP void conzz_set_up(void)
#define CONZZ_TEAR_DOWN void conzz_tear_down(void)

/* Likewise in each thread that makes calls, the main one too, while no call is being made. */
#define CONZZ_THREAD_SET_UP void conzz_thread_set_up(void)
#define CONZZ_THREAD_TEAR_DOWN void conzz_thread_tear_down(void)

/* Within an operation: an argument, from `low` to `high` and with both. */
CONZZ_EXTERN long conzz_choose(long low, long high);

/* 0 in the main thread, and from 1 to CONZZ_THREADS in the others. */
CONZZ_EXTERN int conzz_thread(void);
#define CONZZ_THREADS 4

/* For a program that has a `main` of its own to call. */
CONZZ_EXTERN int conzz_main(int argc, char **argv);

/* The rest serves the macros. */

CONZZ_EXTERN CONZZ_SET_UP;
CONZZ_EXTERN CONZZ_TEAR_DOWN;
CONZZ_EXTERN CONZZ_THREAD_SET_UP;
CONZZ_EXTERN CONZZ_THREAD_TEAR_DOWN;

CONZZ_EXTERN void conzz_register(long (*function)(void), const char *name, const char *file,
                                 int line, int thread);

#define CONZZ_DEFINE(function, adder, name, thread)                                                \
    static long function(void);                                                                    \
    __attribute__((constructor)) static void adder(void) {                                         \
        conzz_register(function, name, __FILE__, __LINE__, thread);                                \
    }                                                                                              \
    static long function(void)

#endif
