// The memory that a function uses.
#pragma once

#include "cluster/calls.h"

#include <llvm/ADT/DenseSet.h>

namespace ferry {

// Who can see the memory that a pointer leads to.
struct Place {
    enum Kind {
        constant,
        local,     // a variable whose address never leaves the function
        error,     // errno
        variable,  // any other, which another thread may see
        elsewhere, // other processes may see it too
    } kind = elsewhere;
    llvm::Value *object = nullptr; // if it is always the same one
    uint64_t size = 0;             // of that, if it is known
};

// Its answers stay as they first were, although a scout hands addresses to the plan.
class Places {
  public:
    explicit Places(llvm::Function &function);

    Place of(llvm::Value *pointer);

    // A load that the scout makes for the program: by the time the program gets there, the later
    // calls have been made, and others may have changed the memory in answer.
    bool is_recalled(llvm::Instruction &instruction);

    // The bytes of a read can wait in the plan if its buffer is known to exist.
    bool stages(const IoCall &call);

  private:
    Place of_object(const llvm::Value *object);

    const llvm::DataLayout &layout;
    llvm::DenseMap<const llvm::Value *, Place> known;
    llvm::DenseSet<const llvm::Value *> stored_to;
};

} // namespace ferry
