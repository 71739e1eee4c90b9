/* The load's command line. */
#pragma once

#include <stdbool.h>

/* A server that is silent for this long has failed. */
#define PATIENCE_MS 15000

struct options {
    int port; /* on 127.0.0.1; there is no way to aim the load at another host */
    int connections;
    int idle;  /* further connections, which make one request and then only stay open */
    bool http; /* a reply has an HTTP header in front of the expected bytes */
    bool tls;
    bool retry;    /* ask again, as browsers do, if a used connection closes instead of replying */
    bool tolerant; /* count replies that are cut or refused; a wrong byte still fails */
};

extern struct options options;
