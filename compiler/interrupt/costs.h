// Estimates of what code costs, in instructions. The runtime learns their scale, so only their
// proportions matter.
#pragma once

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class CallBase;
class Function;
class Instruction;
class TargetLibraryInfo;
} // namespace llvm

namespace ferry {

// What a function leaves to its callers to charge.
struct Summary {
    double expected = 0;
    double longest = 0; // path without a probe
    bool uses_budget = true;
};

class Costs {
  public:
    Costs(const llvm::DenseMap<const llvm::Function *, Summary> &known,
          const llvm::TargetLibraryInfo &info)
        : summaries(known), library(info) {}

    [[nodiscard]] Summary of(const llvm::Instruction &instruction) const;

  private:
    [[nodiscard]] Summary of_call(const llvm::CallBase &call) const;

    const llvm::DenseMap<const llvm::Function *, Summary> &summaries;
    const llvm::TargetLibraryInfo &library;
};

bool returns_twice(const llvm::Instruction &instruction);

// A call that enters the kernel, and may stay there.
bool takes_unknown_time(const llvm::Instruction &instruction);

} // namespace ferry
