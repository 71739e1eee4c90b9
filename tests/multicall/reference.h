/* What a well-formed list means: its calls, one by one. */
#pragma once

#include <ferry/multicall.h>

long reference_multicall(struct ferry_call *calls, size_t count, unsigned flags);
