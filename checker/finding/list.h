// checker/finding/list.h: a short array that grows. Unlike a GArray it has the type of its items,
// and all zeros is an empty one. g_free() of `items` frees it.
#pragma once

#include <glib.h>

#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

// Pointers to the earlier items are no longer valid afterwards.
#define LIST_ADD(list, ...)                                                                        \
    do {                                                                                           \
        __typeof__(*(list).items) added = __VA_ARGS__;                                             \
        (list).items = g_realloc_n((list).items, (list).count + 1, sizeof added);                  \
        (list).items[(list).count++] = added;                                                      \
    } while (0)

// Declares `item`, which points to each in turn.
#define FOR_EACH_IN(item, list)                                                                    \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)
