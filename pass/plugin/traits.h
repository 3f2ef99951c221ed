// pass/plugin/traits.h: finds the functions that only act for their callers (enum abi_trait).
//
// It goes by what a function does, never by its name, and looks before the optimiser has inlined
// anything, so that a finding's id does not depend on -O. traits_survey() is in llvm_shim.h.
#pragma once

#include "common/format/abi.h"
#include "pass/plugin/ir.h"

// Gives `frame` what the last survey found at `place`.
void traits_apply(const struct shim_location *place, struct abi_frame *frame);
