// pass/stub/annotations.c: a weak no-op for every annotation. The runtime compiles this file too.
//
// Callers pass arguments, which a function that declares none may safely ignore.
#define OVERRIDABLE __attribute__((weak, visibility("default")))

#define ANNOTATION(name)                                                                           \
    OVERRIDABLE void name(void) {}
#define ANNOTATION_QUERY(type, name, result)                                                       \
    OVERRIDABLE type name(void) { return result; }

#include "common/format/annotations.def"
