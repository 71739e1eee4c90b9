/* Starts a child process in each way, and waits for it. */
#pragma once

void start_each_kind_of_child(void);
