// A cluster: calls that can be made together, and the code between them that a scout runs ahead.
#pragma once

#include "cluster/paths.h"
#include "cluster/places.h"

#include <llvm/ADT/MapVector.h>

namespace llvm {
class AAResults;
}

namespace ferry {

// How a refusal starts if nothing is amiss but the kind of the next call.
inline constexpr const char *wrong_kind = "it does not merge with the next call, which is ";

struct Region {
    ferry_operation operation = FERRY_WRITE;
    llvm::SmallVector<IoCall> calls; // the scout starts at the first
    llvm::SetVector<Edge> edges;
    llvm::SetVector<llvm::BasicBlock *> blocks;
    llvm::DenseMap<llvm::CallBase *, std::string> refusals; // why a call has no successor, or fewer

    llvm::DenseSet<llvm::Instruction *> needed;       // what the scout runs
    llvm::MapVector<llvm::Value *, uint64_t> shadows; // variables that it copies, and where to
    bool needs_one_thread = false;
};

// It has no edges if nothing can join the call.
Region find_region(const IoCall &start, ferry_operation operation, Places &places,
                   llvm::AAResults &aliases);

// Whether the scout can come to the call a second time, without passing `avoided`.
bool is_on_cycle(const Region &region, const IoCall &call,
                 const llvm::BasicBlock *avoided = nullptr);

} // namespace ferry
