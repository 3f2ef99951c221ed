// common/execution/rebuild_watch.h: notices a program that changes while it is being tested.
#pragma once

#include "common/base/error.h"

struct rebuild_watch;

struct rebuild_watch *rebuild_watch_new(void);
void rebuild_watch_free(struct rebuild_watch *watch);

// Cheap for a known path. Passes over a file that is newer than the watch, since a test may build
// the programs that it runs.
void rebuild_watch_add(struct rebuild_watch *watch, const char *path);

// Fails if one of the programs is gone or has other contents.
bool rebuild_watch_check(struct rebuild_watch *watch, GError **error);
