#include "cluster/pass.h"

#include "cluster/cursors.h"
#include "cluster/effects.h"
#include "cluster/focus.h"
#include "cluster/inlining.h"
#include "cluster/remarks.h"
#include "cluster/scout.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
using namespace llvm;

namespace ferry {
namespace {

constexpr size_t most_scouts = 64; // in a function

void simplify(Function &function, FunctionAnalysisManager &analyses) {
    analyses.invalidate(function, PreservedAnalyses::none());
    FunctionPassManager passes;
    passes.addPass(SROAPass(SROAOptions::PreserveCFG));
    passes.addPass(EarlyCSEPass());
    passes.addPass(InstCombinePass());
    passes.addPass(SimplifyCFGPass());
    passes.run(function, analyses);
}

void give_own_block(CallBase &call) {
    if (auto *invoke = dyn_cast<InvokeInst>(&call)) {
        BasicBlock *next = invoke->getNormalDest();
        auto *between = BasicBlock::Create(call.getContext(), "", call.getFunction(), next);
        BranchInst::Create(next, between);
        next->replacePhiUsesWith(call.getParent(), between);
        invoke->setNormalDest(between);
    } else {
        call.getParent()->splitBasicBlock(call.getNextNode());
    }
    call.getParent()->splitBasicBlock(&call);
}

// LLVM does not know this of all that a scout can run, such as the fortified sprintf.
void mark_as_not_capturing(CallBase &call) {
    const auto io = as_io_call(call);
    const Effects effects = effects_of(call);
    for (const Use &argument : call.args())
        if (io ? io->operation != FERRY_SEEK && argument.get() == io->buffer()
               : !call.getType()->isPointerTy() && (argument.get() == effects.writes ||
                                                    is_contained(effects.reads, argument.get())))
            call.addParamAttr(argument.getOperandNo(), Attribute::NoCapture);
}

const char *equivalent_of(const Region &region) {
    static constexpr std::array names{"writev",     "sendmsg", "pwritev", "one fwrite",
                                      "one fwrite", "readv",   "preadv",  "copy_file_range"};
    return names.at(region.operation);
}

class Clusterer {
  public:
    Clusterer(Function &changed, FunctionAnalysisManager &results)
        : function(changed), analyses(results) {}

    bool run() {
        const bool has_changed = cluster();
        remarks.emit(function);
        return has_changed;
    }

  private:
    bool cluster() {
        const char *untouchable = why_untouchable(function);
        for (const IoCall &call : io_calls()) {
            if (const char *why = untouchable ? untouchable : why_cold(*call.call, analyses))
                refuse(call, Remarks::cold, why);
            else
                hot.insert(call.call);
        }
        if (hot.empty())
            return false;
        prepare();
        place_cursors();
        SmallVector<IoCall> starts = io_calls();
        erase_if(starts, [this](const IoCall &call) {
            return call.operation == FERRY_SEEK || !hot.contains(call.call);
        });
        analyses.invalidate(function, PreservedAnalyses::none());
        Places places(function);
        const auto regions = find_regions(starts, places);
        for (const IoCall &call : io_calls())
            if (hot.contains(call.call))
                refuse(call, Remarks::refused, refusals.lookup(call.call));
        if (!regions.empty()) {
            emit_clusters(function, regions, places,
                          analyses.getResult<DominatorTreeAnalysis>(function));
            simplify(function, analyses);
        }
        return true;
    }

    void prepare() {
        for (const IoCall &call : io_calls())
            give_own_block(*call.call);
        for (Instruction &instruction : instructions(function))
            if (auto *call = dyn_cast<CallBase>(&instruction))
                mark_as_not_capturing(*call);
        analyses.invalidate(function, PreservedAnalyses::none());
    }

    // In an order in which a call comes before those that it leads to.
    SmallVector<IoCall> io_calls() {
        SmallVector<IoCall> calls;
        for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
            for (const Instruction &instruction : *block)
                if (const auto call = as_io_call(instruction))
                    calls.push_back(*call);
        return calls;
    }

    void place_cursors() {
        SmallVector<WeakVH> seeks;
        for (const IoCall &call : io_calls())
            if (call.operation == FERRY_SEEK && hot.contains(call.call))
                seeks.emplace_back(call.call);
        for (Value *value : seeks) {
            const auto seek = value ? as_io_call(*cast<Instruction>(value)) : std::nullopt;
            if (!seek)
                continue;
            const Cursor cursor = find_cursor(*seek, analyses.getResult<LoopAnalysis>(function));
            if (!cursor.refusal.empty()) {
                refusals[seek->call] = cursor.refusal;
                continue;
            }
            for (CallBase *call : cursor.calls)
                remarks.add(*call, Remarks::clustered,
                            "clustered a loop's seeks and transfers into pread or pwrite");
            emit_cursor(cursor);
        }
    }

    SmallVector<Region> find_regions(ArrayRef<IoCall> starts, Places &places) {
        SmallVector<Region> regions;
        for (const IoCall &start : starts) {
            // A scout from outside a loop serves only its first rounds.
            const auto serves = [&start](const Region &region) {
                return region.blocks.contains(start.call->getParent()) &&
                       !is_on_cycle(region, start, region.calls[0].call->getParent());
            };
            if (any_of(regions, serves))
                continue;
            if (regions.size() == most_scouts)
                refusals[start.call] = "the function has too many clusters";
            else if (Region region = best_region(start, places); !region.edges.empty())
                accept(regions.emplace_back(std::move(region)));
        }
        return regions;
    }

    Region best_region(const IoCall &start, Places &places) {
        AAResults &aliases = analyses.getResult<AAManager>(function);
        if (start.operation == FERRY_READ) {
            Region copy = find_region(start, FERRY_COPY, places, aliases);
            if (is_on_cycle(copy, start))
                return copy;
            explain_broken_copy(copy, start);
        }
        Region region = find_region(start, start.operation, places, aliases);
        refusals.try_emplace(start.call, region.refusals.lookup(start.call));
        return region;
    }

    // This tells more than that a read and a write make no vector.
    void explain_broken_copy(const Region &copy, const IoCall &read) {
        if (const std::string why = copy.refusals.lookup(read.call);
            copy.calls.size() == 1 && !why.empty() && !StringRef(why).starts_with(wrong_kind))
            refusals[read.call] = why;
        for (const IoCall &write : drop_begin(copy.calls)) {
            if (const std::string why = copy.refusals.lookup(write.call); !why.empty()) {
                refusals[write.call] = why;
                refusals[read.call] = "it starts no copy loop: after the write, " + why;
            }
        }
    }

    void accept(const Region &region) {
        const size_t count = region.calls.size();
        for (const IoCall &call : region.calls)
            remarks.add(*call.call, Remarks::clustered,
                        formatv("clustered {0} into {1}: {2} {3}{4}", call.name(),
                                equivalent_of(region), count, count == 1 ? "call" : "calls",
                                is_on_cycle(region, call) ? ", across the rounds of a loop" : ""));
    }

    void refuse(const IoCall &call, Remarks::Verdict verdict, StringRef why) {
        remarks.add(*call.call, verdict,
                    formatv("{0} not clustered: {1}", call.name(),
                            why.empty() ? "no other call follows it if it succeeds" : why));
    }

    Function &function;
    FunctionAnalysisManager &analyses;
    Remarks remarks;
    DenseSet<CallBase *> hot;
    DenseMap<CallBase *, std::string> refusals;
};

} // namespace

PreservedAnalyses ClusterPass::run(Module &module, ModuleAnalysisManager &analyses) {
    const Triple target(module.getTargetTriple());
    if (target.getArch() != Triple::x86_64 || target.getEnvironment() != Triple::GNU ||
        callers_of_libc(module).empty())
        return PreservedAnalyses::all();
    auto &of_functions =
        analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    bool has_changed = false;
    for (Function *function : inline_wrappers(module, of_functions)) {
        simplify(*function, of_functions);
        has_changed = true;
    }
    for (Function *function : callers_of_libc(module)) {
        if (Clusterer(*function, of_functions).run()) {
            of_functions.invalidate(*function, PreservedAnalyses::none());
            has_changed = true;
        }
    }
    return has_changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace ferry
