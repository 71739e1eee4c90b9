/* Steps that send. */
#pragma once

#include "differential/connection.h"

/* Makes the bytes, and the file, that the steps send from. */
void output_start(void);

void step_send(struct connection *connection);
void step_sendfile(struct connection *connection);
void step_send_bad_pointer(struct connection *connection);

/* A head and a body, corked or not, as servers send them. Ferry learns from such habits. */
void step_reply(struct connection *connection);
