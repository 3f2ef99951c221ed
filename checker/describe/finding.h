// checker/describe/finding.h: questions about a FINDING object, which docs/formats.md specifies.
//
// Every report is made from that object alone, so a stored finding needs neither the target nor
// its source to be shown again.
#pragma once

#include "common/base/json_fields.h"
#include "common/format/trace.h"

const char *actor_role_name(enum actor_role role);
bool actor_has_role(const json_t *actor, enum actor_role role);

// The innermost frame in the user's own code; failing that the innermost one, or NULL.
json_t *actor_innermost_frame(const json_t *actor);

// The frame at fault: the same, but past any helpers that only act for their caller.
json_t *actor_frame(const json_t *actor);

// The caller that pointed the frame at fault at its object, for the party of this location; or
// NULL.
json_t *finding_chooser(const json_t *finding, size_t location);

// Whether the actor is a party to the bug, and so has one of the finding's locations.
bool actor_is_main(const json_t *actor);

// What the actor touches, as well as it can be named; may be "".
const char *actor_subject(const json_t *actor);

// "read", "write" or "free".
const char *actor_verb(const json_t *actor);

// "writes `q->head`", or "writes" if the subject has no name.
char *actor_deed(const json_t *actor);

enum bug_kind finding_kind(const json_t *finding);

// The `index`th actor with this role, or NULL.
json_t *finding_actor(const json_t *finding, enum actor_role role, size_t index);

// Whether two findings are one bug in two builds. An edit to a line changes the id, so the same
// kind in the same functions on the same variable counts too.
bool finding_is_same_bug(const json_t *one, const json_t *other);

// The fields that a summary lists.
json_t *finding_brief(const json_t *finding);

// The rest of `path` if it lies under `folder`, or NULL.
const char *path_under(const char *folder, const char *path);

// "file:line" of a frame or location, or its module if it has no file. A file under the finding's
// source root is shown relative to that.
char *finding_place(const json_t *finding, const json_t *frame);

// Names the global, or the kind of heap block, that a finding is about; or returns NULL.
char *finding_storage(const json_t *finding);
