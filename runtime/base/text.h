// runtime/base/text.h: builds a string in a fixed buffer, without stdio. What overflows is cut.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct text {
    char *next, *last; // `*next` is always the terminator.
};

static inline struct text text_in(char *buffer, size_t size) {
    buffer[0] = 0;
    return (struct text){.next = buffer, .last = buffer + size - 1};
}

static inline void text_add(struct text *text, const char *more) {
    while (*more && text->next < text->last)
        *text->next++ = *more++;
    *text->next = 0;
}

static inline void text_add_number(struct text *text, uint64_t number) {
    char digits[21] = {0};
    char *first = digits + sizeof digits - 1;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    text_add(text, first);
}
