#include "interrupt/pass.h"

#include "interrupt/budget.h"
#include "interrupt/placement.h"
#include "interrupt/strips.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <cmath>

using namespace llvm;

namespace ferry {
namespace {

constexpr const char *chosen = "ferry-probes";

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

class Emitter {
  public:
    Emitter(Function &changed, const Costs &all_costs)
        : function(changed), costs(all_costs), budget(changed) {}

    void emit(const Placement &placement, FunctionAnalysisManager &analyses) {
        SmallVector<std::pair<Strip, double>> strips;
        for (const auto &[loop, cost] : placement.counted)
            strips.emplace_back(
                count_rounds(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function)), cost);
        SmallVector<CallBase *> calls;
        for (Instruction &instruction : instructions(function))
            if (needs_budget_in_memory(instruction))
                calls.push_back(cast<CallBase>(&instruction));
        for (const Holding &holding : placement.holdings)
            make_variable(holding);
        // Of what goes to the start of a block, the last to be added comes first.
        for (const auto &[block, cost] : placement.probes) {
            IRBuilder<> builder = at_start(*block);
            budget.charge(builder, builder.getInt32(units_of(cost)), held.lookup(block),
                          placement.hot.contains(block) ? Layout::fast : Layout::small);
        }
        for (CallBase *call : calls)
            surround(*call);
        for (const auto &[holding, variable] : zip(placement.holdings, variables))
            load_and_store(holding, variable);
        for (const auto &[strip, cost] : strips)
            emit_strips(strip, cost, budget, held.lookup(strip.loop->getHeader()));
        // A probe's call would overwrite it.
        if (!placement.probes.empty() || !strips.empty())
            function.addFnAttr(Attribute::NoRedZone);
        DominatorTree dominators(function);
        PromoteMemToReg(variables, dominators);
    }

  private:
    static IRBuilder<> at_start(BasicBlock &block) {
        return IRBuilder<>(&*(block.isEntryBlock() ? block.getFirstNonPHIOrDbgOrAlloca()
                                                   : block.getFirstInsertionPt()));
    }

    // A landing pad cannot tell which call has thrown, and nothing follows a tail call.
    [[nodiscard]] bool needs_budget_in_memory(const Instruction &instruction) const {
        return costs.of(instruction).uses_budget || takes_unknown_time(instruction) ||
               isa<InvokeInst>(instruction) || is_tail_call(instruction);
    }

    void make_variable(const Holding &holding) {
        BasicBlock &entry = function.getEntryBlock();
        IRBuilder<> builder(&entry, entry.begin());
        variables.push_back(builder.CreateAlloca(builder.getInt32Ty()));
        for (BasicBlock *block : holding.blocks)
            held[block] = variables.back();
    }

    void load(IRBuilder<> builder, AllocaInst *variable) const {
        builder.CreateStore(budget.get(builder), variable);
    }

    void store(IRBuilder<> builder, AllocaInst *variable) const {
        budget.set(builder, budget.get(builder, variable));
    }

    void surround(CallBase &call) {
        AllocaInst *variable = held.lookup(call.getParent());
        IRBuilder<> before(&call);
        if (takes_unknown_time(call))
            budget.set(before, before.getInt32(FERRY_BUDGET_UNKNOWN));
        else if (variable)
            store(IRBuilder<>(&call), variable);
        if (!variable || is_tail_call(call))
            return;
        if (!call.isTerminator()) {
            load(IRBuilder<>(call.getNextNode()), variable);
            return;
        }
        for (BasicBlock *next : successors(&call))
            if (held.lookup(next) == variable && reloaded.insert(next).second)
                load(at_start(*next), variable);
    }

    // It has put the budget in memory, where the callee may have changed it.
    static bool ends_in_call(const BasicBlock *block) {
        const Instruction *last = block->getTerminator()->getPrevNonDebugInstruction();
        return isa<InvokeInst>(block->getTerminator()) || (last && is_tail_call(*last));
    }

    void load_and_store(const Holding &holding, AllocaInst *variable) {
        load(holding.loop ? IRBuilder<>(holding.loop->getLoopPreheader()->getTerminator())
                          : at_start(function.getEntryBlock()),
             variable);
        Blocks exits;
        for (BasicBlock *block : holding.blocks)
            for (BasicBlock *next : successors(block))
                if (!holding.blocks.contains(next))
                    exits.insert(next);
        Blocks leaving;
        for (BasicBlock *exit : exits) {
            if (none_of(predecessors(exit), ends_in_call))
                store(at_start(*exit), variable);
            else
                leaving.insert(pred_begin(exit), pred_end(exit));
        }
        for (BasicBlock *block : leaving)
            if (!ends_in_call(block))
                store(IRBuilder<>(block->getTerminator()), variable);
    }

    Function &function;
    const Costs &costs;
    const Budget budget;
    SmallVector<AllocaInst *> variables;
    DenseMap<BasicBlock *, AllocaInst *> held;
    DenseSet<BasicBlock *> reloaded;
};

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

// They must have probes, and have yet to be given them. A function that calls itself pays where it
// does so, which spares the calls that end the recursion; other files are not taken to ask for
// those alone.
bool is_paid_by_callers(const Function &function) {
    bool recurs = false;
    for (const Use &use : function.uses()) {
        const auto *call = dyn_cast<CallBase>(use.getUser());
        if (isa<BlockAddress>(use.getUser()))
            continue;
        if (!call || !call->isCallee(&use) || call->getCalledFunction() != &function ||
            !call->getFunction()->hasFnAttribute(chosen))
            return false;
        recurs |= call->getFunction() == &function;
    }
    return function.hasLocalLinkage() || recurs;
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
    DenseMap<const Function *, Summary> summaries;
    for (Function *function : callees_first(module)) {
        const Costs costs(summaries, of_functions.getResult<TargetLibraryAnalysis>(*function));
        const Placement placement =
            place_probes(*function, !is_paid_by_callers(*function), costs, of_functions);
        remark_on(*function, placement);
        Emitter(*function, costs).emit(placement, of_functions);
        of_functions.invalidate(*function, PreservedAnalyses::none());
        function->removeFnAttr(chosen);
        if (function->hasLocalLinkage())
            summaries[function] = placement.summary;
    }
    return PreservedAnalyses::none();
}

} // namespace ferry
