#include "cluster/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace ferry {
namespace {

std::string without_brackets(StringRef text) {
    constexpr StringLiteral nameless = "(anonymous namespace)::";
    std::string rest;
    size_t depth = 0;
    for (size_t i = 0; i < text.size(); i++) {
        if (text.substr(i).starts_with(nameless)) {
            i += nameless.size() - 1;
            continue;
        }
        if (!depth && text.substr(i).starts_with("{lambda"))
            rest += "$_"; // as Clang has it
        if (StringRef("(<[{").contains(text[i]))
            depth++;
        else if (!depth)
            rest += text[i];
        else if (StringRef(")>]}").contains(text[i]))
            depth--;
    }
    return rest;
}

bool is_in_word(char letter) {
    return isAlnum(letter) || letter == '_' || letter == '~' || !isASCII(letter);
}

} // namespace

PlainName::PlainName(StringRef demangled) {
    const std::string text = without_brackets(demangled);
    for (const StringRef piece : split(text, "::")) {
        bool is_first = true;
        for (const StringRef word : split(piece, ' ')) {
            const bool is_lambda = word.starts_with("$_") || word.starts_with("'lambda");
            const StringRef name = is_lambda ? "lambda" : word.take_while(is_in_word);
            const bool follows_space = !std::exchange(is_first, false);
            if (name.empty() || name == "const" || name == "volatile")
                continue;
            // All before it was the type of the result.
            if (follows_space || parts.back().empty())
                parts.clear();
            parts.emplace_back(name == "_FUN" ? "__invoke" : name);
            if (name == "operator")
                return;
        }
    }
}

bool PlainName::may_be(const PlainName &other) const {
    return all_of(zip(reverse(parts), reverse(other.parts)),
                  [](const auto &both) { return std::get<0>(both) == std::get<1>(both); });
}

} // namespace ferry
