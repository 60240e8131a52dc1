/* Takes files through a client on a pool of threads, and hands back their records in input order.
 *
 * No thread waits for the broker: while one file's answers are out, the pool reads the next. A window bounds
 * how far it reads ahead, so memory depends on the largest files and not on how many there are. */
#pragma once

#include "client/run/task.h"
#include "client/session.h"

typedef struct {
    ff_plan_t plan;
    ff_session_t *session;
    uint32_t threads;
    bool remote; /* a fleet is kept busy only by reading far ahead */
    /* Called on the caller's thread for each finished task, which is gone after the call. */
    void (*on_task)(const ff_task_t *task, void *context);
    void *context;
} ff_batch_t;

/* A bad file is a record. It fails only if the broker does, with FF_ERROR_UNAVAILABLE. */
bool ff_batch_run(const ff_batch_t *batch, const ff_inputs_t *inputs, GError **error);
