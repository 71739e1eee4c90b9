#include "thunks.inc"

    thunks plain, movaps, xmm, 16, 0
