// `ferry cc` and `ferry c++`.
#pragma once

#include "base/programs.h"

namespace ferry {

enum class Language { c, cxx };

// Becomes Clang, with what the C API needs around the user's arguments.
[[noreturn]] void exec_compiler(Language language, const Command &arguments);

} // namespace ferry
