#include "strace/names.h"

#include "profile/call_names.h"

#include <sys/syscall.h>

namespace ferry::strace {
namespace {

constexpr size_t most_names = 1024;

} // namespace

bool CallName::spawns() const {
    return number == SYS_clone || number == SYS_clone3 || number == SYS_fork || number == SYS_vfork;
}

bool CallName::executes() const {
    return number == SYS_execve || number == SYS_execveat;
}

bool CallName::exits() const {
    return number == SYS_exit || number == SYS_exit_group;
}

const CallName *CallNames::find(Text text, bool trusted) {
    if (const auto found = by_text.find(text); found != by_text.end())
        return found->second->number >= 0 || trusted ? found->second : nullptr;
    const auto number = call_number(text);
    if (!number &&
        (!trusted || text.empty() || text.size() > longest_call_name || names.size() >= most_names))
        return nullptr;
    names.push_back({std::string(text), number.value_or(-1), static_cast<uint16_t>(names.size())});
    by_text.emplace(names.back().text, &names.back());
    return &names.back();
}

} // namespace ferry::strace
