// Gives a function's clusters their scouts, and has their calls take results from the plan.
#pragma once

#include "cluster/region.h"

namespace llvm {
class DominatorTree;
}

namespace ferry {

// `dominators` is out of date afterwards.
void emit_clusters(llvm::Function &function, llvm::ArrayRef<Region> regions, Places &places,
                   llvm::DominatorTree &dominators);

} // namespace ferry
