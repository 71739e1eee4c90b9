#include "interrupt/pass.h"

#include "interrupt/emit.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cmath>

using namespace llvm;

namespace ferry {
namespace {

constexpr const char *chosen = "ferry-probes";
constexpr unsigned largest_copied_recursion = 80; // instructions

SetVector<Function *> left_alone(Module &module) {
    SetVector<Function *> functions;
    // A resolver, and what it calls, may run before the thread's variables exist.
    for (GlobalIFunc &indirect : module.ifuncs())
        if (Function *resolver = indirect.getResolverFunction())
            functions.insert(resolver);
    for (size_t i = 0; i < functions.size(); i++)
        for (Instruction &instruction : instructions(*functions[i]))
            if (auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
                functions.insert(call->getCalledFunction());
    const GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
    if (!annotations || !annotations->hasInitializer())
        return functions;
    for (const Value *each : annotations->getInitializer()->operand_values()) {
        const auto *annotation = cast<Constant>(each);
        auto *function = dyn_cast<Function>(annotation->getOperand(0)->stripPointerCasts());
        StringRef text;
        if (function && getConstantStringInfo(annotation->getOperand(1), text) &&
            text == "ferry_no_probes")
            functions.insert(function);
    }
    return functions;
}

void remark_on(Function &function, const Placement &placement) {
    OptimizationRemarkEmitter remarks(&function, nullptr);
    const auto tell = [&](BasicBlock *block, const DebugLoc &place, const char *what, double cost) {
        remarks.emit([&] {
            return OptimizationRemark(interrupt_pass_name, "Probe", place, block)
                   << what << ore::NV("Cost", std::lround(cost));
        });
    };
    for (const auto &[block, cost] : placement.probes)
        tell(block, block->getFirstNonPHIOrDbg()->getDebugLoc(),
             block->isEntryBlock() ? "probe at the function's start, charging "
                                   : "probe, charging ",
             cost);
    for (const auto &[loop, cost] : placement.counted)
        tell(loop->getHeader(), loop->getStartLoc(),
             "counted loop without a probe, charged for each round ", cost);
}

// They must have probes, and have yet to be given them.
bool is_paid_by_callers(const Function &function) {
    return function.hasLocalLinkage() && all_of(function.uses(), [&function](const Use &use) {
               const auto *call = dyn_cast<CallBase>(use.getUser());
               return isa<BlockAddress>(use.getUser()) ||
                      (call && call->isCallee(&use) && call->getCalledFunction() == &function &&
                       call->getFunction()->hasFnAttribute(chosen));
           });
}

// Half the calls of a recursion end it at once. They need no probe, if they go to a copy that
// nobody else can call.
void copy_recursions(Module &module) {
    const auto is_in = [](const Use &use, const Function *function) {
        const auto *call = dyn_cast<CallBase>(use.getUser());
        return call && call->isCallee(&use) && call->getFunction() == function;
    };
    const auto has_address = [](const BasicBlock &block) { return block.hasAddressTaken(); };
    for (Function *function : to_vector(make_pointer_range(module))) {
        if (!function->hasFnAttribute(chosen) || function->isDeclarationForLinker() ||
            function->isInterposable() || function->hasOptSize() || function->hasOptNone() ||
            is_paid_by_callers(*function) ||
            none_of(function->uses(), [&](const Use &use) { return is_in(use, function); }) ||
            function->getInstructionCount() > largest_copied_recursion ||
            any_of(*function, has_address) ||
            any_of(instructions(*function), [](const Instruction &each) {
                return isa<CallBase>(each) && cast<CallBase>(each).isInlineAsm();
            }))
            continue;
        ValueToValueMapTy values;
        Function *copy = CloneFunction(function, values);
        copy->setLinkage(GlobalValue::InternalLinkage);
        copy->setComdat(function->getComdat());
        function->replaceUsesWithIf(
            copy, [&](const Use &use) { return is_in(use, function) || is_in(use, copy); });
    }
}

// Callees come first, so that callers can pay for them. In a cycle, one comes before its callee.
SmallVector<Function *> callees_first(Module &module) {
    CallGraph graph(module);
    SmallVector<Function *> order;
    DenseSet<CallGraphNode *> visited;
    for (Function &root : module)
        for (const CallGraphNode *node : post_order_ext(graph[&root], visited))
            if (node->getFunction() && !node->getFunction()->isDeclarationForLinker() &&
                node->getFunction()->hasFnAttribute(chosen))
                order.push_back(node->getFunction());
    return order;
}

} // namespace

PreservedAnalyses ChoosePass::run(Module &module, ModuleAnalysisManager &) {
    const Triple target(module.getTargetTriple());
    if (target.getArch() != Triple::x86_64 || !target.isOSLinux() || target.isX32()) {
        module.getContext().emitError("ferry: --interrupts needs x86-64 Linux as the target");
        return PreservedAnalyses::all();
    }
    const auto excepted = left_alone(module);
    for (Function &function : module)
        if (!function.isDeclaration() && !excepted.contains(&function) &&
            !function.hasFnAttribute(Attribute::Naked))
            function.addFnAttr(chosen);
    // Without the second mark, the first holds to the end of its function and no further.
    const Function *off = module.getFunction(probes_off);
    const Function *on = module.getFunction(probes_on);
    for (Function &function : module) {
        const auto calls = [&function](const Function *mark) {
            return mark && any_of(mark->users(), [&](const User *user) {
                       return isa<CallBase>(user) &&
                              cast<CallBase>(user)->getFunction() == &function;
                   });
        };
        if (calls(off) && !calls(on) && !function.hasFnAttribute(Attribute::AlwaysInline))
            function.addFnAttr(Attribute::NoInline);
    }
    return PreservedAnalyses::all();
}

PreservedAnalyses InterruptPass::run(Module &module, ModuleAnalysisManager &analyses) {
    if (none_of(module, [](const Function &function) { return function.hasFnAttribute(chosen); }))
        return PreservedAnalyses::all();
    auto &of_functions =
        analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    copy_recursions(module);
    DenseMap<const Function *, Summary> summaries;
    for (Function *function : callees_first(module)) {
        const Costs costs(summaries, of_functions.getResult<TargetLibraryAnalysis>(*function));
        const Placement placement =
            place_probes(*function, !is_paid_by_callers(*function), costs, of_functions);
        remark_on(*function, placement);
        emit_probes(*function, placement, costs, of_functions);
        of_functions.invalidate(*function, PreservedAnalyses::none());
        function->removeFnAttr(chosen);
        if (function->hasLocalLinkage())
            summaries[function] = placement.summary;
    }
    return PreservedAnalyses::none();
}

} // namespace ferry
