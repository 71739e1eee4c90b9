#include "interrupt/placement.h"

#include "interrupt/strips.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

using namespace llvm;

namespace ferry {
namespace {

constexpr double tight_loop = 16;  // for a round; in a longer one, a probe in a register is lost
constexpr double short_loop = 100; // in a longer one, so is a probe in memory
constexpr double short_function = 40;
constexpr double longest_exact_loop = 3000; // all rounds, whose cost is well known
constexpr double remainder_rounds = 4;
constexpr double rare_calls = 0.5;    // for a round
constexpr size_t most_held_calls = 8; // each adds code
constexpr unsigned dispatcher_ways = 16;

// What does a vectorised loop's last few rounds. The vector loop itself counts from a constant.
bool is_remainder(const Loop &loop) {
    const auto starts_at_constant = [&loop](const PHINode &phi) {
        return phi.getType()->isIntegerTy() &&
               isa<Constant>(phi.getIncomingValueForBlock(loop.getLoopPreheader()));
    };
    const auto resumes = [&loop](const PHINode &phi) {
        return isa<PHINode, SelectInst>(phi.getIncomingValueForBlock(loop.getLoopPreheader()));
    };
    return getBooleanLoopAttribute(&loop, "llvm.loop.isvectorized") && loop.getLoopPreheader() &&
           none_of(loop.getHeader()->phis(), starts_at_constant) &&
           any_of(loop.getHeader()->phis(), resumes);
}

// The vectoriser marks one so unless it may have to do all rounds, for arrays that overlap. It also
// does all if their number overflows, which it cannot in 64 bits.
bool is_short_remainder(const Loop &loop, ScalarEvolution &evolution) {
    const auto counts_widely = [&evolution](PHINode &phi) {
        return (phi.getType()->isPointerTy() || phi.getType()->isIntegerTy(64)) &&
               isa<SCEVAddRecExpr>(evolution.getSCEV(&phi));
    };
    return is_remainder(loop) &&
           getBooleanLoopAttribute(&loop, "llvm.loop.unroll.runtime.disable") &&
           any_of(loop.getHeader()->phis(), counts_widely);
}

class Placer {
  public:
    Placer(Function &placed, const Marks &all_marks, const Costs &all_costs,
           FunctionAnalysisManager &analyses)
        : function(placed), marks(all_marks), order(&placed),
          loops(analyses.getResult<LoopAnalysis>(placed)),
          dominators(analyses.getResult<DominatorTreeAnalysis>(placed)),
          evolution(analyses.getResult<ScalarEvolutionAnalysis>(placed)),
          frequencies(analyses.getResult<BlockFrequencyAnalysis>(placed)) {
        for (BasicBlock *block : order) {
            Load &load = loads[block];
            for (const Instruction &instruction : *block) {
                const Summary cost = all_costs.of(instruction);
                load.expected += cost.expected;
                load.longest += cost.longest;
                load.calls += cost.uses_budget || takes_unknown_time(instruction);
            }
        }
    }

    Placement place(bool charges_itself) {
        if (charges_itself)
            add_probe(&function.getEntryBlock());
        for (BasicBlock *block : order)
            if (marks.required.contains(block) ||
                (isa<IndirectBrInst>(block->getTerminator()) && is_on_cycle(block)))
                add_probe(block);
        const auto outer_first = loops.getLoopsInPreorder();
        for (Loop *loop : reverse(outer_first))
            place_in_loop(*loop);
        break_other_cycles();
        break_recursion();
        break_long_paths();
        share_out_costs();
        if (!function.hasOptNone())
            choose_holdings();
        choose_hot();
        placement.summary.uses_budget =
            !placement.probes.empty() || !placement.counted.empty() ||
            any_of(make_second_range(loads), [](const Load &load) { return load.calls > 0; });
        return std::move(placement);
    }

  private:
    struct Load {
        double expected = 0;
        double longest = 0;
        size_t calls = 0; // that use the budget
    };

    void add_probe(BasicBlock *block) {
        if (!marks.silent.contains(block))
            placement.probes.insert({block, 0});
    }

    // How often the block runs each time that `owner` does.
    double share(const BasicBlock *block, const BasicBlock *owner) const {
        const auto frequency = [this](const BasicBlock *each) {
            return static_cast<double>(frequencies.getBlockFreq(each).getFrequency());
        };
        return std::min(frequency(block) / std::max(frequency(owner), 1.0), 1.0);
    }

    // The loop has no probe inside, and what stands before it pays for it.
    [[nodiscard]] bool is_paid_outside(const Loop *loop) const {
        return folded.contains(loop) || placement.counted.contains(const_cast<Loop *>(loop));
    }

    [[nodiscard]] bool is_paid_back_edge(const BasicBlock *from, const BasicBlock *to) const {
        const Loop *loop = loops.getLoopFor(to);
        return loop && loop->getHeader() == to && loop->contains(from) && is_paid_outside(loop);
    }

    [[nodiscard]] bool checks(BasicBlock *block) const {
        Loop *loop = loops.getLoopFor(block);
        return placement.probes.contains(block) ||
               (loop && loop->getHeader() == block && placement.counted.contains(loop));
    }

    // On one without a probe.
    bool is_on_cycle(BasicBlock *start) const {
        Blocks reached;
        for (size_t i = 0; i <= reached.size(); i++) {
            BasicBlock *block = i == 0 ? start : reached[i - 1];
            for (BasicBlock *next : successors(block))
                if (!checks(next) && !is_paid_back_edge(block, next) && reached.insert(next) &&
                    next == start)
                    return true;
        }
        return false;
    }

    // One round of a loop whose inner loops are all folded.
    [[nodiscard]] Load round_of(const Loop &loop) const {
        Load round;
        for (BasicBlock *block : loop.blocks()) {
            const Load load = loops.getLoopFor(block) == &loop ? loads.lookup(block) : Load();
            round.expected += share(block, loop.getHeader()) * load.expected;
            round.longest += load.longest;
            round.calls += loads.lookup(block).calls;
        }
        for (const Loop *inner : loop) {
            round.expected +=
                share(entrance_of(*inner), loop.getHeader()) * folded.lookup(inner).expected;
            round.longest += folded.lookup(inner).longest;
        }
        return round;
    }

    static BasicBlock *entrance_of(const Loop &loop) {
        return loop.getLoopPreheader() ? loop.getLoopPreheader() : loop.getHeader();
    }

    [[nodiscard]] bool is_plain(const Loop &loop) const {
        const auto is_special = [this](BasicBlock *block) {
            return placement.probes.contains(block) || marks.silent.contains(block);
        };
        return loop.getLoopPreheader() && none_of(loop.blocks(), is_special) &&
               all_of(loop, [this](const Loop *inner) { return folded.contains(inner); }) &&
               none_of(loop.blocks(),
                       [&](BasicBlock *block) { return has_stray_back_edge(block); });
    }

    // Of a cycle with more than one entry, which is no loop to LLVM.
    [[nodiscard]] bool has_stray_back_edge(BasicBlock *block) const {
        return any_of(successors(block), [&](BasicBlock *next) {
            return loads.find(next) <= loads.find(block) && !dominators.dominates(next, block);
        });
    }

    void place_in_loop(Loop &loop) {
        if (is_plain(loop)) {
            const Load round = round_of(loop);
            const unsigned most_rounds = evolution.getSmallConstantMaxTripCount(&loop);
            const bool is_exact = evolution.getSmallConstantTripCount(&loop);
            const double rounds = is_exact ? most_rounds : (most_rounds + 1) / 2.0;
            if (most_rounds &&
                most_rounds * round.longest <= (is_exact ? longest_exact_loop : longest_path)) {
                folded[&loop] = {rounds * round.expected, most_rounds * round.longest};
                return;
            }
            if (is_short_remainder(loop, evolution) &&
                remainder_rounds * round.longest <= longest_path) {
                folded[&loop] = {remainder_rounds * round.expected,
                                 remainder_rounds * round.longest};
                return;
            }
            if (round.expected <= tight_loop && !is_remainder(loop) &&
                round.longest <= longest_path && !round.calls && can_strip(loop, evolution)) {
                placement.counted[&loop] = std::max(round.expected, 1.0);
                return;
            }
        }
        add_probe(loop.getHeader());
    }

    void break_other_cycles() {
        for (BasicBlock *block : order)
            for (BasicBlock *next : successors(block))
                if (loads.find(next) <= loads.find(block) && !is_paid_back_edge(block, next) &&
                    !checks(next) && is_on_cycle(next))
                    add_probe(next);
    }

    void break_recursion() {
        for (BasicBlock *block : order) {
            const auto comes_before = [&](const auto &probe) {
                return dominators.dominates(probe.first, block);
            };
            const auto calls_itself = [this](const Instruction &each) {
                return calls(each, function.getName());
            };
            if (any_of(*block, calls_itself) && none_of(placement.probes, comes_before))
                add_probe(outside_paid_loops(block));
        }
    }

    [[nodiscard]] BasicBlock *outside_paid_loops(BasicBlock *block) const {
        for (const Loop *loop = loops.getLoopFor(block); loop && is_paid_outside(loop);
             loop = loop->getParentLoop())
            block = loop->getLoopPreheader();
        return block;
    }

    // A folded loop counts as a whole at its header.
    [[nodiscard]] Load load_of(BasicBlock *block) const {
        const Loop *loop = loops.getLoopFor(block);
        if (!loop || !is_paid_outside(loop))
            return loads.lookup(block);
        const bool is_outermost = !loop->getParentLoop() || !is_paid_outside(loop->getParentLoop());
        return is_outermost && block == loop->getHeader() ? folded.lookup(loop) : Load();
    }

    void break_long_paths() {
        DenseMap<BasicBlock *, double> lengths; // at the end of each
        for (BasicBlock *block : order) {
            double before = 0;
            for (BasicBlock *from : predecessors(block))
                before = std::max(before, lengths.lookup(from));
            const Loop *loop = loops.getLoopFor(block);
            const double own = load_of(block).longest;
            if (before + own > longest_path && own >= 2 && !(loop && is_paid_outside(loop)))
                add_probe(block);
            lengths[block] = own + (checks(block) ? 0 : before);
            if (succ_empty(block))
                placement.summary.longest =
                    std::max(placement.summary.longest, std::min(lengths[block], longest_path));
        }
    }

    // The probe that comes before the block in each round of its loop. Null for the callers'.
    BasicBlock *owner_of(BasicBlock *block) {
        if (placement.probes.contains(block) || block->isEntryBlock())
            return placement.probes.contains(block) ? block : nullptr;
        BasicBlock *owner = owners.lookup(dominators.getNode(block)->getIDom()->getBlock());
        while (owner && loops.getLoopFor(owner) && !loops.getLoopFor(owner)->contains(block))
            owner = owners.lookup(
                dominators.getNode(loops.getLoopFor(owner)->getHeader())->getIDom()->getBlock());
        return owner;
    }

    void share_out_costs() {
        for (BasicBlock *block : order) {
            BasicBlock *owner = owners[block] = owner_of(block);
            const Loop *loop = loops.getLoopFor(block);
            const BasicBlock *entered = loop && folded.contains(loop) ? entrance_of(*loop) : block;
            const double cost =
                share(entered, owner ? owner : &function.getEntryBlock()) * load_of(block).expected;
            (owner ? placement.probes[owner] : placement.summary.expected) += cost;
        }
        if (placement.probes.contains(&function.getEntryBlock()))
            placement.summary.longest = 0;
    }

    static bool dispatches(const BasicBlock *block) {
        return block->getTerminator()->getNumSuccessors() >= dispatcher_ways;
    }

    [[nodiscard]] bool gains_by_holding(const Loop &loop) const {
        double calls_each_round = 0;
        size_t all_calls = 0;
        for (BasicBlock *block : loop.blocks()) {
            calls_each_round +=
                share(block, loop.getHeader()) * static_cast<double>(loads.lookup(block).calls);
            all_calls += loads.lookup(block).calls;
        }
        return !is_remainder(loop) && loop.getLoopPreheader() && loop.hasDedicatedExits() &&
               placement.probes.contains(loop.getHeader()) &&
               placement.probes.lookup(loop.getHeader()) <= short_loop &&
               calls_each_round <= rare_calls &&
               (all_calls <= most_held_calls || any_of(loop.blocks(), dispatches));
    }

    void choose_hot() {
        for (const auto &[block, cost] : placement.probes) {
            const Loop *loop = loops.getLoopFor(block);
            const bool comes_often =
                loop ? cost <= short_loop && !is_remainder(*loop) : cost <= short_function;
            if (dispatches(block) || (comes_often && !function.hasOptSize()))
                placement.hot.insert(block);
        }
    }

    void hold_in(Loop &loop) {
        if (gains_by_holding(loop))
            placement.holdings.push_back({&loop, Blocks(loop.block_begin(), loop.block_end())});
        else
            for (Loop *inner : loop)
                hold_in(*inner);
    }

    void choose_holdings() {
        const auto is_threaded = [this](BasicBlock *block) {
            return isa<IndirectBrInst>(block->getTerminator()) && placement.probes.contains(block);
        };
        if (none_of(order, is_threaded)) {
            for (Loop *loop : loops)
                hold_in(*loop);
            return;
        }
        Holding &whole = placement.holdings.emplace_back(Holding{nullptr, {}});
        for (BasicBlock *block : order)
            if (!succ_empty(block))
                whole.blocks.insert(block);
    }

    Function &function;
    const Marks &marks;
    ReversePostOrderTraversal<Function *> order;
    LoopInfo &loops;
    DominatorTree &dominators;
    ScalarEvolution &evolution;
    BlockFrequencyInfo &frequencies;
    MapVector<BasicBlock *, Load> loads; // in that order
    DenseMap<const Loop *, Load> folded; // short ones, each as a whole
    DenseMap<BasicBlock *, BasicBlock *> owners;
    Placement placement;
};

} // namespace

Placement place_probes(Function &function, bool charges_itself, const Costs &costs,
                       FunctionAnalysisManager &analyses) {
    // What has to follow an invoke needs a block that nothing else leads to.
    for (BasicBlock &block : function)
        if (isa<InvokeInst>(block.getTerminator()))
            SplitCriticalEdge(block.getTerminator(), 0);
    analyses.invalidate(function, PreservedAnalyses::none());
    analyses.invalidate(function, LoopSimplifyPass().run(function, analyses));
    const Marks marks = split_at_marks(function, costs);
    analyses.invalidate(function, PreservedAnalyses::none());
    return Placer(function, marks, costs, analyses).place(charges_itself);
}

} // namespace ferry
