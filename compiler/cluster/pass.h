// System call clustering: docs/clustering.md.
#pragma once

#include <llvm/IR/PassManager.h>

namespace ferry {

inline constexpr const char *cluster_pass_name = "ferry-cluster";

struct ClusterPass : llvm::PassInfoMixin<ClusterPass> {
    llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
};

} // namespace ferry
