#include "cluster/pass.h"

#include "cluster/cursors.h"
#include "cluster/focus.h"
#include "cluster/inlining.h"
#include "cluster/scout.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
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

const char *equivalent_of(const Region &region) {
    static constexpr std::array names{"writev",     "sendmsg", "pwritev", "one fwrite",
                                      "one fwrite", "readv",   "preadv",  "copy_file_range"};
    return names.at(region.operation);
}

class Clusterer {
  public:
    Clusterer(Function &changed, FunctionAnalysisManager &results)
        : function(changed), analyses(results), remarks(&changed, nullptr) {}

    bool run() {
        if (const char *why = why_untouchable(function)) {
            for (const IoCall &call : io_calls())
                refuse(call, why);
            return false;
        }
        const bool has_cursors = place_cursors();
        SmallVector<IoCall> starts;
        for (const IoCall &call : io_calls()) {
            if (const char *why = why_cold(*call.call, analyses))
                refusals[call.call] = why;
            else if (call.operation != FERRY_SEEK)
                starts.push_back(call);
        }
        const auto calls = io_calls();
        const auto regions = starts.empty() ? SmallVector<Region>() : find_regions(starts);
        for (const IoCall &call : calls)
            if (!clustered.contains(call.call))
                refuse(call, refusals.lookup(call.call));
        if (!regions.empty())
            emit_clusters(function, regions, *places,
                          analyses.getResult<DominatorTreeAnalysis>(function));
        const bool has_changed = has_cursors || !starts.empty();
        if (!regions.empty())
            simplify(function, analyses);
        return has_changed;
    }

  private:
    // In an order in which a call comes before those that it leads to.
    SmallVector<IoCall> io_calls() {
        SmallVector<IoCall> calls;
        for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
            for (const Instruction &instruction : *block)
                if (const auto call = as_io_call(instruction))
                    calls.push_back(*call);
        return calls;
    }

    bool place_cursors() {
        SmallVector<WeakVH> seeks;
        for (const IoCall &call : io_calls())
            if (call.operation == FERRY_SEEK && !why_cold(*call.call, analyses))
                seeks.emplace_back(call.call);
        bool placed = false;
        for (Value *value : seeks) {
            const auto seek = value ? as_io_call(*cast<Instruction>(value)) : std::nullopt;
            if (!seek)
                continue;
            const Cursor cursor = find_cursor(*seek, analyses.getResult<LoopAnalysis>(function));
            if (!cursor.refusal.empty()) {
                refusals[seek->call] = cursor.refusal;
                continue;
            }
            for (CallBase *call : cursor.calls) {
                refusals.erase(call);
                remarks.emit([&] {
                    return OptimizationRemark(cluster_pass_name, "Cursor", call)
                           << "clustered a loop's seeks and transfers into pread or pwrite";
                });
            }
            emit_cursor(cursor);
            placed = true;
        }
        return placed;
    }

    SmallVector<Region> find_regions(ArrayRef<IoCall> starts) {
        for (const IoCall &call : io_calls()) {
            give_own_block(*call.call);
            if (call.operation != FERRY_SEEK)
                call.call->addParamAttr(call.is_stream() ? 0 : 1, Attribute::NoCapture);
        }
        analyses.invalidate(function, PreservedAnalyses::none());
        places.emplace(function);
        SmallVector<Region> regions;
        for (const IoCall &start : starts) {
            // A scout from outside a loop serves only its first rounds.
            const auto serves = [&start](const Region &region) {
                return region.blocks.contains(start.call->getParent()) &&
                       (!is_on_cycle(region, start) || is_on_cycle(region, region.calls[0]));
            };
            if (any_of(regions, serves))
                continue;
            if (regions.size() == most_scouts)
                refusals[start.call] = "the function has too many clusters";
            else if (Region region = best_region(start); !region.edges.empty())
                accept(regions.emplace_back(std::move(region)));
        }
        return regions;
    }

    Region best_region(const IoCall &start) {
        AAResults &aliases = analyses.getResult<AAManager>(function);
        std::string refusal;
        if (start.operation == FERRY_READ) {
            Region copy = find_region(start, FERRY_COPY, *places, aliases);
            if (is_on_cycle(copy, start))
                return copy;
            for (const IoCall &write : drop_begin(copy.calls))
                refusal = refusals[write.call] = copy.refusals.lookup(write.call);
        }
        Region region = find_region(start, start.operation, *places, aliases);
        if (!refusal.empty())
            refusals[start.call] = "it starts no copy loop: after the write, " + refusal;
        else if (refusals.lookup(start.call).empty())
            refusals[start.call] = region.refusals.lookup(start.call);
        return region;
    }

    void accept(const Region &region) {
        for (const IoCall &call : region.calls) {
            if (!clustered.insert(call.call).second)
                continue;
            remarks.emit([&] {
                OptimizationRemark remark(cluster_pass_name, "Clustered", call.call);
                remark << "clustered " << call.name() << " into " << equivalent_of(region) << ": "
                       << ore::NV("Calls", region.calls.size())
                       << (region.calls.size() == 1 ? " call" : " calls")
                       << (is_on_cycle(region, call) ? ", across the rounds of a loop" : "");
                return remark;
            });
        }
    }

    void refuse(const IoCall &call, StringRef why) {
        remarks.emit([&] {
            return OptimizationRemarkMissed(cluster_pass_name, "NotClustered", call.call)
                   << call.name()
                   << " not clustered: " << (why.empty() ? "no other call follows it" : why);
        });
    }

    Function &function;
    FunctionAnalysisManager &analyses;
    OptimizationRemarkEmitter remarks;
    std::optional<Places> places;
    DenseMap<CallBase *, std::string> refusals;
    DenseSet<CallBase *> clustered;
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
