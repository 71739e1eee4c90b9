// Where a function's probes go, and what each of them charges.
#pragma once

#include "interrupt/marks.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/BasicBlock.h>
#include <llvm/IR/PassManager.h>

namespace llvm {
class Loop;
}

namespace ferry {

// Blocks in which the budget is in a register.
struct Holding {
    llvm::Loop *loop; // null for the whole function, but for the blocks that return
    Blocks blocks;
};

struct Placement {
    llvm::MapVector<llvm::BasicBlock *, double> probes; // at the start of each
    llvm::MapVector<llvm::Loop *, double> counted; // loops that are charged outside, for each round
    Blocks hot;                                    // probes that are worth more bytes
    llvm::SmallVector<Holding> holdings;
    Summary summary;
};

// It splits blocks. With `charges_itself`, the function cannot rely on its callers' probes.
Placement place_probes(llvm::Function &function, bool charges_itself, const Costs &costs,
                       llvm::FunctionAnalysisManager &analyses);

} // namespace ferry
