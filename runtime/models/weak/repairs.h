// runtime/models/weak/repairs.h: lets a run try stronger memory orders than the source has.
#pragma once

#include "common/format/memory_model.h"

// The repair for the operation at `position`, which is all zero if there is none. With
// PLAN_DESCRIBE, also lists the operation as one that could have one.
struct repair repair_at(uint32_t position);
