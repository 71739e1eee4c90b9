// The [Service] section of a systemd unit, with its drop-ins.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ferry {

struct Assignment {
    std::string key;
    std::string value;
    std::string place; // its file and line

    // Without their quotes.
    [[nodiscard]] std::vector<std::string> words() const;
    [[nodiscard]] std::optional<bool> truth() const;
};

struct Unit {
    std::string name;
    std::vector<Assignment> assignments; // in the order in which systemd applies them

    // Those since the last empty one.
    [[nodiscard]] std::vector<Assignment> all(const std::string &key) const;
    [[nodiscard]] std::optional<Assignment> last(const std::string &key) const;

    // The assignment that turns it on, if it ends up on. `levels` are further words for that.
    [[nodiscard]] std::optional<Assignment>
    switched_on(const std::string &key, const std::vector<std::string> &levels = {}) const;
};

// By its name, with or without ".service"; or from a file; or from stdin for "-".
Unit read_unit(const std::string &name);

} // namespace ferry
