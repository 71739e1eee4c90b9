/* Batching segments: ordinary output calls are recorded, and run together. See ferry_batch(3). */
#ifndef FERRY_BATCH_H
#define FERRY_BATCH_H

#ifdef __cplusplus
extern "C" {
#endif

/* Opens a segment on this thread. Segments nest. Without `ferry run` it does nothing. */
void ferry_batch_start(void);

/* Closes one. The outermost runs what is still recorded, and returns 0 or the first error of a
 * recorded call, as a negative errno. The others return 0. Neither function changes errno. */
int ferry_batch_flush(void);

#ifdef __cplusplus
}
#endif

#endif
