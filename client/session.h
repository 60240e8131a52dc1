/* Gets answers from wherever they are to be had: from a remote broker, or from a broker and a worker that it
 * runs as threads. What a remote broker cannot answer is done locally, with one warning.
 *
 * Every function but ff_session_destroy() is thread-safe. */
#pragma once

#include "broker/log.h"
#include "client/client.h"
#include "worker/compile/compiler.h"

typedef struct ff_session ff_session_t;

/* Zero is the default of every field. The strings are copied. */
typedef struct {
    const char *broker;  /* the endpoint of a remote broker; NULL to work locally */
    ff_key_files_t keys; /* for that broker */
    const char *store;   /* the local store's folder; NULL for framefold/ in the user's cache folder */
    uint32_t threads;    /* of the local worker; 0 for one per processor */
    const ff_compiler_t *compiler; /* for that worker, or NULL; it must outlive the session */
    bool without_store;            /* for FF_MODE_NO_CACHE alone: no local store is opened */
    bool without_worker;           /* for FF_MODE_LOOKUP alone; ignored with a compiler */
    bool without_fallback;
    bool is_embedded; /* in another's program, whose signals our threads must not take */
    ff_log_fn warn;
} ff_session_options_t;

/* FRAMEFOLD_BROKER, FRAMEFOLD_KEY, FRAMEFOLD_BROKER_KEY and FRAMEFOLD_STORE fill in the fields that are NULL.
 * If `store` is set, no variable can name a broker. */
void ff_session_options_add_environment(ff_session_options_t *options);

/* The folder of the local store. The caller frees it. */
char *ff_session_options_store(const ff_session_options_t *options);

/* Fails if the endpoint or a key is unusable or, with no remote broker, if the store is. */
ff_session_t *ff_session_new(const ff_session_options_t *options, GError **error);

/* Warns if results could not be stored. The answers were right all the same. */
void ff_session_destroy(ff_session_t *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_session_t, ff_session_destroy)

/* These are as ff_client_submit() and ff_client_ask(). */
void ff_session_submit(ff_session_t *session, ff_request_t *requests, size_t count, ff_batch_fn done,
                       void *context);
void ff_session_ask(ff_session_t *session, ff_request_t *requests, size_t count);

/* As ff_client_call(), to the remote broker if there is one. It does not fall back. */
GBytes *ff_session_call(ff_session_t *session, ff_service_t service, GBytes *payload, GError **error);
