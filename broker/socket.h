/* Sockets, which hide czmq and libzmq from the rest. A socket belongs to one thread at a time. */
#pragma once

#include "broker/handshake.h"
#include "broker/keys.h"
#include "broker/wire.h"

typedef struct ff_socket ff_socket_t;

/* A ROUTER. Fails with FF_ERROR_UNAVAILABLE. Unless `secret` is NULL it requires CURVE, and a connection
 * waits for ff_socket_authorize_key(). A process can have one such socket at a time. */
ff_socket_t *ff_socket_listen(const char *endpoint, const ff_curve_key_t *secret, GError **error);

/* A DEALER, which connects in the background. It uses CURVE unless `credentials` is NULL. */
ff_socket_t *ff_socket_connect(const char *endpoint, const ff_credentials_t *credentials, GError **error);

/* Returns at once. If `linger`, what is unsent gets a moment to leave in the background. */
void ff_socket_close(ff_socket_t *socket, bool linger);

/* What a ROUTER is bound to. The caller frees it. */
char *ff_socket_endpoint(ff_socket_t *socket);

/* For an ff_outlet_t. `route` names a ROUTER's peer, and is NULL for a DEALER. Never blocks, and does not
 * copy the payload. False if the peer is gone or does not read. */
bool ff_socket_send(void *socket, GBytes *route, const ff_frames_t *frames);

/* `route` must be given for a ROUTER only; the caller frees it. Never blocks. False if nothing has come. */
bool ff_socket_receive(ff_socket_t *socket, GBytes **route, ff_frames_t *frames);

/* The public key of the connection on which the last message came, as it was authorized, or NULL. Unlike a
 * route, a peer cannot choose it. */
const char *ff_socket_sender(const ff_socket_t *socket);

/* Calls ff_intake_check(), unless it has just done so. */
unsigned ff_socket_check_intake(ff_socket_t *socket);

/* Lets one connection in or turns it away. Never blocks. False if none waits. */
bool ff_socket_authorize_key(ff_socket_t *socket, ff_authorize_fn authorize, void *context);

/* Whether a DEALER had a connection, even one still in its handshake, at the last ff_socket_next_handshake().
 */
bool ff_socket_is_connected(const ff_socket_t *socket);

/* The next failed attempt to connect. Never blocks. ff_alarm_wait() does not either, until all are taken. */
ff_handshake_t ff_socket_next_handshake(ff_socket_t *socket);

/* What ends a thread's wait, besides a message: a wake-up from another thread, or the next heartbeat.
 *
 * All timeouts count beats, and a missed beat is not made up for. So a run that was suspended for an hour
 * does not wake to find that its peers have timed out. */
typedef struct {
    int wake_fd;
    int64_t interval; /* in microseconds */
    int64_t next_beat;
    bool is_polling; /* for what gives no wake-up, so waits are short */
} ff_alarm_t;

bool ff_alarm_init(ff_alarm_t *alarm, uint32_t heartbeat_ms, GError **error);
void ff_alarm_clear(ff_alarm_t *alarm);
void ff_alarm_set_interval(ff_alarm_t *alarm, uint32_t heartbeat_ms);

/* Safe on any thread and in a signal handler. */
void ff_alarm_wake(const ff_alarm_t *alarm);

/* Blocks until a message, a handshake, a wake-up or a beat comes. True for a beat. `socket` may be NULL. */
bool ff_alarm_wait(ff_alarm_t *alarm, ff_socket_t *socket);
