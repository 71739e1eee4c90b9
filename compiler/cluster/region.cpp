#include "cluster/region.h"

#include "cluster/effects.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace ferry {
namespace {

constexpr size_t most_calls = 64;
constexpr size_t most_attempts = 32;

using Bans = DenseMap<BasicBlock *, std::string>;

bool are_different_objects(const Value *first, const Value *second) {
    const Value *one = getUnderlyingObject(first);
    const Value *other = getUnderlyingObject(second);
    return one != other && isIdentifiedObject(one) && isIdentifiedObject(other);
}

std::string mismatch(const IoCall &before, const IoCall &next, ferry_operation operation) {
    const auto wanted = operation != FERRY_COPY ? operation
                        : before.reads()        ? FERRY_WRITE
                                                : FERRY_READ;
    if (next.operation != wanted)
        return std::string(wrong_kind) + next.name();
    if (operation == FERRY_COPY && are_different_objects(before.buffer(), next.buffer()))
        return "the next call has another buffer";
    if (operation != FERRY_COPY && !may_share_handle(before, next))
        return next.is_stream() ? "the next call is on another stream"
                                : "the next call is on another descriptor";
    return "";
}

std::string first_obstacle(BasicBlock &block) {
    for (Instruction &instruction : block) {
        // A function's end is nothing that the programmer has put between two calls.
        if (as_io_call(instruction) || isa<ReturnInst, UnreachableInst>(instruction))
            continue;
        if (std::string obstacle = effects_of(instruction).obstacle; !obstacle.empty())
            return obstacle;
    }
    return "";
}

Region trace_region(const IoCall &start, ferry_operation operation, Bans &bans) {
    const auto bar = [&bans](BasicBlock *block) {
        const auto [place, is_new] = bans.try_emplace(block);
        if (is_new)
            place->second = first_obstacle(*block);
        return place->second;
    };
    Region region;
    region.operation = operation;
    region.calls.push_back(start);
    region.blocks.insert(start.call->getParent());
    for (size_t i = 0; i < region.calls.size() && region.calls.size() < most_calls; i++) {
        const IoCall call = region.calls[i];
        const Paths paths = follow_success(
            call, bar, [&](const IoCall &next) { return mismatch(call, next, operation); });
        region.refusals[call.call] = paths.refusal;

        for (const Edge &edge : paths.edges) {
            region.edges.insert(edge);
            if (region.blocks.insert(edge.second))
                if (const auto next = call_in(*edge.second))
                    region.calls.push_back(*next);
        }
    }
    return region;
}

// A block of a cycle that passes no call, in which a scout could stay for long. Or null.
BasicBlock *idle_cycle(const Region &region) {
    SetVector<BasicBlock *> left = region.blocks;
    left.remove_if([](BasicBlock *block) { return call_in(*block).has_value(); });
    const auto is_entered = [&](BasicBlock *block) {
        return any_of(predecessors(block), [&](BasicBlock *from) {
            return left.contains(from) && region.edges.contains({from, block});
        });
    };
    for (auto free = find_if_not(left, is_entered); free != left.end();
         free = find_if_not(left, is_entered))
        left.erase(free);
    return left.empty() ? nullptr : left.front();
}

struct Access {
    Instruction *instruction;
    Value *pointer;
    Place place;
};

bool may_be_errno(const Access &access) {
    return access.place.kind == Place::error ||
           (access.place.kind == Place::elsewhere && isa<LoadInst>(access.instruction) &&
            access.instruction->getType()->isIntegerTy(32));
}

// With -ffast-math, two copies of it may round differently.
bool is_inexact(const Instruction &instruction) {
    return isa<FPMathOperator>(instruction) && instruction.getFastMathFlags().any();
}

struct Hazard {
    BasicBlock *block;
    std::string what;
};

// Decides what the scout runs, and whether that gives what the program will. The scout skips all
// stores but those to its shadows, and the planned calls come before any of the program's accesses.
class Checker {
  public:
    Checker(Region &checked, Places &known, AAResults &results)
        : region(checked), places(known), aliases(results) {
        aliases.enableCrossIterationMode();
        for (BasicBlock *block : region.blocks)
            for (Instruction &instruction : *block)
                collect(instruction);
    }

    std::optional<Hazard> check() {
        for (BasicBlock *block : region.blocks) {
            need(block->getTerminator());
            for (Instruction &instruction : *block)
                if (as_io_call(instruction) || places.is_recalled(instruction))
                    need(&instruction);
        }
        while (!work.empty() && !hazard)
            follow(*work.pop_back_val());
        for (const Access &store : stores)
            check_store(store);
        for (const Access &load : loads)
            check_load(load);
        for (const Access &fill : fills)
            check_fill(fill);
        return hazard;
    }

  private:
    void collect(Instruction &instruction) {
        const auto access = [&](Value *pointer) {
            return Access{&instruction, pointer, places.of(pointer)};
        };
        if (const auto call = as_io_call(instruction)) {
            (call->reads() ? fills : loads).push_back(access(call->buffer()));
            return;
        }
        const Effects effects = effects_of(instruction);
        for (Value *pointer : effects.reads)
            loads.push_back(access(pointer));
        if (effects.writes)
            stores.push_back(access(effects.writes));
    }

    void need(Value *value) {
        auto *instruction = dyn_cast<Instruction>(value);
        if (instruction && region.blocks.contains(instruction->getParent()) &&
            region.needed.insert(instruction).second)
            work.push_back(instruction);
    }

    void follow(Instruction &instruction) {
        if (auto *phi = dyn_cast<PHINode>(&instruction)) {
            for (Use &incoming : phi->incoming_values())
                if (region.edges.contains({phi->getIncomingBlock(incoming), phi->getParent()}))
                    need(incoming);
            return;
        }
        if (is_inexact(instruction))
            hazard = {instruction.getParent(), "inexact arithmetic that a later call depends on"};
        for (Value *operand : instruction.operands())
            need(operand);
        for (const Access &access : concat<Access>(loads, stores))
            if (access.instruction == &instruction && access.place.kind == Place::local)
                shadow_if_stored(access);
    }

    void shadow_if_stored(const Access &access) {
        Value *object = access.place.object;
        const auto is_to_object = [object](const Access &store) {
            return store.place.object == object;
        };
        if (none_of(stores, is_to_object) || region.shadows.contains(object))
            return;
        if (!access.place.size || shadow_bytes + access.place.size > FERRY_SHADOW_BYTES ||
            cast<AllocaInst>(object)->getAlign() > FERRY_SHADOW_ALIGNMENT) {
            refuse(*find_if(stores, is_to_object), "a store to a buffer that is too large to copy");
            return;
        }
        region.shadows[object] = shadow_bytes;
        shadow_bytes = alignTo(shadow_bytes + access.place.size, FERRY_SHADOW_ALIGNMENT);
        for (const Access &store : make_filter_range(stores, is_to_object))
            need(store.instruction);
    }

    bool may_alias(const Access &first, const Access &second) {
        if (first.place.kind == Place::error || second.place.kind == Place::error)
            return may_be_errno(first) && may_be_errno(second);
        if (first.place.kind == Place::constant || second.place.kind == Place::constant)
            return false;
        const auto location = [](const Access &access) {
            // A call's own tags are not those of the bytes that it moves.
            const bool is_typed = isa<LoadInst, StoreInst>(access.instruction);
            AAMDNodes tags;
            tags.TBAA = is_typed ? access.instruction->getAAMetadata().TBAA : nullptr;
            return MemoryLocation::getBeforeOrAfter(access.pointer, tags);
        };
        return aliases.alias(location(first), location(second)) != AliasResult::NoAlias;
    }

    [[nodiscard]] bool is_needed(const Access &access) const {
        return region.needed.contains(access.instruction);
    }

    [[nodiscard]] bool is_shadowed(const Access &access) const {
        return region.shadows.contains(access.place.object);
    }

    bool is_staged_read(const Access &fill) {
        const auto call = as_io_call(*fill.instruction);
        return region.operation != FERRY_COPY && call && places.stages(*call);
    }

    void check_store(const Access &store) {
        if (store.place.kind == Place::elsewhere || store.place.kind == Place::constant)
            refuse(store, "a store that another thread or process may see");
        else if (is_needed(store) && !is_shadowed(store))
            refuse(store, "a store that a later call depends on");
        region.needs_one_thread |= store.place.kind == Place::variable;
        for (const Access &load : loads) {
            const bool is_seen = is_shadowed(store) && load.place.object == store.place.object;
            if (is_needed(load) && !is_seen && may_alias(store, load))
                refuse(store, as_io_call(*load.instruction)
                                  ? "a store that may change a call's buffer"
                                  : "a store that a later call depends on");
        }
    }

    void check_load(const Access &load) {
        if (as_io_call(*load.instruction) || places.is_recalled(*load.instruction))
            return;
        region.needs_one_thread |= load.place.kind == Place::variable;
        // Its address is checked when the scout gets there.
        if (load.place.kind == Place::elsewhere && !is_needed(load))
            refuse(load, "a load that another thread or process may affect");
    }

    void check_fill(const Access &fill) {
        const bool is_staged = is_staged_read(fill);
        for (const Access &other : concat<Access>(loads, stores)) {
            // The plan compares a recalled load's address. The write of a copy is part of it.
            if (as_io_call(*other.instruction) || places.is_recalled(*other.instruction))
                continue;
            if ((!is_staged || is_needed(other)) && may_alias(fill, other))
                refuse(other, is_staged ? "code that depends on the bytes that were read"
                                        : "code that may use the buffer");
        }
        for (const Access &other : fills)
            if (is_staged && !is_staged_read(other) && may_alias(fill, other))
                refuse(other.instruction == region.calls[0].call ? fill : other,
                       "a read that may fill the same buffer");
    }

    void refuse(const Access &access, const char *what) {
        if (!hazard)
            hazard = {access.instruction->getParent(), what};
    }

    Region &region;
    Places &places;
    BatchAAResults aliases;
    SmallVector<Access> loads;
    SmallVector<Access> stores;
    SmallVector<Access> fills; // by reads
    SmallVector<Instruction *> work;
    uint64_t shadow_bytes = 0;
    std::optional<Hazard> hazard;
};

} // namespace

Region find_region(const IoCall &start, ferry_operation operation, Places &places,
                   AAResults &aliases) {
    Bans bans;
    for (size_t attempt = 0; attempt < most_attempts; attempt++) {
        Region region = trace_region(start, operation, bans);
        if (region.edges.empty())
            return region;
        BasicBlock *cycle = idle_cycle(region);
        const auto hazard =
            cycle ? Hazard{cycle, "another loop"} : Checker(region, places, aliases).check();
        if (!hazard)
            return region;
        bans[hazard->block] = hazard->what;
    }
    Region nothing;
    nothing.refusals[start.call] = "the code between the calls is too tangled";
    return nothing;
}

bool is_on_cycle(const Region &region, const IoCall &call, const BasicBlock *avoided) {
    BasicBlock *own = call.call->getParent();
    SetVector<BasicBlock *> reached;
    for (size_t i = 0; i <= reached.size(); i++) {
        BasicBlock *from = i == 0 ? own : reached[i - 1];
        for (BasicBlock *next : successors(from))
            if (next != avoided && region.edges.contains({from, next}))
                reached.insert(next);
    }
    return reached.contains(own);
}

} // namespace ferry
