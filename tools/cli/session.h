/* A client and, unless its broker is another process, that broker and a worker as threads. */
#pragma once

#include "broker/broker.h"
#include "broker/client.h"
#include "worker/worker.h"

/* Declare it as `g_auto(ff_session_t) session = {0}`. */
typedef struct {
    ff_client_t *client;
    ff_broker_t *broker; /* NULL if it is remote */
    ff_worker_t *worker;
} ff_session_t;

bool ff_session_connect(ff_session_t *session, const char *endpoint, GError **error);

/* Starts only what `mode` needs: no store without the cache, and no worker for lookups. */
bool ff_session_start(ff_session_t *session, const char *store, ff_mode_t mode, uint32_t threads,
                      GError **error);

/* Warns if results could not be stored. The answers were right all the same. */
void ff_session_close(ff_session_t *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_session_t, ff_session_close)
