// A file or standard input, read once and in bounded memory.
#pragma once

#include "base/descriptor.h"
#include "strace/progress_bar.h"

#include <memory>
#include <optional>
#include <streambuf>
#include <string>
#include <string_view>

namespace ferry::strace {

class Input : public std::streambuf {
  public:
    // "-" is standard input.
    Input(const std::string &path, ProgressBar &progress);

    // For messages.
    [[nodiscard]] const std::string &name() const {
        return printable_name;
    }

    // Up to some hundred kilobytes that have not been read yet.
    [[nodiscard]] std::string_view ahead() const {
        return {gptr(), egptr()};
    }

    // Without blanks at its end, and valid until the next call. A very long one loses its middle.
    std::optional<std::string_view> next_line();

  private:
    int_type underflow() override;
    bool refill();

    std::string printable_name;
    Descriptor file;
    ProgressBar &bar;
    std::unique_ptr<char[]> buffer;
    bool at_end = false;
};

} // namespace ferry::strace
