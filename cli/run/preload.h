// Ferry's entry in LD_PRELOAD.
#pragma once

#include <filesystem>

namespace ferry {

// The runtime that belongs to this command. Throws if the loader could not load it.
std::filesystem::path preload_library();

// Both keep other libraries, in order, and drop any other copy of Ferry.
void add_preload();
void remove_preload();

} // namespace ferry
