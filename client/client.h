/* Asks a broker for outcomes. Any thread may submit; a thread of the client's own does the talking.
 *
 * Every request is answered. If the broker cannot be reached, falls silent, refuses us or gets no worker to
 * do the job, the answer is FF_ERROR_UNAVAILABLE: within seconds at first, and then at once for as long as
 * that lasts.
 *
 * A client is one *run*: what it had computed itself never counts as cached. */
#pragma once

#include "broker/keys.h"
#include "broker/services.h"
#include "client/request.h"

typedef struct ff_client ff_client_t;

/* Runs on the client's thread, so it must be quick: hand the batch to another thread. It may submit, but not
 * call ff_client_ask() or ff_client_destroy(). */
typedef void (*ff_batch_fn)(ff_request_t *requests, size_t count, void *context);

/* An ff_batch_fn that pushes to the GAsyncQueue that is its context. It takes over a reference to the queue,
 * because whoever waits may be gone before the push returns. */
void ff_batch_announce(ff_request_t *requests, size_t count, void *queue);

/* Connects in the background. `keys` may be NULL. Fails only if the endpoint or a key file is unusable, with
 * FF_ERROR_USAGE, or if the process can open no more sockets.
 *
 * One that `is_patient` has nowhere else to go. It waits a few seconds for a broker's first worker, and for a
 * broker that other processes have just found silent. */
ff_client_t *ff_client_new(const char *endpoint, const ff_key_files_t *keys, bool is_patient, GError **error);

/* Requests that are still open fail, and their callbacks run before this returns. */
void ff_client_destroy(ff_client_t *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_client_t, ff_client_destroy)

/* Returns at once, and calls `done` when every request has its answer, even if `count` is 0. Until then the
 * requests and their inputs must stay in place, untouched. Batches may finish in any order. */
void ff_client_submit(ff_client_t *client, ff_request_t *requests, size_t count, ff_batch_fn done,
                      void *context);

/* Submits, and blocks until every request has its answer. */
void ff_client_ask(ff_client_t *client, ff_request_t *requests, size_t count);

/* Calls a service, and blocks for its reply. `payload` may be NULL. Fails with FF_ERROR_UNAVAILABLE, or with
 * FF_ERROR_INPUT if the service does. The call is repeated if the broker restarts. */
GBytes *ff_client_call(ff_client_t *client, ff_service_t service, GBytes *payload, GError **error);
