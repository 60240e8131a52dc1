/* Who may connect to a broker: the key lists, and the log of those who were turned away. */
#pragma once

#include "broker/admission.h"
#include "broker/log.h"
#include "broker/socket.h"

typedef struct ff_gate ff_gate_t;

/* `clients` and `workers` are the paths of key lists. If both are NULL, the gate is open to all. */
ff_gate_t *ff_gate_new(const char *clients, const char *workers, ff_log_fn log, GError **error);
void ff_gate_destroy(ff_gate_t *gate);

/* Decides on the keys that wait at the socket, and logs the handshakes that failed. */
void ff_gate_attend(ff_gate_t *gate, ff_socket_t *socket);

/* `key` is from ff_socket_sender(). NULL if that connection may do nothing. */
const ff_admission_t *ff_gate_admission(const ff_gate_t *gate, const char *key);

/* One heartbeat has passed. */
void ff_gate_beat(ff_gate_t *gate);
