// The instructions of a probe. They are inline assembly, so that the blocks, registers and frame of
// the function stay as they would be without.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace ferry {

// Of the budget, for so many instructions.
uint32_t units_of(double cost);

enum class Layout { fast, small };

// Where a function has its budget: in the thread's variable, or in one of its own that is `held`.
class Budget {
  public:
    explicit Budget(const llvm::Function &function);

    // Takes `amount` off, and lets the handlers run if nothing is left.
    void charge(llvm::IRBuilderBase &builder, llvm::Value *amount, llvm::AllocaInst *held,
                Layout layout) const;

    llvm::Value *get(llvm::IRBuilderBase &builder, llvm::AllocaInst *held = nullptr) const;
    void set(llvm::IRBuilderBase &builder, llvm::Value *value) const;

  private:
    // In `text`, {} stands for the operands: the input and the variable.
    llvm::Value *access(llvm::IRBuilderBase &builder, llvm::StringRef text, llvm::Value *input,
                        const std::string &more_clobbers) const;

    bool is_in_program; // and not in a library
    std::string thunk;
    std::string clobbers;
};

} // namespace ferry
