#include "strace/files.h"

#include "base/strings.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace ferry::strace {
namespace {

namespace fs = std::filesystem;

int tid_in_name(const fs::path &path) {
    const std::string extension = path.extension();
    return extension.empty() ? 0 : std::max(0, to_number<int>(extension.substr(1)).value_or(0));
}

std::vector<fs::path> files_with_prefix(const fs::path &prefix) {
    std::vector<fs::path> paths;
    std::error_code ignored;
    const fs::path folder = prefix.parent_path();
    for (const auto &entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored))
        if (entry.path().stem() == prefix.filename() && tid_in_name(entry.path()))
            paths.push_back(folder / entry.path().filename());
    return paths;
}

} // namespace

std::vector<File> find_files(const std::vector<std::string> &paths) {
    std::vector<File> files;
    std::set<std::string> named;
    std::error_code error; // opening the file will report it
    for (const std::string &path : paths) {
        std::vector<fs::path> meant;
        if (path != "-" && !fs::exists(path, error))
            meant = files_with_prefix(path);
        const bool is_one_of_many = paths.size() > 1 || !meant.empty();
        if (meant.empty())
            meant.emplace_back(path);
        for (const fs::path &each : meant) {
            const uint64_t size = fs::file_size(each, error);
            if (named.insert(each.lexically_normal()).second)
                files.push_back({each, is_one_of_many ? tid_in_name(each) : 0, error ? 0 : size});
        }
    }
    std::ranges::stable_sort(files, {}, &File::tid);
    return files;
}

} // namespace ferry::strace
