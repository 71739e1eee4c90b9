// The profile as a file: docs/profile-format.md.
#pragma once

#include "control/compiler.h"
#include "profile/profile.h"

#include <istream>
#include <string_view>

namespace ferry {

inline constexpr int profile_version = FERRY_PROFILE_VERSION;

std::string profile_text(const Profile &profile);

// Whether a file that starts like this is meant to be a profile, of any version.
bool looks_like_profile(std::string_view start);

// Throws a Failure that says what is wrong, without the file's name. Every index is in range.
Profile read_profile(std::istream &input);

} // namespace ferry
