/* HTTP/1.1 on lwIP's callbacks. All of it runs on the network's side.
 *
 *   GET /work/N    the result of N rounds of work, which the application computes
 *   GET /bytes/N   N bytes of the alphabet, over and over
 *   GET /jobs      how many computations are unfinished
 */
#pragma once

void http_listen(int port);

/* Replies to the requests whose computations have ended. */
void http_answer_computed(void);
