#include "runtime/interpose/interpose.h"

#include <dlfcn.h>
#include <string.h>

#include "runtime/base/text.h"
#include "runtime/process.h"

// The linker's bounds of the section.
extern struct interpose_entry __start_conzz_real[], __stop_conzz_real[];

static void *look_up(const char *name) {
    // Before glibc 2.36, dlsym finds the oldest version, whose condition variable is another type.
    void *real = strncmp(name, "pthread_cond_", 13) ? NULL : dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    return real ? real : dlsym(RTLD_NEXT, name);
}

OUT_OF_LINE void *interpose_find_real(const char *name) {
    void *real = look_up(name);
    if (real)
        return real;
    char bytes[256];
    struct text text = text_in(bytes, sizeof bytes);
    text_add(&text, "the C library has no ");
    text_add(&text, name);
    text_add(&text, "\n  build conzz on the system that runs it");
    process_refuse(bytes);
}

void interpose_resolve_all(void) {
    for (struct interpose_entry *entry = __start_conzz_real; entry < __stop_conzz_real; entry++)
        if (!entry->real)
            entry->real = look_up(entry->name);
    dlerror();
}
