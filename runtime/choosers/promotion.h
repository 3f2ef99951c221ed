// runtime/choosers/promotion.h: which plain accesses are scheduling points.
#pragma once

#include "runtime/core/choose.h"

// Whether PLAN_PROMOTE_ALL is in force. It lasts for a small test, or the start of a large one.
bool promotion_is_general(void);

// The offer to make at a plain access or a free, when other threads are alive.
enum offer promotion_offer(struct task *self, struct point *point);
