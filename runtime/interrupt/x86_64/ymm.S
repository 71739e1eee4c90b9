#include "thunks.inc"

    thunks ymm, vmovaps, ymm, 32, 16
