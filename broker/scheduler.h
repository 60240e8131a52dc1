/* Turns requests into answers: from the store, or through a job that it leases to a worker. It has no socket
 * and no clock, and knows no kind of job. A function that returns false has found that the peer broke the
 * protocol, and its error completes "the peer ...". */
#pragma once

#include "broker/peer.h"
#include "broker/status.h"
#include "store/store.h"

typedef struct ff_scheduler ff_scheduler_t;

/* `store` and `tally` are borrowed. `store` may be NULL. */
ff_scheduler_t *ff_scheduler_new(ff_store_t *store, ff_tally_t *tally, uint32_t lease_beats);

/* Every peer must have left. */
void ff_scheduler_destroy(ff_scheduler_t *scheduler);

void ff_scheduler_join(ff_scheduler_t *scheduler, ff_peer_t *peer, const ff_message_t *hello);

/* A worker's jobs are requeued. Unless it left in `good_order`, each of them has used up an attempt. */
void ff_scheduler_leave(ff_scheduler_t *scheduler, ff_peer_t *peer, bool good_order);

/* Takes any message that is about jobs, and refuses the rest. */
bool ff_scheduler_hear(ff_scheduler_t *scheduler, ff_peer_t *peer, const ff_message_t *message,
                       GError **error);

/* One heartbeat has passed. */
void ff_scheduler_beat(ff_scheduler_t *scheduler);

/* Looks up requests, sends for inputs and hands out jobs, as far as credits allow. Call it after any of the
 * above. True if a peer is behind with its reading: call it again in a moment. */
bool ff_scheduler_advance(ff_scheduler_t *scheduler);

ff_load_t ff_scheduler_load(const ff_scheduler_t *scheduler);
