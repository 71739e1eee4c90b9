#include "doctor/unit.h"

#include "base/failure.h"
#include "base/strings.h"
#include "doctor/systemd.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace ferry {
namespace {

namespace fs = std::filesystem;

constexpr std::streamsize largest_file = 4 << 20;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr const char *suffix = ".service";

std::string read_text(const fs::path &path) {
    std::ifstream file(path);
    std::string text(largest_file + 1, '\0');
    file.read(text.data(), largest_file + 1);
    if (!file.is_open() || file.bad())
        throw system_failure("cannot read " + printable(path.native()));
    text.resize(file.gcount());
    if (text.size() > largest_file || text.find('\0') != std::string::npos)
        throw Failure(printable(path.native()) +
                      " is not a unit file: those are UTF-8 text, here of up to 4 MiB");
    return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

// Like systemd, it ends a line at either character, and at a pair of them.
bool next_line(std::string_view &text, std::string &line) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const bool has_line = !text.empty();
    line = text.substr(0, end);
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    return has_line;
}

bool is_continued(const std::string &line) {
    return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

// Returns whether the file has the section.
bool add_file(Unit &unit, const fs::path &path) {
    const std::string whole = read_text(path);
    std::string_view text = whole;
    bool has_service = false;
    bool in_service = false;
    std::string statement;
    std::string line;
    for (int number = 1, first = 1; next_line(text, line) || !statement.empty(); number++) {
        if (boost::trim_left_copy(line).find_first_of("#;") == 0)
            continue;
        first = statement.empty() ? number : first;
        statement += line;
        if (is_continued(line)) {
            statement.back() = ' ';
            continue;
        }
        boost::trim(statement);
        const size_t equals = statement.find('=');
        if (statement.starts_with('['))
            in_service = statement == "[Service]";
        else if (in_service && equals != std::string::npos)
            unit.assignments.push_back({boost::trim_copy(statement.substr(0, equals)),
                                        boost::trim_copy(statement.substr(equals + 1)),
                                        fmt::format("{}:{}", printable(path.native()), first)});
        has_service |= in_service;
        statement.clear();
    }
    return has_service;
}

// "a@.service" for "a@b.service", and otherwise the name itself.
std::string template_of(const std::string &name) {
    const size_t at = name.find('@');
    return at == std::string::npos ? name : name.substr(0, at + 1) + suffix;
}

// The names whose ".d" folders apply, the most particular first.
std::vector<std::string> drop_in_names(const std::string &name, const fs::path &file) {
    std::error_code unresolved;
    std::vector<std::string> names{name, template_of(name),
                                   fs::canonical(file, unresolved).filename()};
    for (size_t end = std::min(name.find('@'), name.size()); end > 1; end--)
        if (name[end - 1] == '-')
            names.push_back(name.substr(0, end) + suffix);
    names.emplace_back("service");
    return names;
}

// They apply in the order of their own names, and one hides later ones of the same name.
std::map<std::string, fs::path> find_drop_ins(const std::vector<fs::path> &folders,
                                              const std::vector<std::string> &names) {
    std::map<std::string, fs::path> found;
    std::error_code missing;
    for (const fs::path &folder : folders)
        for (const std::string &name : names)
            for (const auto &entry : fs::directory_iterator(folder / (name + ".d"), missing))
                if (entry.path().extension() == ".conf" && entry.exists(missing))
                    found.emplace(entry.path().filename(), entry.path());
    return found;
}

fs::path find_file(const std::string &name, const std::vector<fs::path> &folders) {
    std::error_code missing;
    for (const std::string &candidate : {name, template_of(name)})
        for (const fs::path &folder : folders)
            if (fs::exists(folder / candidate, missing))
                return folder / candidate;
    throw Failure("there is no unit or file called " + printable(name) +
                  (folders.empty() ? ", and systemd-analyze is not installed" : ""));
}

} // namespace

std::vector<std::string> Assignment::words() const {
    std::vector<std::string> found(1);
    char quote = 0;
    for (const char letter : value) {
        if (quote ? letter == quote : letter == '"' || letter == '\'')
            quote = quote ? '\0' : letter;
        else if (quote || (letter != ' ' && letter != '\t'))
            found.back() += letter;
        else
            found.emplace_back();
    }
    std::erase(found, "");
    return found;
}

std::optional<bool> Assignment::truth() const {
    const auto is_among = [word = boost::to_lower_copy(value)](std::string_view words) {
        return std::ranges::count(split(words, " "), word) > 0;
    };
    if (is_among("1 yes y true t on"))
        return true;
    return is_among("0 no n false f off") ? std::optional(false) : std::nullopt;
}

std::vector<Assignment> Unit::all(const std::string &key) const {
    std::vector<Assignment> found;
    for (const Assignment &assignment : assignments) {
        if (assignment.key == key && assignment.value.empty())
            found.clear();
        else if (assignment.key == key)
            found.push_back(assignment);
    }
    return found;
}

std::optional<Assignment> Unit::last(const std::string &key) const {
    const auto found = all(key);
    return found.empty() ? std::nullopt : std::optional(found.back());
}

// systemd ignores a value that it does not understand, an empty one too.
std::optional<Assignment> Unit::switched_on(const std::string &key,
                                            const std::vector<std::string> &levels) const {
    std::optional<Assignment> found;
    for (const Assignment &assignment : assignments) {
        if (assignment.key != key)
            continue;
        if (assignment.truth() == true || std::ranges::count(levels, assignment.value) > 0)
            found = assignment;
        else if (assignment.truth() == false)
            found.reset();
    }
    return found;
}

Unit read_unit(const std::string &name) {
    std::error_code missing;
    const bool is_file = name == "-" || name.find('/') != std::string::npos ||
                         (name.ends_with(suffix) && fs::is_regular_file(name, missing));
    auto folders = unit_folders();
    Unit unit{is_file || name.ends_with(suffix) ? name : name + suffix, {}};
    const fs::path file = name == "-" ? "/dev/stdin"
                          : is_file   ? fs::path(name)
                                      : find_file(unit.name, folders);
    // A file from elsewhere has only the drop-ins that lie beside it.
    const fs::path home = fs::absolute(file).parent_path();
    if (std::ranges::none_of(
            folders, [&](const fs::path &each) { return fs::equivalent(each, home, missing); }))
        folders = {home};
    if (!add_file(unit, file))
        throw Failure(printable(file.native()) + (fs::canonical(file, missing) == "/dev/null"
                                                      ? " is masked"
                                                      : " has no [Service] section"));
    for (const auto &[order, path] :
         find_drop_ins(folders, drop_in_names(fs::path(unit.name).filename(), file)))
        add_file(unit, path);
    return unit;
}

} // namespace ferry
