// Functions' names, as far as two compilers and two demanglers agree on them.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace ferry {

// Overloads, a template's instances and a function's lambdas are alike, which does no harm.
class PlainName {
  public:
    explicit PlainName(llvm::StringRef demangled);

    [[nodiscard]] const std::string &last_part() const {
        return parts.back();
    }

    // GCC's debug information gives no scope for a function that is private to its file.
    [[nodiscard]] bool may_be(const PlainName &other) const;

  private:
    llvm::SmallVector<std::string> parts{""};
};

} // namespace ferry
