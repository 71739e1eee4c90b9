#include "cluster/paths.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry {
namespace {

constexpr size_t longest_path = 400; // instructions, which a scout runs in less than a call's time
constexpr size_t most_steps = 2000;

// What a path has computed, in terms of the values at its start. Null is a value that is not known.
class Knowledge {
  public:
    explicit Knowledge(const IoCall &start) : count(start.count()) {
        values[start.call] = count;
    }

    [[nodiscard]] Value *value_of(Value *value) const {
        const auto found = values.find(value);
        return found == values.end() ? value : found->second;
    }

    void enter(BasicBlock &block, const BasicBlock *from) {
        SmallVector<Value *> incoming;
        for (const PHINode &phi : block.phis())
            incoming.push_back(value_of(phi.getIncomingValueForBlock(from)));
        for (auto [phi, value] : zip(block.phis(), incoming))
            values[&phi] = value;
        for (Instruction &instruction : make_range(block.getFirstNonPHIIt(), block.end()))
            values[&instruction] = evaluate(instruction);
    }

  private:
    static bool keeps_counts(const Value *value) {
        return isa<TruncInst, ZExtInst, SExtInst>(value) &&
               value->getType()->getIntegerBitWidth() >= 32;
    }

    static Value *uncast(Value *value) {
        while (value && value->getType()->isIntegerTy() && keeps_counts(value))
            value = cast<Instruction>(value)->getOperand(0);
        return value;
    }

    [[nodiscard]] bool is_count(Value *value) const {
        return value && !isa<Constant>(count) && uncast(value) == uncast(count);
    }

    // The count is taken to be positive, and to fit an int.
    Value *evaluate_with_count(Instruction &instruction, ArrayRef<Value *> operands) const {
        if (!instruction.getType()->isIntegerTy() || operands.empty() || !is_count(operands[0]))
            return nullptr;
        if (keeps_counts(&instruction))
            return operands[0];
        const bool is_twice = operands.size() == 2 && is_count(operands[1]);
        if (is_twice && instruction.getOpcode() == Instruction::Sub)
            return Constant::getNullValue(instruction.getType());
        const auto *compare = dyn_cast<ICmpInst>(&instruction);
        if (compare && is_twice)
            return ConstantInt::getBool(instruction.getType(), compare->isTrueWhenEqual());
        const auto *bound = compare ? dyn_cast_or_null<ConstantInt>(operands[1]) : nullptr;
        if (!bound || bound->getBitWidth() < 32)
            return nullptr;
        const unsigned bits = bound->getBitWidth();
        const ConstantRange counts(APInt(bits, 1), APInt(bits, INT32_MAX));
        if (counts.icmp(compare->getPredicate(), bound->getValue()))
            return ConstantInt::getTrue(instruction.getType());
        return counts.icmp(compare->getInversePredicate(), bound->getValue())
                   ? ConstantInt::getFalse(instruction.getType())
                   : nullptr;
    }

    Value *evaluate(Instruction &instruction) const {
        using namespace PatternMatch;
        if (Value *result = nullptr; match(&instruction, m_SMax(m_Value(result), m_Zero())))
            if (uncast(value_of(result)) == uncast(count))
                return value_of(result);
        if (instruction.mayReadOrWriteMemory() || instruction.isTerminator() ||
            isa<CallBase>(instruction))
            return nullptr;
        SmallVector<Value *> operands;
        for (Value *operand : instruction.operands())
            operands.push_back(value_of(operand));
        if (Value *value = evaluate_with_count(instruction, operands))
            return value;
        for (auto [value, original] : zip(operands, instruction.operands()))
            if (!value || value->getType() != original->getType())
                return nullptr;
        return simplifyInstructionWithOperands(&instruction, operands,
                                               {instruction.getModule()->getDataLayout()});
    }

    Value *count;
    SmallDenseMap<Value *, Value *, 32> values;
};

SmallVector<BasicBlock *> likely_successors(BasicBlock &block, const Knowledge &knowledge) {
    Instruction *end = block.getTerminator();
    if (auto *invoke = dyn_cast<InvokeInst>(end))
        return {invoke->getNormalDest()};
    if (auto *branch = dyn_cast<BranchInst>(end); branch && branch->isConditional())
        if (auto *known = dyn_cast_or_null<ConstantInt>(knowledge.value_of(branch->getCondition())))
            return {branch->getSuccessor(known->isZero())};
    if (auto *choice = dyn_cast<SwitchInst>(end)) {
        auto *known = dyn_cast_or_null<ConstantInt>(knowledge.value_of(choice->getCondition()));
        if (known && known->getType() == choice->getCondition()->getType())
            return {choice->findCaseValue(known)->getCaseSuccessor()};
        // Such a switch is for 0 and -1.
        if (knowledge.value_of(choice->getCondition()) && !known &&
            all_of(choice->cases(),
                   [](auto &each) { return each.getCaseValue()->getSExtValue() <= 0; }))
            return {choice->getDefaultDest()};
    }
    return SmallVector<BasicBlock *>(successors(&block));
}

class Search {
  public:
    Search(Bar bars, function_ref<std::string(const IoCall &)> mismatches)
        : bar(bars), mismatch(mismatches) {}

    // `obstacle` is the first on the way here. The search goes on past it, to learn whether it
    // matters.
    void leave(BasicBlock &block, const Knowledge &knowledge, size_t length,
               const std::string &obstacle) {
        for (BasicBlock *next : likely_successors(block, knowledge)) {
            path.emplace_back(&block, next);
            arrive(*next, knowledge, length + next->size(), obstacle);
            path.pop_back();
        }
    }

    Paths paths;

  private:
    void arrive(BasicBlock &block, Knowledge knowledge, size_t length, std::string obstacle) {
        if (++steps > most_steps || (!obstacle.empty() && !explored.insert(&block).second))
            return;
        if (obstacle.empty())
            obstacle = length > longest_path ? "too much code" : bar(&block);
        if (const auto call = call_in(block)) {
            reach(*call, obstacle);
        } else if (any_of(drop_end(path),
                          [&block](const Edge &edge) { return edge.second == &block; })) {
            if (paths.refusal.empty())
                paths.refusal = "another loop comes before the next call";
        } else {
            knowledge.enter(block, path.back().first);
            leave(block, knowledge, length, obstacle);
        }
    }

    void reach(const IoCall &call, const std::string &obstacle) {
        const std::string refusal =
            obstacle.empty() ? mismatch(call) : obstacle + " comes before the next call";
        if (!refusal.empty()) {
            paths.refusal = refusal;
            return;
        }
        paths.edges.insert(path.begin(), path.end());
    }

    Bar bar;
    function_ref<std::string(const IoCall &)> mismatch;
    SmallVector<Edge> path;
    SmallPtrSet<BasicBlock *, 16> explored;
    size_t steps = 0;
};

} // namespace

std::optional<IoCall> call_in(const BasicBlock &block) {
    return as_io_call(block.front());
}

Paths follow_success(const IoCall &start, Bar bar,
                     function_ref<std::string(const IoCall &)> mismatch) {
    Search search(bar, mismatch);
    search.leave(*start.call->getParent(), Knowledge(start), 0, "");
    return std::move(search.paths);
}

} // namespace ferry
