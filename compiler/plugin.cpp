// Puts Ferry's passes into LLVM's pipelines.
#include "cluster/focus.h"
#include "cluster/pass.h"
#include "control/compiler.h"
#include "interrupt/pass.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

using namespace llvm;

namespace ferry {
namespace {

// A link starts no pipeline of its own.
bool is_compiling = false;

bool is_asked_for(StringRef name) {
    const char *variable = std::getenv(FERRY_PASSES_VARIABLE);
    SmallVector<StringRef> names;
    StringRef(variable ? variable : "cluster").split(names, ',');
    return is_contained(names, name);
}

void add_first(ModulePassManager &passes, OptimizationLevel) {
    is_compiling = true;
    if (is_asked_for("cluster"))
        passes.addPass(FocusPass());
    if (is_asked_for("interrupts"))
        passes.addPass(ChoosePass());
}

// After inlining, and before loops are unrolled. A link sees more, so there it runs again.
void add_cluster(ModulePassManager &passes, OptimizationLevel) {
    if (is_asked_for("cluster"))
        passes.addPass(ClusterPass());
}

// After vectorisation, which a probe would prevent.
void add_probes(ModulePassManager &passes, OptimizationLevel) {
    if (!is_compiling || !is_asked_for("lto"))
        passes.addPass(InterruptPass());
}

bool add_by_name(StringRef name, ModulePassManager &passes,
                 ArrayRef<PassBuilder::PipelineElement>) {
    if (name == cluster_pass_name) {
        passes.addPass(FocusPass());
        passes.addPass(ClusterPass());
    } else if (name == interrupt_pass_name) {
        passes.addPass(ChoosePass());
        passes.addPass(InterruptPass());
    }
    return name == cluster_pass_name || name == interrupt_pass_name;
}

void register_passes(PassBuilder &builder) {
    builder.registerPipelineStartEPCallback(add_first);
    builder.registerOptimizerEarlyEPCallback(add_cluster);
    builder.registerOptimizerLastEPCallback(add_probes);
    builder.registerFullLinkTimeOptimizationLastEPCallback(add_cluster);
    builder.registerFullLinkTimeOptimizationLastEPCallback(add_probes);
    builder.registerPipelineParsingCallback(add_by_name);
}

} // namespace
} // namespace ferry

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "Ferry", FERRY_VERSION, ferry::register_passes};
}
