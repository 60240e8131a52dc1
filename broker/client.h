/* Asks a broker for results. Any thread may submit; a thread of the client's own does the talking.
 *
 * Every request is answered. If the broker cannot be reached, falls silent, refuses us or has no worker, the
 * answer is FF_ERROR_UNAVAILABLE: within seconds at first, and then at once for as long as that lasts.
 *
 * A client is one *run*: what it had computed itself never counts as cached. */
#pragma once

#include "broker/keys.h"
#include "proto/key.h"
#include "proto/result.h"

typedef struct ff_client ff_client_t;

typedef enum {
    FF_MODE_COMPUTE,  /* from the store, or else computed and stored */
    FF_MODE_LOOKUP,   /* from the store, or else a miss */
    FF_MODE_NO_CACHE, /* computed; the store is neither read nor written */
} ff_mode_t;

/* With neither a result nor an error, it is the miss of a lookup. */
typedef struct {
    ff_result_t *result; /* a job that failed has a result too, whose `failure` says why */
    /* FF_ERROR_UNAVAILABLE, or FF_ERROR_INPUT if the body is too large or does not have the key. */
    GError *error;
    bool cached; /* the result was in the store before this client asked for it to be computed */
} ff_answer_t;

typedef struct {
    ff_digest_t key; /* ff_key() of the body's digest and the recipe */
    ff_recipe_t recipe;
    ff_mode_t mode;
    GBytes *body;       /* borrowed, and never copied within a process; a lookup needs none */
    ff_answer_t answer; /* set by the client; free it with ff_answer_clear() */
} ff_request_t;

void ff_answer_clear(ff_answer_t *answer);

/* Runs on the client's thread, so it must be quick: hand the batch to another thread. It may submit, but not
 * call ff_client_ask() or ff_client_destroy(). */
typedef void (*ff_batch_fn)(ff_request_t *requests, size_t count, void *context);

/* Connects in the background. `keys` may be NULL. Fails only if the endpoint or a key file is unusable, with
 * FF_ERROR_USAGE, or if the process can open no more sockets. */
ff_client_t *ff_client_new(const char *endpoint, const ff_key_files_t *keys, GError **error);

/* Requests that are still open fail, and their callbacks run before this returns. */
void ff_client_destroy(ff_client_t *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_client_t, ff_client_destroy)

/* Returns at once, and calls `done` when every request has its answer, even if `count` is 0. Until then the
 * requests and their bodies must stay in place, untouched. Batches may finish in any order. */
void ff_client_submit(ff_client_t *client, ff_request_t *requests, size_t count, ff_batch_fn done,
                      void *context);

/* Submits, and blocks until every request has its answer. */
void ff_client_ask(ff_client_t *client, ff_request_t *requests, size_t count);
