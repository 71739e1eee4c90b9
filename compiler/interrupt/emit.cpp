#include "interrupt/emit.h"

#include "interrupt/budget.h"
#include "interrupt/strips.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace ferry {
namespace {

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

} // namespace

void emit_probes(Function &function, const Placement &placement, const Costs &costs,
                 FunctionAnalysisManager &analyses) {
    Emitter(function, costs).emit(placement, analyses);
}

} // namespace ferry
