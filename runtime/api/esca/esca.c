/* The functions that programs patched for ESCA call. Any argument that they pass is ignored. */
#include "api/export.h"

#include <ferry/batch.h>

EXPORTED long esca_init(void) {
    return 0;
}

EXPORTED long batch_start(void) {
    ferry_batch_start();
    return 0;
}

EXPORTED long batch_flush(void) {
    return ferry_batch_flush();
}
