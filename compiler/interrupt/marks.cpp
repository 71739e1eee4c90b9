#include "interrupt/marks.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry {
namespace {

// Null where nothing may come after it.
BasicBlock *split_after(Instruction &instruction) {
    if (auto *invoke = dyn_cast<InvokeInst>(&instruction))
        return invoke->getNormalDest();
    const bool is_last =
        instruction.isTerminator() || instruction.getParent()->getTerminatingMustTailCall();
    return is_last ? nullptr : instruction.getParent()->splitBasicBlock(instruction.getNextNode());
}

} // namespace

bool calls(const Instruction &instruction, StringRef name) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->getCalledFunction() && call->getCalledFunction()->getName() == name;
}

bool is_tail_call(const Instruction &call) {
    const auto *plain = dyn_cast<CallInst>(&call);
    const Instruction *next =
        plain && plain->isTailCall() ? call.getNextNonDebugInstruction() : nullptr;
    if (const auto *branch = dyn_cast_or_null<BranchInst>(next);
        branch && branch->isUnconditional())
        next = branch->getSuccessor(0)->getFirstNonPHIOrDbgOrLifetime();
    return isa_and_nonnull<ReturnInst>(next);
}

Marks split_at_marks(Function &function, const Costs &costs) {
    SmallVector<Instruction *> marks;
    SmallVector<Instruction *> cuts;
    for (BasicBlock &block : function) {
        double length = 0;
        for (Instruction &instruction : block) {
            length += costs.of(instruction).longest;
            if (calls(instruction, probes_off) || calls(instruction, probes_on) ||
                returns_twice(instruction)) {
                marks.push_back(&instruction);
            } else if (length > longest_path && !is_tail_call(instruction)) {
                cuts.push_back(&instruction);
                length = 0;
            }
        }
    }
    Marks result;
    for (Instruction *mark : marks)
        if (BasicBlock *next = split_after(*mark))
            (calls(*mark, probes_off) ? result.silent : result.required).insert(next);
    for (Instruction *cut : cuts)
        split_after(*cut);
    for (size_t i = 0; i < result.silent.size(); i++) {
        BasicBlock *block = result.silent[i];
        if (none_of(*block, [](const Instruction &each) { return calls(each, probes_on); }))
            result.silent.insert(succ_begin(block), succ_end(block));
    }
    for (Instruction *mark : marks)
        if (isa<CallInst>(mark) && (calls(*mark, probes_off) || calls(*mark, probes_on)))
            mark->eraseFromParent();
    return result;
}

} // namespace ferry
