/* Works on items on a pool of threads, and hands them back in their order.
 *
 * No thread need wait for the broker: while one item's requests are out, the pool starts the next. A window
 * bounds how far it gets ahead, so memory depends on the largest items and not on how many there are. */
#pragma once

#include "client/session.h"

typedef struct {
    uint32_t count;
    uint32_t threads;
    ff_session_t *session; /* may be NULL if no step has requests */
    bool is_remote;        /* a fleet is kept busy only by getting far ahead */
    uint64_t (*size)(uint32_t index, void *context);

    /* On any thread. `*state` starts as NULL. It returns NULL when the item is finished, or else an stb_ds
     * array of requests, and is called again when those have their answers. */
    ff_request_t *(*step)(uint32_t index, void **state, void *context);

    /* On the caller's thread. Once it is false no item starts, but those that have are still handed back. */
    bool (*take)(uint32_t index, void *state, void *context);
    void *context;
} ff_in_order_t;

void ff_in_order_run(const ff_in_order_t *items);
