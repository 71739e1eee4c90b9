#include "cluster/calls.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>

#include <array>

using namespace llvm;

namespace ferry {
namespace {

constexpr const char *done_attribute = "ferry-clustered";

struct Known {
    StringLiteral name;
    ferry_operation operation;
    StringLiteral parameters; // p for a pointer, i for 32 bits, l for 64
};

constexpr std::array known_calls{
    Known{"write", FERRY_WRITE, "ipl"},
    Known{"send", FERRY_SEND, "ipli"},
    Known{"pwrite", FERRY_PWRITE, "ipll"},
    Known{"pwrite64", FERRY_PWRITE, "ipll"},
    Known{"fwrite", FERRY_FWRITE, "pllp"},
    Known{"fwrite_unlocked", FERRY_FWRITE_UNLOCKED, "pllp"},
    Known{"read", FERRY_READ, "ipl"},
    Known{"__read_chk", FERRY_READ, "ipll"},
    Known{"pread", FERRY_PREAD, "ipll"},
    Known{"pread64", FERRY_PREAD, "ipll"},
    Known{"__pread_chk", FERRY_PREAD, "iplll"},
    Known{"__pread64_chk", FERRY_PREAD, "iplll"},
    Known{"lseek", FERRY_SEEK, "ili"},
    Known{"lseek64", FERRY_SEEK, "ili"},
};

bool has_type(const FunctionType &type, StringRef parameters) {
    const auto matches = [](const Type *parameter, char letter) {
        return letter == 'p' ? parameter->isPointerTy()
                             : parameter->isIntegerTy(letter == 'i' ? 32 : 64);
    };
    return !type.isVarArg() && type.getReturnType()->isIntegerTy(64) &&
           type.getNumParams() == parameters.size() &&
           std::equal(type.param_begin(), type.param_end(), parameters.begin(), matches);
}

// Both are computed or loaded in the same way.
bool is_same_value(const Value *first, const Value *second, int depth = 0) {
    const auto *one = dyn_cast<Instruction>(first);
    const auto *other = dyn_cast<Instruction>(second);
    if (first == second || !one || !other || depth > 4)
        return first == second;
    if (isa<PHINode>(one) || isa<PHINode>(other))
        return true;
    return one->isSameOperationAs(other) && !isa<CallBase>(one) && !isa<AllocaInst>(one) &&
           std::equal(one->op_begin(), one->op_end(), other->op_begin(),
                      [depth](Value *a, Value *b) { return is_same_value(a, b, depth + 1); });
}

} // namespace

Value *IoCall::extra() const {
    const bool has_one =
        operation == FERRY_SEND || operation == FERRY_PWRITE || operation == FERRY_PREAD;
    return has_one ? call->getArgOperand(3) : nullptr;
}

const char *IoCall::name() const {
    return find_if(known_calls, [this](const Known &each) { return each.operation == operation; })
        ->name.data();
}

static std::optional<ferry_operation> operation_of(const Function &callee) {
    for (const Known &known : known_calls)
        if (callee.isDeclaration() && callee.getName() == known.name &&
            has_type(*callee.getFunctionType(), known.parameters))
            return known.operation;
    return std::nullopt;
}

std::optional<IoCall> as_io_call(const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    const auto operation = callee ? operation_of(*callee) : std::nullopt;
    if (!operation || call->isMustTailCall() || call->hasOperandBundles() ||
        call->hasFnAttr(done_attribute))
        return std::nullopt;
    return IoCall{const_cast<CallBase *>(call), *operation, callee->getName().ends_with("_chk")};
}

StringRef library_name(const CallBase &call) {
    const Function *callee = call.getCalledFunction();
    return callee && callee->isDeclaration() ? callee->getName() : "";
}

bool may_share_handle(const IoCall &first, const IoCall &second) {
    return is_same_value(first.handle(), second.handle());
}

bool may_have_own_libc(const Function &function) {
    return function.hasFnAttribute("no-builtins") || any_of(known_calls, [&](const Known &known) {
               return function.hasFnAttribute(("no-builtin-" + known.name).str());
           });
}

void mark_as_done(CallBase &call) {
    call.addFnAttr(Attribute::get(call.getContext(), done_attribute));
}

SetVector<Function *> callers_of(ArrayRef<Function *> callees) {
    SetVector<Function *> callers;
    for (Function *callee : callees)
        for (User *user : callee->users())
            if (auto *call = dyn_cast<CallBase>(user))
                callers.insert(call->getFunction());
    return callers;
}

SetVector<Function *> callers_of_libc(Module &module) {
    SmallVector<Function *> callees;
    for (Function &function : module)
        if (operation_of(function))
            callees.push_back(&function);
    return callers_of(callees);
}

FunctionCallee runtime_function(IRBuilderBase &builder, StringRef name, Type *result,
                                ArrayRef<Value *> arguments) {
    SmallVector<Type *> parameters;
    for (const Value *argument : arguments)
        parameters.push_back(argument->getType());
    return builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        name, FunctionType::get(result, parameters, false));
}

CallInst *call_runtime(IRBuilderBase &builder, StringRef name, Type *result,
                       ArrayRef<Value *> arguments) {
    CallInst *call =
        builder.CreateCall(runtime_function(builder, name, result, arguments), arguments);
    call->setDoesNotThrow();
    return call;
}

CallBase *call_runtime_like(const CallBase &original, IRBuilderBase &builder, StringRef name,
                            Type *result, ArrayRef<Value *> arguments) {
    const FunctionCallee callee = runtime_function(builder, name, result, arguments);
    const auto *invoke = dyn_cast<InvokeInst>(&original);
    if (!invoke)
        return builder.CreateCall(callee, arguments);
    BasicBlock *from = builder.GetInsertBlock();
    auto *next = BasicBlock::Create(builder.getContext(), "", from->getParent());
    for (PHINode &phi : invoke->getUnwindDest()->phis())
        phi.addIncoming(phi.getIncomingValueForBlock(invoke->getParent()), from);
    CallBase *call = builder.CreateInvoke(callee, next, invoke->getUnwindDest(), arguments);
    builder.SetInsertPoint(next);
    return call;
}

} // namespace ferry
