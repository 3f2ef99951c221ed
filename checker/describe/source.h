// checker/describe/source.h: the target's source text, where it is still on this machine.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct sources;

struct sources *sources_new(void);
void sources_free(struct sources *sources);

// NULL if the file or the line is missing. Lines and columns count from 1.
const char *sources_line(struct sources *sources, const char *file, uint64_t line);

// The variable, member or element that the compiler's `column` points at, such as "q->head", or
// NULL. At a call that is the method's object or, with `of_argument`, the first argument.
// `size` is that of the access, or 0 if there is none.
char *source_expression(const char *line, uint64_t column, uint64_t size, bool of_argument);
