#include "cluster/effects.h"

#include "cluster/calls.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry {
namespace {

Effects obstacle(const std::string &what) {
    Effects effects;
    effects.obstacle = what;
    return effects;
}

// Only conversions that read nothing but their arguments, and store nothing.
bool is_simple_format(StringRef format) {
    for (format = format.drop_until([](char c) { return c == '%'; }); !format.empty();
         format = format.drop_front().drop_until([](char c) { return c == '%'; })) {
        format = format.drop_front().ltrim("0123456789.-+ #*hljzt");
        if (format.empty() || !StringRef("%diouxXcspfeg").contains(format.front()))
            return false;
    }
    return true;
}

std::optional<Effects> effects_of_printing(CallBase &call) {
    const unsigned format_at = StringSwitch<unsigned>(library_name(call))
                                   .Case("sprintf", 1)
                                   .Case("snprintf", 2)
                                   .Case("__sprintf_chk", 3)
                                   .Case("__snprintf_chk", 4)
                                   .Default(0);
    StringRef format;
    if (!format_at || call.arg_size() <= format_at ||
        !getConstantStringInfo(call.getArgOperand(format_at), format) ||
        !is_simple_format(format) ||
        format.contains('p')) // a copy of a variable has another address
        return std::nullopt;
    Effects effects;
    effects.writes = call.getArgOperand(0);
    for (Value *argument : drop_begin(call.args(), format_at + 1))
        if (argument->getType()->isPointerTy())
            effects.reads.push_back(argument);
    return effects;
}

Effects effects_of_call(CallBase &call) {
    Effects effects;
    if (auto *memory = dyn_cast<MemIntrinsic>(&call)) {
        if (memory->isVolatile())
            return obstacle("a volatile access");
        effects.writes = memory->getRawDest();
        if (auto *transfer = dyn_cast<MemTransferInst>(memory))
            effects.reads.push_back(transfer->getRawSource());
        return effects;
    }
    const StringRef name = library_name(call);
    if (!isa<CallInst>(call) || call.isInlineAsm())
        return obstacle(callee_text(call));
    if (name == "strlen" && call.arg_size() == 1) {
        effects.reads.push_back(call.getArgOperand(0));
        return effects;
    }
    // Any other function may take long, even if it has no effect.
    if (name == "__errno_location" ||
        (isa<IntrinsicInst>(call) && call.doesNotAccessMemory() && !call.mayHaveSideEffects()))
        return effects;
    return effects_of_printing(call).value_or(obstacle(callee_text(call)));
}

} // namespace

bool is_annotation(const Instruction &instruction) {
    const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    return intrinsic && intrinsic->isAssumeLikeIntrinsic() && intrinsic->getType()->isVoidTy();
}

std::string callee_text(const CallBase &call) {
    if (const Function *callee = call.getCalledFunction())
        return "a call of " + demangle(callee->getName());
    return call.isInlineAsm() ? "inline assembly" : "a call through a pointer";
}

Effects effects_of(Instruction &instruction) {
    Effects effects;
    if (is_annotation(instruction))
        return effects;
    if (auto *call = dyn_cast<CallBase>(&instruction))
        return effects_of_call(*call);
    if (instruction.isVolatile())
        return obstacle("a volatile access");
    if (instruction.isAtomic())
        return obstacle("an atomic operation");
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
        const Type *type = load->getType();
        effects.reads.push_back(load->getPointerOperand());
        effects.is_scalar = type->isPointerTy() || type->isDoubleTy() || type->isFloatTy() ||
                            (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
        effects.writes = store->getPointerOperand();
    } else if (instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects() ||
               instruction.isEHPad() || isa<AllocaInst>(instruction) ||
               (instruction.isTerminator() && !isa<BranchInst, SwitchInst>(instruction))) {
        return obstacle(std::string("an instruction `") + instruction.getOpcodeName() + "`");
    }
    return effects;
}

} // namespace ferry
