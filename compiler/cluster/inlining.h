// Brings calls together that are in different functions.
#pragma once

#include <llvm/IR/PassManager.h>

namespace ferry {

// Inlines small wrappers where their calls would have neighbours. Returns the functions that
// changed.
llvm::SmallVector<llvm::Function *> inline_wrappers(llvm::Module &module,
                                                    llvm::FunctionAnalysisManager &analyses);

// Why nothing in the function may change, or null.
const char *why_untouchable(const llvm::Function &function);

} // namespace ferry
