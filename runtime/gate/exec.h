#pragma once

#include "base/call.h"

/* execve and execveat. */
long exec_call(const struct call *call);
