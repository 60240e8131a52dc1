/* The job loop: one connection to a broker, and threads that compute what it sends. The connection has a
 * thread of its own, so heartbeats go on during a long job. A worker waits for a broker that is not there,
 * for as long as it takes. */
#pragma once

#include "broker/keys.h"
#include "broker/log.h"
#include "worker/ability.h"

typedef struct ff_worker ff_worker_t;

enum {
    FF_MAX_WORKER_THREADS = 1024,
};

typedef struct {
    const char *endpoint;          /* the broker's */
    const ff_ability_t *abilities; /* they must outlive the worker */
    size_t ability_count;
    uint32_t threads; /* 0 for one per processor; they start when there is work for them */
    ff_log_fn log;    /* may be NULL */
    ff_key_files_t keys;
    uint32_t idle_seconds; /* without a job, after which it stops; 0 for never */
} ff_worker_options_t;

/* One for each processor that this thread may run on. */
uint32_t ff_worker_default_threads(void);

/* Connects in the background. Fails with FF_ERROR_USAGE if the endpoint or a key file is unusable, or the
 * threads or abilities are too many. */
ff_worker_t *ff_worker_new(const ff_worker_options_t *options, GError **error);

/* Asks the worker to hand its jobs back and stop, and returns at once. Safe on any thread and in a signal
 * handler. */
void ff_worker_stop(ff_worker_t *worker);

/* Blocks until the worker has been stopped, or until the broker refuses it, which is FF_ERROR_UNAVAILABLE. */
bool ff_worker_wait(ff_worker_t *worker, GError **error);

/* Stops, cancels the jobs that are being computed, and waits for them to end. */
void ff_worker_destroy(ff_worker_t *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_worker_t, ff_worker_destroy)
