#include "cluster/remarks.h"

#include "cluster/pass.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace ferry {
namespace {

// The line of a call in a wrapper does not tell which use of the wrapper is meant.
std::string callers_text(const DebugLoc &location) {
    std::string text;
    for (const DILocation *caller = location ? location.getInlinedAt() : nullptr; caller;
         caller = caller->getInlinedAt())
        text += ((text.empty() ? " (inlined at " : ", ") +
                 sys::path::filename(caller->getFilename()) + ":" + Twine(caller->getLine()))
                    .str();
    return text.empty() ? text : text + ")";
}

} // namespace

void Remarks::add(const CallBase &call, Verdict verdict, std::string text) {
    const DebugLoc &location = call.getDebugLoc();
    const Remark remark{verdict, std::move(text), location};
    const void *source = location ? static_cast<const void *>(location.get()) : &call;
    if (Remark &known = remarks.try_emplace(source, remark).first->second; known.verdict < verdict)
        known = remark;
}

void Remarks::emit(Function &function) const {
    OptimizationRemarkEmitter emitter(&function, nullptr);
    const BasicBlock *block = &function.front();
    for (const Remark &remark : make_second_range(remarks)) {
        const std::string text = remark.text + callers_text(remark.location);
        if (remark.verdict == clustered)
            emitter.emit([&] {
                return OptimizationRemark(cluster_pass_name, "Clustered", remark.location, block)
                       << text;
            });
        else
            emitter.emit([&] {
                return OptimizationRemarkMissed(cluster_pass_name, "NotClustered", remark.location,
                                                block)
                       << text;
            });
    }
}

} // namespace ferry
