#include "cluster/inlining.h"

#include "cluster/calls.h"
#include "cluster/effects.h"
#include "cluster/focus.h"
#include "cluster/pass.h"
#include "cluster/walk.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace ferry {
namespace {

constexpr int deepest_wrappers = 3;
constexpr unsigned largest_wrapper = 150;
constexpr unsigned most_growth = 3000; // instructions, in one function

// Small functions that can get from their start to their end by calls that might be clustered.
class Wrappers {
  public:
    explicit Wrappers(Module &module) {
        SetVector<Function *> next = callers = callers_of_libc(module);
        for (int depth = 0; depth < deepest_wrappers; depth++) {
            next.remove_if(
                [this](Function *each) { return known.contains(each) || !wraps(*each); });
            for (Function *wrapper : next)
                add(*wrapper);
            next = callers_of(next.getArrayRef());
            callers.insert(next.begin(), next.end());
        }
        if (!by_type.empty())
            for (Function &function : module)
                callers.insert(&function);
    }

    // For a call through a pointer, one that it may well be.
    [[nodiscard]] Function *called_by(const Instruction &instruction) const {
        const auto *call = dyn_cast<CallBase>(&instruction);
        if (!call || call->isMustTailCall() || call->hasFnAttr(promoted))
            return nullptr;
        if (call->isIndirectCall())
            return by_type.lookup(call->getFunctionType());
        return known.contains(call->getCalledFunction()) ? call->getCalledFunction() : nullptr;
    }

    [[nodiscard]] bool does_io(const Instruction &instruction) const {
        return as_io_call(instruction) || called_by(instruction);
    }

    // A profile names the wrapper that made a call, and not what led to it.
    [[nodiscard]] bool leads_to_hot_call(const Instruction &instruction) const {
        return hot.contains(called_by(instruction));
    }

    static constexpr const char *promoted = "ferry-promoted";
    SetVector<Function *> callers; // of any of them, or of libc's

  private:
    void add(Function &wrapper) {
        known.insert(&wrapper);
        if (any_of(instructions(wrapper), [this](const Instruction &each) {
                return leads_to_hot_call(each) ||
                       (does_io(each) && is_marked_as_hot(cast<CallBase>(each)));
            }))
            hot.insert(&wrapper);
        if (wrapper.hasAddressTaken())
            by_type.try_emplace(wrapper.getFunctionType(), &wrapper);
    }

    bool wraps(Function &function) const {
        if (function.getInstructionCount() > largest_wrapper || function.isInterposable() ||
            function.isVarArg() || function.hasFnAttribute(Attribute::NoInline) ||
            why_untouchable(function) || !isInlineViable(function).isSuccess())
            return false;
        bool reaches_io = false;
        bool returns = false;
        const auto goes_on = [&](Instruction &instruction) {
            reaches_io |= does_io(instruction);
            returns |= isa<ReturnInst>(instruction);
            return does_io(instruction) || effects_of(instruction).obstacle.empty();
        };
        if (goes_on(function.front().front()))
            walk_from(function.front().front(), goes_on);
        return reaches_io && returns;
    }

    DenseSet<const Function *> known;
    DenseSet<const Function *> hot;
    DenseMap<const FunctionType *, Function *> by_type;
};

SetVector<CallBase *> calls_to_inline(Function &function, const Wrappers &wrappers,
                                      FunctionAnalysisManager &analyses) {
    SetVector<CallBase *> calls;
    for (Instruction &first : instructions(function)) {
        if (!wrappers.does_io(first))
            continue;
        walk_from(first, [&](Instruction &next) {
            if (!wrappers.does_io(next))
                return effects_of(next).obstacle.empty();
            for (Instruction *each : {&first, &next}) {
                const Function *wrapper = wrappers.called_by(*each);
                if (wrapper && wrapper != &function && !cast<CallBase>(each)->isNoInline() &&
                    AttributeFuncs::areInlineCompatible(function, *wrapper) &&
                    function.getFnAttribute("target-features") ==
                        wrapper->getFnAttribute("target-features") &&
                    (wrappers.leads_to_hot_call(first) ||
                     !why_cold(cast<CallBase>(first), analyses)))
                    calls.insert(cast<CallBase>(each));
            }
            return false;
        });
    }
    return calls;
}

void inline_call(CallBase *call, Function &wrapper, OptimizationRemarkEmitter &remarks) {
    const bool is_guess = call->isIndirectCall();
    if (is_guess && !isLegalToPromote(*call, &wrapper))
        return;
    remarks.emit([&] {
        return OptimizationRemark(cluster_pass_name, "Inlined", call)
               << "inlined " << ore::NV("Callee", demangle(wrapper.getName()))
               << (is_guess ? ", for when the pointer leads to it" : "");
    });
    if (is_guess) {
        CallBase &direct = promoteCallWithIfThenElse(*call, &wrapper);
        call->addFnAttr(Attribute::get(call->getContext(), Wrappers::promoted));
        call = &direct;
    }
    InlineFunctionInfo inlined;
    if (InlineFunction(*call, inlined, true).isSuccess())
        for (CallBase *each : inlined.InlinedCallSites)
            mark_as_hot(*each);
}

} // namespace

SmallVector<Function *> inline_wrappers(Module &module, FunctionAnalysisManager &analyses) {
    const Wrappers wrappers(module);
    SetVector<Function *> changed;
    for (Function *function : wrappers.callers) {
        if (function->isDeclaration() || why_untouchable(*function))
            continue;
        const unsigned most_instructions = function->getInstructionCount() + most_growth;
        for (int depth = 0; depth < deepest_wrappers; depth++) {
            const auto calls = calls_to_inline(*function, wrappers, analyses);
            if (calls.empty())
                break;
            OptimizationRemarkEmitter remarks(function, nullptr);
            for (CallBase *call : calls)
                if (function->getInstructionCount() < most_instructions)
                    inline_call(call, *wrappers.called_by(*call), remarks);
            analyses.invalidate(*function, PreservedAnalyses::none());
            changed.insert(function);
        }
    }
    return SmallVector<Function *>(changed.getArrayRef());
}

const char *why_untouchable(const Function &function) {
    if (function.hasOptNone())
        return "the function is not optimised";
    for (const auto sanitizer : {Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                                 Attribute::SanitizeMemory, Attribute::SanitizeThread})
        if (function.hasFnAttribute(sanitizer))
            return "a sanitizer checks each call";
    if (may_have_own_libc(function))
        return "with -fno-builtin or -ffreestanding it need not be libc's";
    return function.callsFunctionThatReturnsTwice() ? "the function calls setjmp or vfork"
                                                    : nullptr;
}

} // namespace ferry
