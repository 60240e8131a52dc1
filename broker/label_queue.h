/* Serves calls on labels away from the broker's thread, which must wait neither for the disk nor for another
 * process's write lock. Calls that write are served in order, and those that read do not wait for them.
 *
 * Only the broker's thread may call these functions. */
#pragma once

#include "broker/peer.h"
#include "broker/socket.h"
#include "store/store.h"

typedef struct ff_label_queue ff_label_queue_t;

/* Borrows both. The alarm is woken whenever a reply is ready. */
ff_label_queue_t *ff_label_queue_new(ff_store_t *store, const ff_alarm_t *alarm);

/* Serves the calls that it has taken, and drops their replies. */
void ff_label_queue_destroy(ff_label_queue_t *queue);

/* Fails if the call is too large, or too much is waiting. */
bool ff_label_queue_take(ff_label_queue_t *queue, ff_peer_t *client, const ff_message_t *message,
                         GError **error);

/* Sends the replies that are ready to those of their clients that are still in `peers`, a table by route. */
void ff_label_queue_deliver(ff_label_queue_t *queue, GHashTable *peers);
