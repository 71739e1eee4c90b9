// `ferry cc` and `ferry c++`.
#pragma once

#include "base/programs.h"

namespace ferry {

enum class Language { c, cxx };

// Becomes Clang, with what the C API and the plugin need around the user's arguments.
[[noreturn]] void exec_compiler(Language language, Command arguments);

} // namespace ferry
