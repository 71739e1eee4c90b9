// Puts Ferry's passes into LLVM's pipelines.
#include "cluster/focus.h"
#include "cluster/pass.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

namespace ferry {
namespace {

// After inlining, and before loops are unrolled. A link sees more, so there it runs again.
void add_cluster(llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
    passes.addPass(ClusterPass());
}

bool add_by_name(llvm::StringRef name, llvm::ModulePassManager &passes,
                 llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
    if (name != cluster_pass_name)
        return false;
    passes.addPass(FocusPass());
    passes.addPass(ClusterPass());
    return true;
}

void register_passes(llvm::PassBuilder &builder) {
    builder.registerPipelineStartEPCallback(
        [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
            passes.addPass(FocusPass());
        });
    builder.registerOptimizerEarlyEPCallback(add_cluster);
    builder.registerFullLinkTimeOptimizationLastEPCallback(add_cluster);
    builder.registerPipelineParsingCallback(add_by_name);
}

} // namespace
} // namespace ferry

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "Ferry", FERRY_VERSION, ferry::register_passes};
}
