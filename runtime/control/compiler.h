/* How `ferry cc` reaches the plugin. Variables work alike in Clang and in each linker. */
#pragma once

#define FERRY_PLUGIN_NAME "libferry-plugin.so"
#define FERRY_PROFILE_VARIABLE "FERRY_CLUSTER_PROFILE"

/* The newest format of profiles: docs/profile-format.md. */
#define FERRY_PROFILE_FORMAT "ferry-profile"
#define FERRY_PROFILE_VERSION 1
