#include "cluster/scout.h"

#include "cluster/effects.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <deque>

using namespace llvm;

namespace ferry {
namespace {

// Variables that become registers at the end, which spares building phi nodes by hand.
class Slots {
  public:
    explicit Slots(Function &owner) : function(owner) {}

    AllocaInst *make(Type *type) {
        BasicBlock &entry = function.getEntryBlock();
        return slots.emplace_back(IRBuilder<>(&entry, entry.begin()).CreateAlloca(type));
    }

    void promote(DominatorTree &dominators) {
        dominators.recalculate(function);
        PromoteMemToReg(slots, dominators);
    }

  private:
    Function &function;
    SmallVector<AllocaInst *> slots;
};

BasicBlock *new_block(Function &function, const char *name) {
    return BasicBlock::Create(function.getContext(), name, &function);
}

Value *to_word(IRBuilderBase &builder, Value *value) {
    Type *type = value->getType();
    if (type->isPointerTy())
        return builder.CreatePtrToInt(value, builder.getInt64Ty());
    value = builder.CreateBitCast(value, builder.getIntNTy(type->getPrimitiveSizeInBits()));
    return builder.CreateSExt(builder.CreateFreeze(value), builder.getInt64Ty());
}

Value *from_word(IRBuilderBase &builder, Value *word, Type *type) {
    if (type->isPointerTy())
        return builder.CreateIntToPtr(word, type);
    return builder.CreateBitCast(
        builder.CreateTrunc(word, builder.getIntNTy(type->getPrimitiveSizeInBits())), type);
}

// A copy of a region's code, not yet reachable. It ends in `finish`, which has no terminator.
class Scout {
  public:
    Scout(const Region &scouted, Places &known, Slots &all_slots, const DominatorTree &dominators)
        : region(scouted), start(scouted.calls[0]), function(*start.call->getFunction()),
          places(known), slots(all_slots), builder(function.getContext()) {
        entry = new_block(function, "scout");
        finish = new_block(function, "scout.end");
        plan_slot = slots.make(builder.getPtrTy());
        for (BasicBlock *block : region.blocks) {
            copies[block] = new_block(function, "scout");
            for (Instruction &instruction : *block)
                if (region.needed.contains(&instruction) && !instruction.getType()->isVoidTy())
                    value_slots[&instruction] = slots.make(instruction.getType());
        }
        enter(dominators);
        for (BasicBlock *block : region.blocks)
            copy_block(*block);
    }

    BasicBlock *entry;
    BasicBlock *finish;
    AllocaInst *plan_slot; // to be set before the entry

  private:
    void enter(const DominatorTree &dominators) {
        builder.SetInsertPoint(entry);
        builder.SetCurrentDebugLocation(start.call->getDebugLoc());
        plan = builder.CreateLoad(builder.getPtrTy(), plan_slot);
        for (const auto &[original, slot] : value_slots)
            if (dominators.dominates(original, start.call))
                builder.CreateStore(original, slot);
        for (const auto &[object, offset] : region.shadows)
            builder.CreateMemCpy(shadow_at(offset), Align(1), object, Align(1),
                                 places.of(object).size);
        builder.CreateBr(copies[start.call->getParent()]);
    }

    Value *shadow_at(uint64_t offset) {
        return builder.CreatePtrAdd(plan, builder.getInt64(offset));
    }

    Value *copy_of(Value *value) {
        AllocaInst *slot = value_slots.lookup(value);
        return slot ? builder.CreateLoad(value->getType(), slot) : value;
    }

    Value *offset_in(Value *object, Value *pointer) {
        return builder.CreateSub(to_word(builder, copy_of(pointer)), to_word(builder, object));
    }

    // Pointers keep their values, and are turned to a shadow only where they are used.
    Value *address_for(Value *pointer) {
        Value *object = places.of(pointer).object;
        const auto *shadow = region.shadows.find(object);
        if (shadow == region.shadows.end())
            return copy_of(pointer);
        return builder.CreatePtrAdd(shadow_at(shadow->second), offset_in(object, pointer));
    }

    void go_on_if(Value *condition) {
        BasicBlock *next = new_block(function, "scout");
        builder.CreateCondBr(condition, next, finish);
        builder.SetInsertPoint(next);
    }

    void go_on_if(StringRef name, ArrayRef<Value *> arguments) {
        go_on_if(
            builder.CreateIsNotNull(call_runtime(builder, name, builder.getInt8Ty(), arguments)));
    }

    Value *note_for(Value *pointer) {
        Value *note =
            call_runtime(builder, "ferry_plan_note", builder.getPtrTy(), {plan, copy_of(pointer)});
        go_on_if(builder.CreateIsNotNull(note));
        return note;
    }

    Value *room_at(Value *pointer) {
        const Place place = places.of(pointer);
        if (!place.size)
            return builder.getInt64(0);
        return builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, builder.getInt64(place.size),
                                             offset_in(place.object, pointer));
    }

    void plan_call(const IoCall &call) {
        Value *count = copy_of(call.count());
        Value *bytes = count;
        if (call.is_stream()) {
            // Neither factor may hide an overflow. Items of no size are never counted as written.
            Value *item = copy_of(call.call->getArgOperand(1));
            go_on_if(
                builder.CreateICmpULE(builder.CreateOr(item, count), builder.getInt64(INT32_MAX)));
            bytes = builder.CreateMul(item, count);
            count = builder.CreateSelect(builder.CreateIsNull(item), item, count);
        }
        if (call.limit())
            go_on_if(builder.CreateICmpULE(bytes, copy_of(call.limit())));
        const bool is_staged = call.reads()
                                   ? region.operation != FERRY_COPY && places.stages(call)
                                   : region.shadows.contains(places.of(call.buffer()).object);
        go_on_if("ferry_plan_add",
                 {plan, builder.getInt32(call.operation), to_word(builder, copy_of(call.handle())),
                  call.reads() ? copy_of(call.buffer()) : address_for(call.buffer()), bytes,
                  call.extra() ? to_word(builder, copy_of(call.extra())) : builder.getInt64(0),
                  room_at(call.buffer()), builder.getInt32(is_staged ? FERRY_STAGED : 0)});
        builder.CreateStore(count, value_slots[call.call]);
    }

    void copy_instruction(Instruction &instruction) {
        const Effects effects = effects_of(instruction);
        Value *note = places.is_recalled(instruction) ? note_for(effects.reads[0]) : nullptr;
        for (Value *pointer : effects.reads)
            if (!note && places.of(pointer).kind == Place::elsewhere)
                go_on_if("ferry_plan_touch", {plan, copy_of(pointer)});
        Instruction *copy = instruction.clone();
        copy->dropUnknownNonDebugMetadata();
        copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
        // What the program knows of a value need not hold for one that the plan then refuses.
        copy->dropUBImplyingAttrsAndMetadata();
        for (Use &operand : copy->operands()) {
            const bool is_stored_value = isa<StoreInst>(copy) && operand.getOperandNo() == 0;
            const bool is_address =
                !is_stored_value &&
                (operand == effects.writes || is_contained(effects.reads, operand.get()));
            operand = is_address ? address_for(operand) : copy_of(operand);
        }
        builder.Insert(copy);
        if (note)
            builder.CreateStore(to_word(builder, copy), note);
        if (AllocaInst *slot = value_slots.lookup(&instruction))
            builder.CreateStore(copy, slot);
    }

    BasicBlock *copy_edge(BasicBlock *from, BasicBlock *to) {
        if (!region.edges.contains({from, to}))
            return finish;
        const IRBuilderBase::InsertPointGuard guard(builder);
        BasicBlock *edge = new_block(function, "scout");
        builder.SetInsertPoint(edge);
        SmallVector<std::pair<Value *, AllocaInst *>> moves;
        for (PHINode &phi : to->phis())
            if (AllocaInst *slot = value_slots.lookup(&phi))
                moves.emplace_back(copy_of(phi.getIncomingValueForBlock(from)), slot);
        for (const auto &[value, slot] : moves)
            builder.CreateStore(value, slot);
        builder.CreateBr(copies[to]);
        return edge;
    }

    void copy_block(BasicBlock &block) {
        builder.SetInsertPoint(copies[&block]);
        for (Instruction &instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
            builder.SetCurrentDebugLocation(instruction.getDebugLoc());
            if (const auto call = as_io_call(instruction))
                plan_call(*call);
            else if (region.needed.contains(&instruction) && !instruction.isTerminator())
                copy_instruction(instruction);
        }
        Instruction *end = block.getTerminator();
        if (auto *invoke = dyn_cast<InvokeInst>(end)) {
            builder.CreateBr(copy_edge(&block, invoke->getNormalDest()));
            return;
        }
        Instruction *copy = end->clone();
        copy->dropUnknownNonDebugMetadata();
        for (Use &operand : copy->operands()) {
            auto *target = dyn_cast<BasicBlock>(operand);
            operand = target ? copy_edge(&block, target) : copy_of(operand);
        }
        builder.Insert(copy);
    }

    const Region &region;
    const IoCall start;
    Function &function;
    Places &places;
    Slots &slots;
    IRBuilder<> builder;
    Value *plan = nullptr;
    DenseMap<BasicBlock *, BasicBlock *> copies;
    MapVector<Value *, AllocaInst *> value_slots;
};

// Changes the program's own code.
class Rewriter {
  public:
    Rewriter(Function &rewritten, Slots &slots)
        : function(rewritten), builder(rewritten.getContext()),
          plan_slot(slots.make(builder.getPtrTy())) {
        builder.SetInsertPoint(plan_slot->getNextNode());
        builder.CreateStore(ConstantPointerNull::get(builder.getPtrTy()), plan_slot);
    }

    void attach(const Region &region, const Scout &scout) {
        const IoCall &start = region.calls[0];
        BasicBlock *onward = split_before(*start.call);
        BasicBlock *count_down = new_block(function, "scout.pause");
        BasicBlock *begin = new_block(function, "scout.begin");
        builder.CreateCondBr(builder.CreateIsNull(current_plan()), count_down, onward);

        builder.SetInsertPoint(count_down);
        Value *site = make_site();
        LoadInst *pause = builder.CreateLoad(builder.getInt32Ty(), site);
        Value *less = builder.CreateSub(pause, builder.getInt32(1));
        pause->setAtomic(AtomicOrdering::Monotonic);
        builder.CreateStore(less, site)->setAtomic(AtomicOrdering::Monotonic);
        builder.CreateCondBr(builder.CreateIsNeg(less), begin, onward);

        builder.SetInsertPoint(begin);
        Value *plan = call_runtime_like(
            *start.call, builder, "ferry_plan_begin", builder.getPtrTy(),
            {site, builder.getInt32(region.operation), to_word(builder, start.handle()),
             builder.getInt32(region.needs_one_thread ? FERRY_ONE_THREAD : 0)});
        builder.CreateStore(plan, scout.plan_slot);
        builder.CreateCondBr(builder.CreateIsNull(plan), onward, scout.entry);

        builder.SetInsertPoint(scout.finish);
        builder.CreateStore(call_runtime(builder, "ferry_plan_run", builder.getPtrTy(), plan),
                            plan_slot);
        builder.CreateBr(onward);
    }

    void take_result(const IoCall &call, bool is_staged) {
        const Detour detour = make_detour(*call.call);
        Value *item = call.is_stream() ? call.call->getArgOperand(1) : builder.getInt64(1);
        Value *taken =
            call_runtime_like(*call.call, builder, "ferry_plan_take",
                              StructType::get(builder.getInt64Ty(), builder.getPtrTy()),
                              {detour.plan, call.buffer(), builder.CreateMul(item, call.count()),
                               builder.getInt32(is_staged ? FERRY_STAGED : 0)});
        builder.CreateStore(builder.CreateExtractValue(taken, 1), plan_slot);
        Value *divisor = builder.CreateBinaryIntrinsic(Intrinsic::umax, item, builder.getInt64(1));
        end_detour(detour, builder.CreateUDiv(builder.CreateExtractValue(taken, 0), divisor));
        mark_as_done(*call.call);
    }

    void recall(Instruction &load) {
        const Detour detour = make_detour(load);
        Value *word = call_runtime(builder, "ferry_plan_recall", builder.getInt64Ty(), detour.plan);
        end_detour(detour, from_word(builder, word, load.getType()));
    }

  private:
    struct Detour {
        Value *plan;
        PHINode *result;
    };

    Value *current_plan() {
        return builder.CreateLoad(builder.getPtrTy(), plan_slot);
    }

    // In a library, the first use of a thread's variable may allocate, which a signal handler must
    // not.
    Value *make_site() {
        Module &module = *function.getParent();
        auto *type = StructType::get(builder.getInt32Ty(), builder.getInt32Ty());
        auto *site = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage,
                                        Constant::getNullValue(type), "ferry.site");
        site->setAlignment(Align(alignof(ferry_site)));
        if (module.getPIELevel() == PIELevel::Default)
            return site;
        site->setThreadLocal(true);
        return builder.CreateThreadLocalAddress(site);
    }

    // Leaves the builder at the end of the first half, which has no terminator.
    BasicBlock *split_before(Instruction &instruction) {
        BasicBlock *first = instruction.getParent();
        BasicBlock *second = first->splitBasicBlock(&instruction);
        first->getTerminator()->eraseFromParent();
        builder.SetInsertPoint(first);
        builder.SetCurrentDebugLocation(instruction.getDebugLoc());
        return second;
    }

    // While there is a plan, the block that the builder is left in runs in place of the
    // instruction.
    Detour make_detour(Instruction &instruction) {
        BasicBlock *plain = split_before(instruction);
        BasicBlock *planned = new_block(function, "planned");
        Value *plan = current_plan();
        builder.CreateCondBr(builder.CreateIsNull(plan), plain, planned);
        auto *invoke = dyn_cast<InvokeInst>(&instruction);
        BasicBlock *join =
            invoke ? invoke->getNormalDest() : plain->splitBasicBlock(instruction.getNextNode());
        PHINode *result = PHINode::Create(instruction.getType(), 2, "", join->begin());
        instruction.replaceAllUsesWith(result);
        result->addIncoming(&instruction, plain);
        builder.SetInsertPoint(planned);
        return {plan, result};
    }

    void end_detour(const Detour &detour, Value *result) {
        detour.result->addIncoming(result, builder.GetInsertBlock());
        builder.CreateBr(detour.result->getParent());
    }

    Function &function;
    IRBuilder<> builder;
    AllocaInst *plan_slot;
};

// A scout uses variables before their time, so they may not share their memory with others.
void drop_lifetimes(Function &function, ArrayRef<Region> regions, Places &places) {
    DenseSet<Value *> objects;
    SmallVector<Instruction *> markers;
    for (BasicBlock &block : function)
        for (Instruction &instruction : block)
            if (instruction.isLifetimeStartOrEnd())
                markers.push_back(&instruction);
    const auto object_of = [&places](Instruction *marker) {
        return places.of(marker->getOperand(1)).object;
    };
    for (Instruction *marker : markers)
        if (any_of(regions, [marker](const Region &region) {
                return region.blocks.contains(marker->getParent());
            }))
            objects.insert(object_of(marker));
    for (Instruction *marker : markers)
        if (objects.contains(object_of(marker)))
            marker->eraseFromParent();
}

} // namespace

void emit_clusters(Function &function, ArrayRef<Region> regions, Places &places,
                   DominatorTree &dominators) {
    MapVector<CallBase *, std::pair<IoCall, bool>> calls; // and whether a read is staged
    SetVector<Instruction *> recalled;
    for (const Region &region : regions) {
        for (const IoCall &call : region.calls)
            calls.insert({call.call, {call, places.stages(call)}});
        for (BasicBlock *block : region.blocks)
            for (Instruction &instruction : *block)
                if (places.is_recalled(instruction))
                    recalled.insert(&instruction);
    }
    drop_lifetimes(function, regions, places);
    Slots slots(function);
    std::deque<Scout> scouts;
    for (const Region &region : regions)
        scouts.emplace_back(region, places, slots, dominators);
    Rewriter rewriter(function, slots);
    for (const auto &[region, scout] : zip(regions, scouts))
        rewriter.attach(region, scout);
    for (const auto &[call, is_staged] : make_second_range(calls))
        rewriter.take_result(call, is_staged);
    for (Instruction *load : recalled)
        rewriter.recall(*load);
    slots.promote(dominators);
}

} // namespace ferry
