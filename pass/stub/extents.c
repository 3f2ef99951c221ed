// pass/stub/extents.c: the extent helpers of common/format/abi.h. The runtime compiles this file
// too.
//
// Plain loops, so that a sanitizer's interceptors report the program's own call instead of ours.
#include "common/format/abi.h"

size_t __conzz_string_extent(const char *text, size_t limit) {
    return __conzz_compared_extent(text, text, limit);
}

size_t __conzz_compared_extent(const char *left, const char *right, size_t limit) {
    if (left == NULL || right == NULL)
        return 0;
    for (size_t at = 0; at < limit; at++)
        if (left[at] != right[at] || left[at] == '\0')
            return at + 1;
    return limit;
}
