#include "strace/foreign.h"

#include "base/strings.h"
#include "profile/call_names.h"
#include "strace/line.h"

#include <array>

namespace ferry::strace {
namespace {

using namespace std::string_view_literals;

constexpr size_t longest_quotation = 160;
constexpr Text neither = "is neither a profile nor an strace log";

struct Compressor {
    Text magic;
    Text name;
};

constexpr std::array compressors{
    Compressor{"\x1f\x8b", "gzip"},        Compressor{"BZh", "bzip2"},
    Compressor{"\xfd\x37zXZ", "xz"},       Compressor{"\x28\xb5\x2f\xfd", "zstd"},
    Compressor{"\x04\x22\x4d\x18", "lz4"},
};

constexpr std::array library_functions{"__libc_start_main"sv,
                                       "malloc"sv,
                                       "calloc"sv,
                                       "free"sv,
                                       "strlen"sv,
                                       "strcmp"sv,
                                       "memcpy"sv,
                                       "getenv"sv,
                                       "setlocale"sv,
                                       "printf"sv,
                                       "puts"sv};

// Counts the lines that start with a call of such a name.
template <typename Test> size_t count_calls(Text text, Test test) {
    size_t count = 0;
    for (; !text.empty(); skip_past(text, '\n')) {
        take_leader(text);
        count += test(take_call_name(text));
    }
    return count;
}

bool is_ltrace(Text start) {
    const auto is_library = [](Text name) {
        return std::ranges::count(library_functions, name) > 0;
    };
    // Only a system call has these names, so a program's talk of malloc does not mislead.
    const auto is_kernel = [](Text name) {
        return name == "execve" || name == "openat" || name == "futex" ||
               name.starts_with("rt_sig");
    };
    return count_calls(start, is_kernel) == 0 &&
           (contains(start, "+++ exited (status ") || count_calls(start, is_library) > 2);
}

} // namespace

std::optional<std::string> foreign_format(Text start) {
    for (const auto &[magic, name] : compressors)
        if (start.starts_with(magic))
            return "is compressed; try `" + std::string(name) + " -dc FILE | ferry report -`";
    if (start.starts_with("PK\x03\x04"))
        return "is a zip archive; unpack it first";
    if (start.size() > 257 && start.substr(257).starts_with("ustar"))
        return "is a tar archive; unpack it first";
    if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
        return "is in UTF-16; try `iconv -f UTF-16 -t UTF-8 FILE | ferry report -`";
    if (start.starts_with("PERFILE2"))
        return "is a recording of perf; record with `ferry profile` or strace";
    if (start.starts_with("\177ELF"))
        return "is a program; record it with `ferry profile -o FILE -- PROGRAM`";
    if (is_ltrace(start))
        return "is a log of ltrace, which shows library calls; record with `ferry profile` or "
               "strace";
    const auto is_call = [](Text name) { return call_number(name).has_value(); };
    if (start.find('\0') != Text::npos && count_calls(start, is_call) == 0)
        return std::string(neither) + ": it is not text";
    return std::nullopt;
}

std::string why_no_calls(Text start) {
    if (start.find_first_not_of(" \t\r\n") == Text::npos)
        return "is empty";
    if (contains(start, "% time") && contains(start, "syscall"))
        return "has only the table of `strace -c`, and not the order of calls; leave out -c";
    if (Text said = after(start, "strace: "); !said.empty())
        return "has no system calls; strace said: " +
               printable(said.substr(0, std::min(said.find_first_of("\r\n"), longest_quotation)));
    if (contains(start, "+++ exited with ") || contains(start, "+++ killed by "))
        return "has no system calls; run strace without a filter";
    return std::string(neither);
}

} // namespace ferry::strace
