/* For scenarios that mount: their server starts in user and mount namespaces of its own. */
#pragma once

/* Makes the peer root in the server's namespaces. */
void join_server_namespaces(void);
