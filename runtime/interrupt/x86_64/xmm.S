#include "thunks.inc"

    thunks xmm, movaps, xmm, 16, 16
