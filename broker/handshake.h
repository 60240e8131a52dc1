/* What libzmq tells of connections before their first message: its monitor's events, and its requests to
 * authenticate a key (ZAP, RFC 27). Other code reaches these through socket.h. */
#pragma once

#include "proto/error.h"

/* How an attempt to connect has failed. */
typedef enum {
    FF_HANDSHAKE_NONE,
    FF_HANDSHAKE_UNREACHABLE, /* nothing listens there, or the host is unknown */
    FF_HANDSHAKE_CUT_OFF,     /* the other side hung up and gave no reason */
    FF_HANDSHAKE_MISMATCH,    /* one side uses CURVE, and the other does not */
    FF_HANDSHAKE_UNREADABLE,  /* it was encrypted for another key */
    FF_HANDSHAKE_DENIED,      /* the key is not listed */
    FF_HANDSHAKE_OUT_OF_TURN, /* the other side sent what is ours to send */
    FF_HANDSHAKE_GARBLED,
} ff_handshake_t;

/* May the holder of this public key connect? `key` is as ff_curve_key_text() gives it. */
typedef bool (*ff_authorize_fn)(void *context, const char *key, const char *address);

/* The property of a message in which ff_zap_answer() has libzmq name the sender's key. */
#define FF_ZAP_KEY_PROPERTY "User-Id"
#define FF_ZAP_ENDPOINT "inproc://zeromq.zap.01"

/* Each `socket` below is from context.h. */

typedef struct {
    void *socket;       /* a PAIR on which the events come; NULL if nothing is watched */
    GHashTable *intake; /* as in intake.h */
    bool connected;     /* the latest attempt got as far as the handshake */
} ff_monitor_t;

/* Has the events of `watched` sent to monitor->socket. It must come before `watched` binds or connects. */
bool ff_monitor_start(ff_monitor_t *monitor, void *watched, GError **error);

/* Closes monitor->socket. It must come before `watched` is closed. */
void ff_monitor_stop(ff_monitor_t *monitor, void *watched);

ff_handshake_t ff_monitor_next(ff_monitor_t *monitor);

/* Answers one request on a REP socket that is bound to FF_ZAP_ENDPOINT. False if none waits. */
bool ff_zap_answer(void *socket, ff_authorize_fn authorize, void *context);
