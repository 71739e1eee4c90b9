// What only systemd knows. It need not be running; both are empty where it is not installed.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ferry {

// The first has the highest priority.
std::vector<std::filesystem::path> unit_folders();

// From a name such as "@basic-io" to its calls and further groups.
using CallGroups = std::map<std::string, std::vector<std::string>>;
CallGroups call_groups();

} // namespace ferry
