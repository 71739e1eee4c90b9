/* All that look-ups tell about a path, as text that can be compared. */
#pragma once

#include "support/text_files.h"

struct text view_of(const char *path);
