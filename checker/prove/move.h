// checker/prove/move.h: a tree that has been moved or copied since a finding was stored.
#pragma once

#include "checker/finding/finding.h"
#include "common/format/target.h"

// Absolute folders; both NULL if nothing has moved.
struct move {
    char *from, *to;
};

void move_clear(struct move *move);

// What is left of two absolute paths without the ending that they share.
struct move move_between(const char *old_path, const char *new_path);

// The same for two programs, if the test's `directory` is there in both their trees.
struct move move_of_program(const char *old_path, const char *new_path, const char *directory);

// Looks for the target's own tree around the finding's `folder`, and if the stored program is gone,
// around the current directory too. `finding` may be NULL.
struct move move_find(const struct target *target, const struct finding *finding,
                      const char *folder);

// Copies `text`, with each path in it that lies in `from` put in `to`.
char *move_text(const char *text, const char *from, const char *to);

// Also makes the program load its own libraries, whichever folders it was linked to look in.
void move_target(const struct move *move, struct target *target, const struct finding *finding);
