#include "runtime/program/real.h"

#include <dlfcn.h>
#include <string.h>

#include "runtime/base/text.h"
#include "runtime/log/stop.h"

// The linker's bounds of the section.
extern struct real_entry __start_conzz_real[], __stop_conzz_real[];

static void *look_up(const char *name) {
    // Before glibc 2.36, dlsym finds the oldest version, whose condition variable is another type.
    void *real = strncmp(name, "pthread_cond_", 13) ? NULL : dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    return real ? real : dlsym(RTLD_NEXT, name);
}

OUT_OF_LINE void *real_find(const char *name) {
    void *real = look_up(name);
    if (real)
        return real;
    char bytes[256];
    struct text text = text_in(bytes, sizeof bytes);
    text_add(&text, "the C library has no ");
    text_add(&text, name);
    text_add(&text, "\n  build conzz on the system that runs it");
    run_refuse(bytes);
}

void real_resolve_all(void) {
    for (struct real_entry *entry = __start_conzz_real; entry < __stop_conzz_real; entry++)
        if (!entry->real)
            entry->real = look_up(entry->name);
    dlerror();
}
