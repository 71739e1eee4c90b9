#include "strace/input.h"

#include "base/failure.h"
#include "base/strings.h"

#include <fcntl.h>

#include <cerrno>
#include <cstring>

namespace ferry::strace {
namespace {

constexpr size_t capacity = size_t{256} << 10;
constexpr size_t kept_of_each_end = capacity / 8;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

} // namespace

Input::Input(const std::string &path, ProgressBar &progress)
    : printable_name(path == "-" ? "standard input" : printable(path)),
      file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      bar(progress), buffer(std::make_unique_for_overwrite<char[]>(capacity)) {
    if (!file.valid())
        throw system_failure("cannot read " + printable_name);
    setg(buffer.get(), buffer.get(), buffer.get());
    refill();
    if (ahead().starts_with(byte_order_mark))
        gbump(byte_order_mark.size());
}

std::optional<std::string_view> Input::next_line() {
    size_t length = ahead().find('\n');
    while (length == std::string_view::npos && refill())
        length = ahead().find('\n');
    if (ahead().empty())
        return std::nullopt;
    std::string_view line = ahead().substr(0, length);
    gbump(static_cast<int>(line.size() + (length != std::string_view::npos)));
    while (line.ends_with('\r') || line.ends_with(' ') || line.ends_with('\t'))
        line.remove_suffix(1);
    return line;
}

Input::int_type Input::underflow() {
    return refill() ? traits_type::to_int_type(*gptr()) : traits_type::eof();
}

// Keeps what is unread at the front. False if nothing more came.
bool Input::refill() {
    if (at_end)
        return false;
    char *start = buffer.get();
    size_t kept = ahead().size();
    if (kept == capacity) {
        std::memcpy(start + kept_of_each_end, egptr() - kept_of_each_end, kept_of_each_end);
        kept = 2 * kept_of_each_end;
    } else {
        std::memmove(start, gptr(), kept);
    }
    size_t size = kept;
    while (size < capacity && !at_end) {
        const ssize_t count = read(file.get(), start + size, capacity - size);
        if (count < 0 && errno != EINTR)
            throw system_failure("cannot read " + printable_name);
        at_end = count == 0;
        size += count > 0 ? count : 0;
    }
    setg(start, start, start + size);
    bar.advance(size - kept);
    return size > kept;
}

} // namespace ferry::strace
