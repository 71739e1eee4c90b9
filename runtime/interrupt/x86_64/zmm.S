#include "thunks.inc"

    thunks zmm, vmovaps, zmm, 64, 32
