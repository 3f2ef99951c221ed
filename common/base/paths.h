// common/base/paths.h: finds conzz's own files, wherever it was built or installed.
#pragma once

#include "common/base/error.h"

#define RUNTIME_LIBRARY "libconzz-runtime.so"

// The absolute path of `name` in the lib/conzz that is nearest above the running program.
char *path_of_private_file(const char *name, GError **error);

// The absolute path of one of conzz's commands, in the bin/ beside that lib/.
char *path_of_command(const char *name, GError **error);
