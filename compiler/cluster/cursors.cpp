#include "cluster/cursors.h"

#include "cluster/effects.h"
#include "cluster/paths.h"
#include "cluster/walk.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>

#include <cstdio>

using namespace llvm;

namespace ferry {
namespace {

bool is_absolute_seek(const Instruction &instruction) {
    const auto call = as_io_call(instruction);
    const auto *whence = call && call->operation == FERRY_SEEK
                             ? dyn_cast<ConstantInt>(call->call->getArgOperand(2))
                             : nullptr;
    return whence && whence->equalsInt(SEEK_SET);
}

bool uses_offset(const IoCall &call) {
    return call.operation == FERRY_SEEK || call.operation == FERRY_READ ||
           call.operation == FERRY_WRITE;
}

bool calls_one_of(const Value &value, std::initializer_list<StringRef> names) {
    const auto *call = dyn_cast<CallBase>(&value);
    return call && is_contained(names, library_name(*call));
}

bool keeps_descriptor(const Instruction &user) {
    return as_io_call(user) ||
           calls_one_of(user, {"close", "fstat", "fstat64", "fsync", "fdatasync", "ftruncate",
                               "ftruncate64", "posix_fadvise", "posix_fadvise64"});
}

// The function has opened it, and gives the number to nobody.
bool is_private(const Value &descriptor) {
    const auto keeps_it = [](const Use &use) {
        const auto *user = cast<Instruction>(use.getUser());
        return isa<ICmpInst>(user) || (keeps_descriptor(*user) && use.getOperandNo() == 0);
    };
    return calls_one_of(descriptor, {"open", "open64", "openat", "openat64", "__open_2",
                                     "__open64_2", "mkstemp", "mkstemp64"}) &&
           all_of(descriptor.uses(), keeps_it);
}

// Why it may use an offset, or let another thread or process use one. Empty if it cannot.
std::string reach_of(Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (isa<ReturnInst, ResumeInst>(instruction))
        return "the function's end";
    if (instruction.isVolatile() || instruction.isAtomic())
        return effects_of(instruction).obstacle;
    if (!call || effects_of(instruction).obstacle.empty())
        return "";
    const bool only_computes = !call->isInlineAsm() && call->willReturn() && call->doesNotThrow() &&
                               (call->onlyReadsMemory() || call->onlyAccessesArgMemory());
    return only_computes || calls_one_of(*call, {"rand", "rand_r", "random", "lrand48", "drand48",
                                                 "malloc", "calloc", "free"})
               ? ""
               : callee_text(*call);
}

// Its loop ends with the first full success.
bool only_retries(const IoCall &call) {
    const auto no_bar = [](BasicBlock *) { return std::string(); };
    const auto only_itself = [&call](const IoCall &next) -> std::string {
        return next.call == call.call ? "" : "another call";
    };
    return call.operation != FERRY_SEEK && follow_success(call, no_bar, only_itself).edges.empty();
}

class Finder {
  public:
    Finder(const IoCall &first, const LoopInfo &all_loops) : seek(first), loops(all_loops) {
        cursor.is_private = is_private(*seek.handle());
        if (cursor.is_private && may_be_inherited())
            cursor.is_private = false;
        cursor.calls.insert(seek.call);
    }

    Cursor find() {
        bool repeats = false;
        walk_from(*seek.call, [&](Instruction &instruction) {
            repeats |= &instruction == seek.call;
            return visit(instruction);
        });
        const bool transfers = any_of(cursor.calls, [](CallBase *call) {
            return as_io_call(*call)->operation != FERRY_SEEK;
        });
        if (!repeats && !obstacle.empty())
            cursor.refusal = obstacle + " may use the offset before the next seek";
        else if (!repeats)
            cursor.refusal = "only a loop of seeks pays for asking what the descriptor is";
        else if (!transfers)
            cursor.refusal = "no read or write follows it";
        return std::move(cursor);
    }

  private:
    [[nodiscard]] bool is_on_descriptor(const IoCall &call) const {
        return cursor.is_private ? call.handle() == seek.handle() : may_share_handle(seek, call);
    }

    bool visit(Instruction &instruction) {
        const auto call = as_io_call(instruction);
        const Loop *loop = loops.getLoopFor(seek.call->getParent());
        if (call && is_on_descriptor(*call) && uses_offset(*call)) {
            // Those of another loop are better off as a vector.
            if (!loop || !loop->contains(&instruction) ||
                (loops.getLoopFor(instruction.getParent()) != loop && !only_retries(*call)))
                return settle(instruction, "");
            cursor.calls.insert(call->call);
            return true;
        }
        if (cursor.is_private && ends_descriptor(instruction)) {
            cursor.resets.insert(&instruction);
            return false;
        }
        const std::string reach = reach_of(instruction);
        // A function that forks would share even a private offset.
        if (reach.empty() || (cursor.is_private && !is_offset_used_after(instruction)))
            return true;
        return settle(instruction, loop && loop->contains(&instruction) ? reach : "");
    }

    bool settle(Instruction &instruction, const std::string &why) {
        cursor.settlings.insert(&instruction);
        if (obstacle.empty())
            obstacle = why;
        return false;
    }

    [[nodiscard]] bool ends_descriptor(const Instruction &instruction) const {
        return &instruction == seek.handle() ||
               (calls_one_of(instruction, {"close"}) && instruction.getOperand(0) == seek.handle());
    }

    [[nodiscard]] bool is_offset_used_after(Instruction &start) const {
        bool is_used = false;
        walk_from(start, [&](Instruction &instruction) {
            const auto call = as_io_call(instruction);
            if (!call || !is_on_descriptor(*call) || !uses_offset(*call))
                return !ends_descriptor(instruction);
            is_used |= !is_absolute_seek(instruction);
            return false;
        });
        return is_used;
    }

    [[nodiscard]] bool leads_to_seek(Instruction &start) const {
        bool leads = false;
        walk_from(start, [&](Instruction &instruction) {
            leads |= &instruction == seek.call;
            return !ends_descriptor(instruction);
        });
        return leads;
    }

    // After a fork, one process may make the seeks and the other use the offset that they leave.
    [[nodiscard]] bool may_be_inherited() const {
        bool may = false;
        walk_from(*cast<Instruction>(seek.handle()), [&](Instruction &instruction) {
            may = may || (isa<CallBase>(instruction) && !ends_descriptor(instruction) &&
                          !keeps_descriptor(instruction) && !reach_of(instruction).empty() &&
                          is_offset_used_after(instruction) && leads_to_seek(instruction));
            return !may && !ends_descriptor(instruction);
        });
        return may;
    }

    const IoCall seek;
    const LoopInfo &loops;
    Cursor cursor;
    std::string obstacle;
};

void replace_call(const IoCall &call, Value *state, bool is_private) {
    IRBuilder<> builder(call.call);
    SmallVector<Value *> arguments{state};
    arguments.append(call.call->arg_begin(), call.call->arg_begin() + 3);
    if (call.operation == FERRY_SEEK)
        arguments.push_back(builder.getInt32(is_private));
    if (call.reads())
        arguments.push_back(call.limit() ? call.limit() : builder.getInt64(-1));
    const FunctionCallee callee =
        runtime_function(builder,
                         call.reads()                   ? "ferry_cursor_read"
                         : call.operation == FERRY_SEEK ? "ferry_cursor_seek"
                                                        : "ferry_cursor_write",
                         builder.getInt64Ty(), arguments);
    auto *invoke = dyn_cast<InvokeInst>(call.call);
    Value *result =
        invoke ? static_cast<Value *>(builder.CreateInvoke(callee, invoke->getNormalDest(),
                                                           invoke->getUnwindDest(), arguments))
               : builder.CreateCall(callee, arguments);
    call.call->replaceAllUsesWith(result);
    call.call->eraseFromParent();
}

} // namespace

Cursor find_cursor(const IoCall &seek, const LoopInfo &loops) {
    Cursor cursor;
    cursor.refusal = "it is not from the start of the file";
    return is_absolute_seek(*seek.call) ? Finder(seek, loops).find() : cursor;
}

void emit_cursor(const Cursor &cursor) {
    BasicBlock &entry = cursor.calls.front()->getFunction()->getEntryBlock();
    IRBuilder<> builder(&entry, entry.begin());
    Type *type = ArrayType::get(builder.getInt64Ty(), sizeof(ferry_cursor) / sizeof(int64_t));
    Value *state = builder.CreateAlloca(type, nullptr, "cursor");
    builder.CreateStore(Constant::getNullValue(type), state);
    for (Instruction *instruction : cursor.resets)
        IRBuilder<>(instruction).CreateStore(Constant::getNullValue(type), state);
    for (Instruction *instruction : cursor.settlings) {
        builder.SetInsertPoint(instruction);
        call_runtime(builder, "ferry_cursor_settle", builder.getVoidTy(), state);
    }
    for (CallBase *call : cursor.calls)
        if (const auto io = as_io_call(*call))
            replace_call(*io, state, cursor.is_private);
}

} // namespace ferry
