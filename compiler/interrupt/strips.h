// A tight loop whose rounds can be counted beforehand keeps its instructions as they are. It is
// charged from outside, and if it is long, it is run in strips that each use up the budget.
#pragma once

#include "interrupt/probes.h"

namespace llvm {
class Loop;
class ScalarEvolution;
} // namespace llvm

namespace ferry {

struct Strip {
    llvm::Loop *loop;
    llvm::Value *counter; // that the loop's test looks at
    int64_t step;
    llvm::Value *last;   // its value in the last round
    llvm::Value *rounds; // less one
};

bool can_strip(const llvm::Loop &loop, llvm::ScalarEvolution &evolution);

// Adds instructions but no blocks, so that the analyses still hold for the next loop.
Strip count_rounds(llvm::Loop &loop, llvm::ScalarEvolution &evolution);

void emit_strips(const Strip &strip, double round_cost, const Budget &budget,
                 llvm::AllocaInst *held);

} // namespace ferry
