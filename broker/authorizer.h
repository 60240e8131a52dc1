/* Who may connect to a broker: the key lists, and the log of those who were turned away. */
#pragma once

#include "broker/admission.h"
#include "broker/log.h"
#include "broker/socket.h"

typedef struct ff_authorizer ff_authorizer_t;

/* `clients` and `workers` are the paths of key lists. If both are NULL, anybody may connect. */
ff_authorizer_t *ff_authorizer_new(const char *clients, const char *workers, ff_log_fn log, GError **error);
void ff_authorizer_destroy(ff_authorizer_t *authorizer);

/* Decides on the keys that wait at the socket, and logs the handshakes that failed. */
void ff_authorizer_hear_handshakes(ff_authorizer_t *authorizer, ff_socket_t *socket);

/* `key` is from ff_socket_sender(). NULL if that connection may do nothing. */
const ff_admission_t *ff_authorizer_admission(const ff_authorizer_t *authorizer, const char *key);

/* One heartbeat has passed. */
void ff_authorizer_beat(ff_authorizer_t *authorizer);
