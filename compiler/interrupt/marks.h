// Splits blocks, so that a probe only ever has to go to the start of one.
#pragma once

#include "interrupt/costs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/BasicBlock.h>

namespace ferry {

inline constexpr double longest_path = 600; // without a probe
inline constexpr const char *probes_off = "ferry_probes_off";
inline constexpr const char *probes_on = "ferry_probes_on";

using Blocks = llvm::SetVector<llvm::BasicBlock *>;

struct Marks {
    Blocks silent;   // between ferry_probes_off and _on
    Blocks required; // after the latter, and after a setjmp, which a loop of jumps passes
};

// Also takes out the calls of ferry_probes_off and _on.
Marks split_at_marks(llvm::Function &function, const Costs &costs);

// Nothing may come between it and the return, or it would need a frame.
bool is_tail_call(const llvm::Instruction &call);

bool calls(const llvm::Instruction &instruction, llvm::StringRef name);

} // namespace ferry
