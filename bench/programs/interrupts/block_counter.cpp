// The plain alternative to Ferry's pass: every basic block adds its length to a counter, and tests
// it. It runs after all optimisation, so it hinders none. driver/counter_way.c has the other half.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace {

void count(BasicBlock &block, GlobalVariable *counter, FunctionCallee expire) {
    const auto start = block.getFirstNonPHIOrDbgOrAlloca();
    IRBuilder<> builder(&block, start);
    Value *length = builder.getInt64(std::distance(start, block.end()));
    Value *sum = builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), counter), length);
    builder.CreateStore(sum, counter);
    MDNode *rarely = MDBuilder(block.getContext()).createUnlikelyBranchWeights();
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateIsNotNeg(sum), start, false, rarely));
    builder.CreateCall(expire);
}

struct BlockCounter : PassInfoMixin<BlockCounter> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*unused*/) {
        LLVMContext &context = module.getContext();
        auto *counter = cast<GlobalVariable>(
            module.getOrInsertGlobal("block_counter", Type::getInt64Ty(context)));
        counter->setThreadLocalMode(GlobalValue::LocalExecTLSModel);
        const FunctionCallee expire =
            module.getOrInsertFunction("block_counter_expire", Type::getVoidTy(context));
        for (Function &function : module)
            for (BasicBlock *block : to_vector(make_pointer_range(function)))
                count(*block, counter, expire);
        return PreservedAnalyses::none();
    }
};

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "block-counter", "1", [](PassBuilder &builder) {
                builder.registerOptimizerLastEPCallback(
                    [](ModulePassManager &passes, OptimizationLevel) {
                        passes.addPass(BlockCounter());
                    });
            }};
}
