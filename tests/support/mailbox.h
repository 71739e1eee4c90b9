/* Passes descriptors from one side to the other. */
#pragma once

/* The receiver opens it and announces that; the sender awaits the announcement and connects. */
int mailbox_open(void);
int mailbox_connect(void);

void send_descriptor(int mailbox, int descriptor);
int receive_descriptor(int mailbox);
