// The calls into libc that can be clustered, and the calls into Ferry that stand in for them.
#pragma once

#include "api/cluster/abi.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace ferry {

struct IoCall {
    llvm::CallBase *call;
    ferry_operation operation;
    bool is_fortified; // its last argument is the buffer's size

    [[nodiscard]] bool is_stream() const {
        return operation == FERRY_FWRITE || operation == FERRY_FWRITE_UNLOCKED;
    }
    [[nodiscard]] bool reads() const {
        return operation == FERRY_READ || operation == FERRY_PREAD;
    }
    [[nodiscard]] llvm::Value *handle() const {
        return call->getArgOperand(is_stream() ? 3 : 0);
    }
    [[nodiscard]] llvm::Value *buffer() const {
        return call->getArgOperand(is_stream() ? 0 : 1);
    }
    // What a full success returns.
    [[nodiscard]] llvm::Value *count() const {
        return call->getArgOperand(2);
    }
    // The flags or the offset, or null.
    [[nodiscard]] llvm::Value *extra() const;
    // Or null.
    [[nodiscard]] llvm::Value *limit() const {
        return is_fortified ? call->getArgOperand(call->arg_size() - 1) : nullptr;
    }
    // As the programmer wrote it.
    [[nodiscard]] const char *name() const;
};

std::optional<IoCall> as_io_call(const llvm::Instruction &instruction);
llvm::SetVector<llvm::Function *> callers_of(llvm::ArrayRef<llvm::Function *> callees);
llvm::SetVector<llvm::Function *> callers_of_libc(llvm::Module &module); // by such calls

// The name of a function that is only declared, or else nothing.
llvm::StringRef library_name(const llvm::CallBase &call);

// Whether two calls are likely to name one descriptor or stream. Only the run can tell for certain.
bool may_share_handle(const IoCall &first, const IoCall &second);

// By -fno-builtin, in general or for one of these calls.
bool may_have_own_libc(const llvm::Function &function);

// A second run of the pass, in a link, leaves such a call alone.
void mark_as_done(llvm::CallBase &call);

// One of api/cluster/abi.h.
llvm::FunctionCallee runtime_function(llvm::IRBuilderBase &builder, llvm::StringRef name,
                                      llvm::Type *result, llvm::ArrayRef<llvm::Value *> arguments);

// A call of one that cannot unwind.
llvm::CallInst *call_runtime(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                             llvm::ArrayRef<llvm::Value *> arguments);

// One at which the thread may be cancelled, as it may at `original`. `builder` must be at the end
// of a block, and may be in a new one afterwards.
llvm::CallBase *call_runtime_like(const llvm::CallBase &original, llvm::IRBuilderBase &builder,
                                  llvm::StringRef name, llvm::Type *result,
                                  llvm::ArrayRef<llvm::Value *> arguments);

} // namespace ferry
