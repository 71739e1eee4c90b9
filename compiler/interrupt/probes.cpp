#include "interrupt/probes.h"

#include "interrupt/budget.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

using namespace llvm;

namespace ferry {
namespace {

constexpr double largest_charge = 1 << 20;
constexpr const char *flags = "~{flags}";

template <typename Test> bool uses_type(const Function &function, Test test) {
    const auto has_it = [test](const Value *value) { return test(*value->getType()); };
    return any_of(instructions(function), [&](const Instruction &each) {
        return has_it(&each) || any_of(each.operand_values(), has_it);
    });
}

bool has_long_double(const Type &type) {
    return type.isX86_FP80Ty() ||
           any_of(type.subtypes(), [](const Type *part) { return has_long_double(*part); });
}

bool has_feature(const Function &function, StringRef name, char sign = '+') {
    SmallVector<StringRef> features;
    function.getFnAttribute("target-features").getValueAsString().split(features, ',');
    return is_contained(features, (Twine(sign) + name).str());
}

std::string clobbers_of(const char *pattern, int first, int end) {
    std::string list;
    for (int number = first; number < end; number++)
        list += ",~{" + formatv(pattern, number).str() + "}";
    return list;
}

// A stub lies behind the section's other code, so that the usual way is a branch not taken.
std::string if_negative(const std::string &subtraction, const std::string &call, Layout layout) {
    if (layout == Layout::small)
        return subtraction + "\n\tjns 72f\n\t" + call + "\n72:";
    return subtraction + "\n\tjs 71f\n72:\n\t.subsection 1\n71:\t" + call +
           "\n\tjmp 72b\n\t.previous";
}

Value *call_assembly(IRBuilderBase &builder, Type *result, const std::string &text,
                     const std::string &constraints, ArrayRef<Value *> inputs) {
    SmallVector<Type *> types;
    for (const Value *input : inputs)
        types.push_back(input->getType());
    CallInst *call = builder.CreateCall(
        InlineAsm::get(FunctionType::get(result, types, false), text, constraints, true), inputs);
    call->setDoesNotThrow();
    call->setOnlyAccessesInaccessibleMemory();
    return call;
}

} // namespace

uint32_t units_of(double cost) {
    return std::lround(std::clamp(cost / FERRY_INSTRUCTIONS_PER_UNIT, 1.0, largest_charge));
}

Budget::Budget(const Function &function) {
    const Module &module = *function.getParent();
    is_in_program =
        module.getPIELevel() != PIELevel::Default || module.getPICLevel() == PICLevel::NotPIC;
    const bool has_numbers = uses_type(
        function, [](const Type &type) { return type.isVectorTy() || type.isFloatingPointTy(); });
    const bool has_avx512 = has_feature(function, "avx512f");
    // No thunk has the narrow masks of AVX-512 without BW.
    if (!has_numbers || (has_avx512 && !has_feature(function, "avx512bw"))) {
        thunk = "plain";
        // As zmm they would be ignored where 256 bits are preferred.
        if (has_avx512)
            clobbers = clobbers_of("xmm{0}", 0, 32) + clobbers_of("k{0}", 0, 8);
        else if (!has_feature(function, "sse", '-'))
            clobbers = clobbers_of("xmm{0}", 0, 16);
    } else {
        thunk = has_avx512 ? "zmm" : has_feature(function, "avx") ? "ymm" : "xmm";
    }
    // No thunk keeps the x87's registers. Without SSE2, doubles are there too.
    if (uses_type(function, has_long_double) || (has_numbers && has_feature(function, "sse2", '-')))
        clobbers += ",~{st}" + clobbers_of("st({0})", 1, 8);
    if (uses_type(function, [](const Type &type) { return type.isX86_MMXTy(); }))
        clobbers += clobbers_of("mm{0}", 0, 8);
}

Value *Budget::access(IRBuilderBase &builder, StringRef text, Value *input,
                      const std::string &more_clobbers) const {
    const auto [before, after] = text.split("{}");
    if (is_in_program)
        return call_assembly(
            builder, builder.getVoidTy(),
            formatv("{0} $0, %fs:ferry_interrupt_own_budget@tpoff{1}", before, after),
            "ir" + more_clobbers, input);
    return call_assembly(
        builder, builder.getInt64Ty(),
        formatv("movq ferry_interrupt_budget@gottpoff(%rip), $0\n\t{0} $1, %fs:($0){1}", before,
                after),
        "=&r,ir" + more_clobbers, input);
}

void Budget::charge(IRBuilderBase &builder, Value *amount, AllocaInst *held, Layout layout) const {
    const std::string changed = "," + (flags + clobbers);
    if (!held) {
        access(builder, if_negative("subl{}", "call ferry_probe_" + thunk, layout), amount,
               changed);
        return;
    }
    const std::string text =
        if_negative("subl $2, $0",
                    "pushq ${0:q}\n\tcall ferry_probe_held_" + thunk + "\n\tpopq ${0:q}", layout);
    builder.CreateStore(call_assembly(builder, builder.getInt32Ty(), text, "=r,0,ir" + changed,
                                      {get(builder, held), amount}),
                        held);
}

Value *Budget::get(IRBuilderBase &builder, AllocaInst *held) const {
    if (held)
        return builder.CreateLoad(builder.getInt32Ty(), held);
    return call_assembly(
        builder, builder.getInt32Ty(),
        is_in_program
            ? "movl %fs:ferry_interrupt_own_budget@tpoff, $0"
            : "movq ferry_interrupt_budget@gottpoff(%rip), ${0:q}\n\tmovl %fs:(${0:q}), $0",
        "=r", {});
}

void Budget::set(IRBuilderBase &builder, Value *value) const {
    access(builder, "movl{}", value, "");
}

} // namespace ferry
