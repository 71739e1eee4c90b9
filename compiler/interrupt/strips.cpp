#include "interrupt/strips.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace ferry {
namespace {

constexpr int64_t largest_at_once = 512; // a loop that costs no more is charged before it starts

struct Counter {
    Value *value = nullptr;
    const SCEVAddRecExpr *recurrence = nullptr;
};

Counter counter_of(const Loop &loop, ScalarEvolution &evolution) {
    const auto *branch = dyn_cast<BranchInst>(loop.getLoopLatch()->getTerminator());
    const auto *test =
        branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    for (Value *operand : test ? test->operands() : User::const_op_range(nullptr, nullptr)) {
        const auto *recurrence = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(operand));
        if (recurrence && recurrence->getLoop() == &loop && recurrence->isAffine() &&
            isa<SCEVConstant>(recurrence->getOperand(1)) &&
            evolution.getTypeSizeInBits(operand->getType()) >= 32 &&
            evolution.getTypeSizeInBits(operand->getType()) <= 64)
            return {operand, recurrence};
    }
    return {};
}

const SCEV *last_value(const Counter &counter, ScalarEvolution &evolution) {
    return counter.recurrence->evaluateAtIteration(
        evolution.getBackedgeTakenCount(counter.recurrence->getLoop()), evolution);
}

} // namespace

bool can_strip(const Loop &loop, ScalarEvolution &evolution) {
    if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch() ||
        !loop.isInnermost())
        return false;
    const Counter counter = counter_of(loop, evolution);
    const SCEV *rounds = evolution.getBackedgeTakenCount(&loop);
    if (!counter.value || isa<SCEVCouldNotCompute>(rounds) ||
        evolution.getTypeSizeInBits(rounds->getType()) > 64)
        return false;
    // With a huge step the counter could come to a strip's last value more than once.
    const APInt &step = cast<SCEVConstant>(counter.recurrence->getOperand(1))->getAPInt();
    const SCEVExpander expander(evolution, evolution.getDataLayout(), "");
    const Instruction *place = loop.getLoopPreheader()->getTerminator();
    return counter.recurrence->hasNoSelfWrap() && !step.isZero() && step.abs().ult(1 << 20) &&
           expander.isSafeToExpandAt(rounds, place) &&
           expander.isSafeToExpandAt(last_value(counter, evolution), place);
}

Strip count_rounds(Loop &loop, ScalarEvolution &evolution) {
    const Counter counter = counter_of(loop, evolution);
    SCEVExpander expander(evolution, evolution.getDataLayout(), "strip");
    Instruction *place = loop.getLoopPreheader()->getTerminator();
    const auto *test =
        cast<ICmpInst>(cast<BranchInst>(loop.getLoopLatch()->getTerminator())->getCondition());
    Value *bound = test->getOperand(test->getOperand(0) == counter.value ? 1 : 0);
    const bool ends_at_bound =
        test->isEquality() && loop.isLoopInvariant(bound) &&
        loop.contains(loop.getLoopLatch()->getTerminator()->getSuccessor(0)) ==
            (test->getPredicate() == ICmpInst::ICMP_NE);
    const SCEV *rounds = evolution.getNoopOrZeroExtend(evolution.getBackedgeTakenCount(&loop),
                                                       Type::getInt64Ty(place->getContext()));
    return {&loop, counter.value,
            cast<SCEVConstant>(counter.recurrence->getOperand(1))->getAPInt().getSExtValue(),
            ends_at_bound ? bound
                          : expander.expandCodeFor(last_value(counter, evolution),
                                                   counter.value->getType(), place),
            expander.expandCodeFor(rounds, rounds->getType(), place)};
}

// preheader: a short loop is charged, and its strip is the whole of it
// strip:     as many rounds as the budget has left
// loop:      ends at the strip's last value
// stop:      on to the exit, or the rest starts again at `strip`
void emit_strips(const Strip &strip, double round_cost, const Budget &budget, AllocaInst *held) {
    BasicBlock *preheader = strip.loop->getLoopPreheader();
    BasicBlock *header = strip.loop->getHeader();
    BasicBlock *latch = strip.loop->getLoopLatch();
    BasicBlock *exit = strip.loop->getExitBlock();
    LLVMContext &context = header->getContext();
    const auto make_block = [&](const char *name, BasicBlock *before) {
        return BasicBlock::Create(context, name, header->getParent(), before);
    };
    BasicBlock *whole = make_block("strip.whole", header);
    BasicBlock *next = make_block("strip.next", header);
    BasicBlock *entry = make_block("strip.entry", header);
    BasicBlock *stop = make_block("strip.stop", exit);
    BasicBlock *again = make_block("strip.again", exit);
    const int64_t cost = units_of(round_cost);
    MDNode *usually = MDBuilder(context).createBranchWeights(15, 1);

    IRBuilder<> builder(preheader->getTerminator());
    const auto charge_for = [&](Value *rounds_less_one) {
        Value *rounds = builder.CreateAdd(
            builder.CreateTrunc(rounds_less_one, builder.getInt32Ty()), builder.getInt32(1));
        return builder.CreateMul(rounds, builder.getInt32(cost));
    };
    builder.CreateCondBr(
        builder.CreateICmpULT(strip.rounds, builder.getInt64(largest_at_once / cost)), whole, next,
        usually);
    preheader->getTerminator()->eraseFromParent();

    builder.SetInsertPoint(whole);
    budget.charge(builder, charge_for(strip.rounds), held, Layout::fast);
    builder.CreateBr(entry);

    for (PHINode &phi : header->phis()) {
        Value *first = phi.getIncomingValueForBlock(preheader);
        PHINode *resumed = IRBuilder<>(next).CreatePHI(phi.getType(), 2);
        resumed->addIncoming(first, preheader);
        resumed->addIncoming(phi.getIncomingValueForBlock(latch), again);
        PHINode *start = IRBuilder<>(entry).CreatePHI(phi.getType(), 2);
        start->addIncoming(first, whole);
        start->addIncoming(resumed, next);
        phi.setIncomingValueForBlock(preheader, start);
    }
    header->replacePhiUsesWith(preheader, entry);

    builder.SetInsertPoint(next);
    PHINode *rounds = builder.CreatePHI(builder.getInt64Ty(), 2);
    Value *left = builder.CreateBinaryIntrinsic(Intrinsic::smax, budget.get(builder, held),
                                                builder.getInt32(0));
    Value *affordable =
        builder.CreateZExt(builder.CreateUDiv(left, builder.getInt32(cost)), builder.getInt64Ty());
    Value *taken = builder.CreateBinaryIntrinsic(Intrinsic::umin, rounds, affordable);
    Value *rest = builder.CreateSub(rounds, taken);
    Value *back = builder.CreateMul(rest, builder.getInt64(-strip.step));
    Type *type = strip.last->getType();
    Value *limit = type->isPointerTy()
                       ? builder.CreatePtrAdd(strip.last, back)
                       : builder.CreateAdd(strip.last, builder.CreateTrunc(back, type));
    // This leaves the budget just short of its end. The strip's last round is charged when it is
    // over.
    budget.charge(
        builder,
        builder.CreateMul(builder.CreateTrunc(taken, builder.getInt32Ty()), builder.getInt32(cost)),
        held, Layout::small);
    builder.CreateBr(entry);

    builder.SetInsertPoint(entry);
    const auto either = [&](Value *if_whole, Value *if_strip) {
        PHINode *phi = builder.CreatePHI(if_whole->getType(), 2);
        phi->addIncoming(if_whole, whole);
        phi->addIncoming(if_strip, next);
        return phi;
    };
    limit = either(strip.last, limit);
    rest = either(builder.getInt64(0), rest);
    builder.CreateBr(header);

    auto *branch = cast<BranchInst>(latch->getTerminator());
    builder.SetInsertPoint(branch);
    branch->setCondition(builder.CreateICmp(branch->getSuccessor(0) == header ? ICmpInst::ICMP_NE
                                                                              : ICmpInst::ICMP_EQ,
                                            strip.counter, limit));
    branch->replaceSuccessorWith(exit, stop);
    exit->replacePhiUsesWith(latch, stop);

    builder.SetInsertPoint(stop);
    builder.CreateCondBr(builder.CreateIsNull(rest), exit, again, usually);

    builder.SetInsertPoint(again);
    budget.charge(builder, builder.getInt32(cost), held, Layout::small);
    rounds->addIncoming(strip.rounds, preheader);
    rounds->addIncoming(builder.CreateSub(rest, builder.getInt64(1)), again);
    builder.CreateBr(next);
}

} // namespace ferry
