// The one way in which the command prints JSON.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdio>

namespace ferry {

using Json = nlohmann::ordered_json;

// In ASCII, because process names are arbitrary bytes.
inline void print_json(const Json &document) {
    std::puts(document.dump(2, ' ', true, Json::error_handler_t::replace).c_str());
}

} // namespace ferry
