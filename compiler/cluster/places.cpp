#include "cluster/places.h"

#include "cluster/effects.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace ferry {
namespace {

constexpr unsigned most_uses_to_explore = 1000;

Place place_of_object(Value *object, const DataLayout &layout) {
    if (auto *variable = dyn_cast<AllocaInst>(object)) {
        const auto size =
            variable->isStaticAlloca() ? variable->getAllocationSize(layout) : std::nullopt;
        const bool escapes = PointerMayBeCaptured(variable, true, true, most_uses_to_explore);
        return {escapes ? Place::variable : Place::local, object, size ? size->getFixedValue() : 0};
    }
    if (auto *global = dyn_cast<GlobalVariable>(object)) {
        const bool is_defined = !global->isDeclaration() && !global->isInterposable();
        return {global->isConstant() ? Place::constant : Place::variable, object,
                is_defined ? layout.getTypeAllocSize(global->getValueType()).getFixedValue() : 0};
    }
    auto *call = dyn_cast<CallBase>(object);
    return {call && library_name(*call) == "__errno_location" ? Place::error : Place::elsewhere};
}

} // namespace

Places::Places(Function &function) : layout(function.getParent()->getDataLayout()) {
    for (Instruction &instruction : instructions(function))
        if (Value *target = isa<StoreInst, MemIntrinsic>(instruction)
                                ? effects_of(instruction).writes
                                : nullptr)
            stored_to.insert(getUnderlyingObject(target, 0));
}

Place Places::of_object(const Value *object) {
    const auto [place, is_new] = known.try_emplace(object);
    if (is_new)
        place->second = place_of_object(const_cast<Value *>(object), layout);
    return place->second;
}

Place Places::of(Value *pointer) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    if (objects.size() == 1)
        return of_object(objects.front());
    const auto is_constant = [this](const Value *object) {
        return of_object(object).kind == Place::constant;
    };
    return {all_of(objects, is_constant) ? Place::constant : Place::elsewhere};
}

bool Places::is_recalled(Instruction &instruction) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || !effects_of(instruction).is_scalar)
        return false;
    // To need a variable that the function stores to, such as a counter, would stop the scout.
    const Place place = of(load->getPointerOperand());
    return place.kind == Place::elsewhere ||
           (place.kind == Place::variable && !stored_to.contains(place.object));
}

bool Places::stages(const IoCall &call) {
    const Place place = of(call.buffer());
    return call.reads() && place.kind == Place::local && place.size;
}

} // namespace ferry
