#pragma once

#include "process/descriptors.h"

/* Asks the kernel what a descriptor of the program's is, unless its kind tells. */
enum descriptor_class classify(int fd);

bool is_unix_socket(int fd);
