// Loops of seeks and reads or writes, which a cursor turns into pread and pwrite.
#pragma once

#include "cluster/calls.h"

#include <llvm/ADT/SetVector.h>

namespace llvm {
class LoopInfo;
}

namespace ferry {

struct Cursor {
    std::string refusal; // if there is one, the rest is of no use
    bool is_private = false;
    llvm::SetVector<llvm::CallBase *> calls;
    llvm::SetVector<llvm::Instruction *> settlings; // before these the kernel gets the offset
    llvm::SetVector<llvm::Instruction *> resets;    // before these it is forgotten
};

// Each call has a block of its own.
Cursor find_cursor(const IoCall &seek, const llvm::LoopInfo &loops);

// Replaces the calls. No block changes.
void emit_cursor(const Cursor &cursor);

} // namespace ferry
