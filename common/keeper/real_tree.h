// common/keeper/real_tree.h: the user's own files under a directory, by every name that they have.
#pragma once

#include "common/keeper/lookup.h"

struct real_tree;

// Must come before the directory is covered. It lasts as long as the keeper, so nothing frees it.
struct real_tree *real_tree_open(const char *directory);

// Whether a change to `place` with this effect would change the tree: by its own path, through
// another mount of it, or through a hard link. The first file with two links costs a walk of the
// tree.
bool real_tree_is_hit(struct real_tree *tree, const struct place *place, enum effect effect);

// A path by which a run could get round a cover on the directory, or NULL. Costs the same walk.
const char *real_tree_find_way_round(struct real_tree *tree);
