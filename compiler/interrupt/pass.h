// Compiler interrupts: docs/interrupts.md.
#pragma once

#include <llvm/IR/PassManager.h>

namespace ferry {

inline constexpr const char *interrupt_pass_name = "ferry-interrupts";

// Before inlining: marks the functions that are to get probes, which may be added as late as the
// link.
struct ChoosePass : llvm::PassInfoMixin<ChoosePass> {
    llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
    static bool isRequired() {
        return true;
    }
};

struct InterruptPass : llvm::PassInfoMixin<InterruptPass> {
    llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
    static bool isRequired() {
        return true;
    }
};

} // namespace ferry
