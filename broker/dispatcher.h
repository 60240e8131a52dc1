/* All that the broker does, apart from its socket and its clock: it admits peers, checks their messages and
 * passes them to the scheduler. The same calls in the same order give the same messages. */
#pragma once

#include "broker/options.h"
#include "broker/peer.h"
#include "broker/socket.h"
#include "store/store.h"

typedef struct ff_dispatcher ff_dispatcher_t;

/* Reads the heartbeat, the lease and the log from `options`, whose defaults must be filled in.
 * `store` is borrowed, and may be NULL. */
ff_dispatcher_t *ff_dispatcher_new(const ff_broker_options_t *options, ff_store_t *store, ff_outlet_t outlet);

/* Has calls on labels served on other threads, which wake `alarm`. Until then such calls fail. */
void ff_dispatcher_open_labels(ff_dispatcher_t *dispatcher, ff_store_t *store, const ff_alarm_t *alarm);

/* Sends the replies that those threads have ready, and what was held back from slow readers. True if more is
 * held back. */
bool ff_dispatcher_deliver(ff_dispatcher_t *dispatcher);

/* Says goodbye to every peer. */
void ff_dispatcher_destroy(ff_dispatcher_t *dispatcher);

/* Takes any frames. `admission` is that of the connection on which they came. A peer that breaks the
 * protocol, or asks for a role that its key does not have, is told why, and dropped. */
void ff_dispatcher_receive(ff_dispatcher_t *dispatcher, GBytes *route, const ff_admission_t *admission,
                           const ff_frames_t *frames);

/* One heartbeat has passed. */
void ff_dispatcher_beat(ff_dispatcher_t *dispatcher);
