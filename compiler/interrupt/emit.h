// Adds a function's probes, and moves its budget between memory and registers.
#pragma once

#include "interrupt/placement.h"

namespace ferry {

void emit_probes(llvm::Function &function, const Placement &placement, const Costs &costs,
                 llvm::FunctionAnalysisManager &analyses);

} // namespace ferry
