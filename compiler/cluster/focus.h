// Which calls are worth clustering: those that a profile shows to be hot, or else those in loops.
#pragma once

#include <llvm/IR/PassManager.h>

namespace llvm {
class CallBase;
} // namespace llvm

namespace ferry {

// Marks what the profile names, before inlining takes the names away.
struct FocusPass : llvm::PassInfoMixin<FocusPass> {
    llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
};

// Why the call is not worth it, or null.
const char *why_cold(const llvm::CallBase &call, llvm::FunctionAnalysisManager &analyses);

bool is_marked_as_hot(const llvm::CallBase &call);

// For a call that inlining has put in the place of a hot one.
void mark_as_hot(llvm::CallBase &call);

} // namespace ferry
