/* The broker answers clients from the store, and shards what it lacks to workers. It runs on a thread of its
 * own. docs/protocol.md describes what it says and promises.
 *
 * A local run is a broker with no endpoint, and a worker and a client on ff_broker_endpoint(). Destroy them
 * in the opposite order. */
#pragma once

#include "broker/options.h"
#include "proto/error.h"

typedef struct ff_broker ff_broker_t;

/* Is listening when it returns. Fails with FF_ERROR_USAGE if the endpoint is malformed or not allowed or a
 * key file is unusable, with FF_ERROR_UNAVAILABLE if it cannot be bound, and with FF_ERROR_STORE. */
ff_broker_t *ff_broker_new(const ff_broker_options_t *options, GError **error);

/* What to connect to. Where the options gave `*` as the port, it has the port that was bound. */
const char *ff_broker_endpoint(const ff_broker_t *broker);

/* Asks the broker to stop, and returns at once. Safe on any thread and in a signal handler. */
void ff_broker_stop(ff_broker_t *broker);

/* Blocks until the broker has been stopped and its results are on disk. Fails with FF_ERROR_STORE if some
 * could not be written; the answers that it gave are right all the same. */
bool ff_broker_wait(ff_broker_t *broker, GError **error);

/* Stops and waits, if that has not been done. The endpoint is freed in the background, a moment later. */
void ff_broker_destroy(ff_broker_t *broker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_broker_t, ff_broker_destroy)
