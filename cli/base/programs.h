// Finding programs, this one included, and becoming them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ferry {

using Command = std::vector<std::string>;

// The folder that holds this command's bin, include and lib.
std::filesystem::path own_prefix();

// The file on PATH that a shell would run, or else one that it would find but could not run.
std::optional<std::string> search_path(const std::string &name);

// The file that a shell would run. execvp does not tell, and Ferry must look at it first.
std::string find_program(const std::string &name);

[[noreturn]] void exec(const std::string &program, Command words);

} // namespace ferry
