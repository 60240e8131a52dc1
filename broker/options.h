/* How a broker is set up. */
#pragma once

#include "broker/log.h"

#include <stdbool.h>
#include <stdint.h>

/* Zero is the default of every field. */
typedef struct {
    const char *endpoint;  /* tcp://, ipc:// or inproc://; NULL for a unique inproc:// name */
    const char *store;     /* the store's directory; NULL to keep no results */
    const char *key;       /* the file with the broker's secret key; it and the two lists turn CURVE on */
    const char *clients;   /* the public keys of clients: a file or a folder */
    const char *workers;   /* and those of workers */
    bool insecure;         /* allow a TCP address other than loopback without keys */
    uint32_t heartbeat_ms; /* 1000 by default; clients and workers adopt it */
    uint32_t lease_beats;  /* heartbeats for which a lease lasts unless it is renewed; 600 by default */
    ff_log_fn log;
} ff_broker_options_t;
