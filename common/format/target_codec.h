// common/format/target_codec.h: a target as JSON, for witnesses and for the keeper.
#pragma once

#include <jansson.h>

#include "common/base/error.h"
#include "common/format/target.h"

json_t *target_to_json(const struct target *target);
struct target *target_from_json(const json_t *json, GError **error);
