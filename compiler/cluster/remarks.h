// Says what became of each call in the source, once, however many copies the optimiser has made.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstrTypes.h>

#include <string>

namespace ferry {

class Remarks {
  public:
    // Of the copies of one call, the highest is reported.
    enum Verdict { cold, refused, clustered };

    void add(const llvm::CallBase &call, Verdict verdict, std::string text);
    void emit(llvm::Function &function) const;

  private:
    struct Remark {
        Verdict verdict;
        std::string text;
        llvm::DebugLoc location;
    };

    llvm::MapVector<const void *, Remark> remarks;
};

} // namespace ferry
