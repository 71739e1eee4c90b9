// Follows every path from an instruction.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>

namespace ferry {

// Calls `goes_on` for what can follow `start`, and follows a path while that gives true.
template <typename Visitor> void walk_from(llvm::Instruction &start, Visitor goes_on) {
    llvm::SmallPtrSet<llvm::BasicBlock *, 16> entered;
    llvm::SmallVector<llvm::Instruction *> passed{&start};
    while (!passed.empty()) {
        llvm::Instruction *last = passed.pop_back_val();
        if (llvm::Instruction *next = last->getNextNode()) {
            if (goes_on(*next))
                passed.push_back(next);
            continue;
        }
        for (llvm::BasicBlock *block : successors(last))
            if (entered.insert(block).second && goes_on(block->front()))
                passed.push_back(&block->front());
    }
}

} // namespace ferry
