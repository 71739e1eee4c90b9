// A file descriptor that closes itself.
#pragma once

#include <unistd.h>

#include <utility>

namespace ferry {

class Descriptor {
  public:
    explicit Descriptor(int descriptor) : number(descriptor) {}
    Descriptor(Descriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
    Descriptor &operator=(Descriptor &&other) noexcept {
        std::swap(number, other.number);
        return *this;
    }
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;
    ~Descriptor() {
        if (valid())
            close(number);
    }

    [[nodiscard]] bool valid() const {
        return number >= 0;
    }
    [[nodiscard]] int get() const {
        return number;
    }

  private:
    int number;
};

} // namespace ferry
