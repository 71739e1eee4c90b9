// What an instruction between two calls does, as far as it matters to making the second one early.
#pragma once

#include <llvm/IR/Instructions.h>

#include <string>

namespace ferry {

struct Effects {
    std::string obstacle; // why no call can move across it; empty if one can
    llvm::SmallVector<llvm::Value *, 2> reads;
    llvm::Value *writes = nullptr;
    bool is_scalar = false; // it only reads, and gives a value that fits a register
};

Effects effects_of(llvm::Instruction &instruction);

// Markers and hints, which a copy of the code can do without.
bool is_annotation(const llvm::Instruction &instruction);

std::string callee_text(const llvm::CallBase &call);

} // namespace ferry
