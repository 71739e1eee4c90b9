#include "interrupt/costs.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry {
namespace {

constexpr double call_cost = 6;
constexpr double division_cost = 20;
constexpr double atomic_cost = 30;
constexpr double library_cost = 40;
constexpr double slow_library_cost = 100;
constexpr double bytes_per_instruction = 16;

Summary plain(double cost) {
    return {cost, cost, false};
}

bool jumps(const IntrinsicInst &call) {
    return returns_twice(call) || call.getIntrinsicID() == Intrinsic::eh_sjlj_longjmp;
}

double cost_of_intrinsic(const IntrinsicInst &call) {
    if (const auto *memory = dyn_cast<MemIntrinsic>(&call)) {
        const auto *length = dyn_cast<ConstantInt>(memory->getLength());
        return length ? 2 + static_cast<double>(length->getLimitedValue(1 << 24)) /
                                bytes_per_instruction
                      : library_cost;
    }
    switch (call.getIntrinsicID()) {
    case Intrinsic::sqrt:
        return division_cost;
    case Intrinsic::cos:
    case Intrinsic::exp:
    case Intrinsic::exp2:
    case Intrinsic::log:
    case Intrinsic::log10:
    case Intrinsic::log2:
    case Intrinsic::pow:
    case Intrinsic::sin:
        return slow_library_cost;
    default:
        return call.isAssumeLikeIntrinsic() ? 0 : 2;
    }
}

double cost_of_operation(const Instruction &instruction) {
    if (instruction.isAtomic() && !isa<LoadInst, StoreInst>(instruction))
        return atomic_cost;
    switch (instruction.getOpcode()) {
    case Instruction::Alloca:
    case Instruction::BitCast:
    case Instruction::ExtractValue:
    case Instruction::Freeze:
    case Instruction::GetElementPtr:
    case Instruction::IntToPtr:
    case Instruction::PHI:
    case Instruction::PtrToInt:
    case Instruction::SExt:
    case Instruction::Trunc:
    case Instruction::ZExt:
        return 0;
    case Instruction::SDiv:
    case Instruction::SRem:
    case Instruction::UDiv:
    case Instruction::URem:
        return isa<Constant>(instruction.getOperand(1)) ? 4 : division_cost;
    case Instruction::FDiv:
        return division_cost;
    case Instruction::FAdd:
    case Instruction::FMul:
    case Instruction::FSub:
        return 2;
    default:
        return 1;
    }
}

} // namespace

Summary Costs::of_call(const CallBase &call) const {
    const Function *callee = call.getCalledFunction();
    if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&call); intrinsic && !jumps(*intrinsic))
        return plain(cost_of_intrinsic(*intrinsic));
    if (call.isInlineAsm())
        return plain(call_cost);
    Summary summary = summaries.lookup(callee);
    LibFunc known{};
    const auto is_function = [](const Use &argument) { return isa<Function>(argument); };
    if (callee && callee->isDeclaration() && library.getLibFunc(*callee, known) &&
        known != LibFunc_qsort && none_of(call.args(), is_function))
        summary =
            plain(call.getType()->isFloatingPointTy() || callee->isVarArg() ? slow_library_cost
                                                                            : library_cost);
    summary.expected += call_cost;
    summary.longest += call_cost;
    return summary;
}

Summary Costs::of(const Instruction &instruction) const {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call ? of_call(*call) : plain(cost_of_operation(instruction));
}

bool returns_twice(const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && (call->hasFnAttr(Attribute::ReturnsTwice) ||
                    call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp);
}

bool takes_unknown_time(const Instruction &instruction) {
    static const StringSet<> names{
        "accept",
        "accept4",
        "clock_nanosleep",
        "connect",
        "epoll_pwait",
        "epoll_wait",
        "fdatasync",
        "fsync",
        "nanosleep",
        "pause",
        "poll",
        "ppoll",
        "pread",
        "pread64",
        "pselect",
        "pthread_barrier_wait",
        "pthread_cond_timedwait",
        "pthread_cond_wait",
        "pthread_join",
        "pwrite",
        "pwrite64",
        "read",
        "readv",
        "recv",
        "recvfrom",
        "recvmsg",
        "sched_yield",
        "select",
        "sem_wait",
        "send",
        "sendfile",
        "sendmsg",
        "sendto",
        "sleep",
        "syscall",
        "system",
        "usleep",
        "wait",
        "waitpid",
        "write",
        "writev",
        "__read_chk",
    };
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return callee && callee->isDeclaration() && names.contains(callee->getName());
}

} // namespace ferry
