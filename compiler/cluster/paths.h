// The ways that a function goes on from a call, if that succeeds in full. Nothing depends on these
// being right: a scout follows the real branches, and stops where it would leave them.
#pragma once

#include "cluster/calls.h"

#include <llvm/ADT/SetVector.h>

#include <string>

namespace ferry {

using Edge = std::pair<llvm::BasicBlock *, llvm::BasicBlock *>;

// Says why a block cannot lie between two clustered calls, or nothing.
using Bar = llvm::function_ref<std::string(llvm::BasicBlock *)>;

struct Paths {
    llvm::SetVector<Edge> edges; // of those that reach another call

    std::string refusal; // why some call was not reached
};

// Each call has a block of its own. `mismatch` says why a call cannot follow, or nothing.
Paths follow_success(const IoCall &start, Bar bar,
                     llvm::function_ref<std::string(const IoCall &)> mismatch);

// The call that has this block to itself.
std::optional<IoCall> call_in(const llvm::BasicBlock &block);

} // namespace ferry
