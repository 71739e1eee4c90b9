/* How `ferry cc` reaches the plugin. Variables work alike in Clang and in each linker. */
#pragma once

#define FERRY_PLUGIN_NAME "libferry-plugin.so"
/* Names, separated by commas: cluster, which is the default, and interrupts. With lto too, probes
 * are left to the link. */
#define FERRY_PASSES_VARIABLE "FERRY_PASSES"
#define FERRY_PROFILE_VARIABLE "FERRY_CLUSTER_PROFILE"

/* The newest format of profiles: docs/profile-format.md. */
#define FERRY_PROFILE_FORMAT "ferry-profile"
#define FERRY_PROFILE_VERSION 1
