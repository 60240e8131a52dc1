#include "broker/handshake.h"

#include "broker/context.h"
#include "broker/endpoint.h"
#include "broker/intake.h"
#include "broker/keys.h"

#include <czmq.h>

enum {
    WATCHED_EVENTS = ZMQ_EVENT_CONNECTED | ZMQ_EVENT_CONNECT_RETRIED | ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL |
                     ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH |
                     ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED,
};

bool ff_monitor_start(ff_monitor_t *monitor, void *watched, GError **error) {
    g_autofree char *endpoint = ff_endpoint_new_inproc();
    monitor->intake = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    /* libzmq's I/O thread would block on a full queue, and with it every socket. */
    zsock_set_rcvhwm(monitor->socket, 0);
    if (zmq_socket_monitor(watched, endpoint, WATCHED_EVENTS) != 0 ||
        zmq_connect(monitor->socket, endpoint) != 0)
        return FF_FAIL(error, FF_ERROR_UNAVAILABLE, "cannot watch a socket: %s", zmq_strerror(errno));
    return true;
}

void ff_monitor_stop(ff_monitor_t *monitor, void *watched) {
    void *socket = g_steal_pointer(&monitor->socket);
    if (socket)
        zmq_socket_monitor(watched, NULL, 0);
    ff_context_close_socket(socket);
    g_clear_pointer(&monitor->intake, g_hash_table_unref);
}

static ff_handshake_t interpret(ff_monitor_t *monitor, uint16_t event, uint32_t detail) {
    switch (event) {
    case ZMQ_EVENT_ACCEPTED:
        g_hash_table_insert(monitor->intake, GINT_TO_POINTER(detail), g_new0(ff_connection_t, 1));
        return FF_HANDSHAKE_NONE;
    case ZMQ_EVENT_DISCONNECTED:
        g_hash_table_remove(monitor->intake, GINT_TO_POINTER(detail));
        return FF_HANDSHAKE_NONE;
    case ZMQ_EVENT_CONNECTED:
        monitor->connected = true;
        return FF_HANDSHAKE_NONE;
    case ZMQ_EVENT_CONNECT_RETRIED: { /* also follows the end of a connection */
        bool was_connected = monitor->connected;
        monitor->connected = false;
        return was_connected ? FF_HANDSHAKE_NONE : FF_HANDSHAKE_UNREACHABLE;
    }
    case ZMQ_EVENT_HANDSHAKE_FAILED_AUTH:
        return FF_HANDSHAKE_DENIED;
    case ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL:
        if (detail == ZMQ_PROTOCOL_ERROR_ZMTP_MECHANISM_MISMATCH)
            return FF_HANDSHAKE_MISMATCH;
        if (detail == ZMQ_PROTOCOL_ERROR_ZMTP_UNEXPECTED_COMMAND)
            return FF_HANDSHAKE_OUT_OF_TURN;
        return detail == ZMQ_PROTOCOL_ERROR_ZMTP_CRYPTOGRAPHIC ? FF_HANDSHAKE_UNREADABLE
                                                               : FF_HANDSHAKE_GARBLED;
    default:
        return FF_HANDSHAKE_CUT_OFF;
    }
}

ff_handshake_t ff_monitor_next(ff_monitor_t *monitor) {
    ff_handshake_t handshake = FF_HANDSHAKE_NONE;
    for (zmsg_t *message; monitor->socket && !handshake && (message = zmsg_recv(monitor->socket));) {
        const uint8_t *data = zframe_data(zmsg_first(message));
        uint16_t event = 0;
        uint32_t detail = 0;
        memcpy(&event, data, sizeof event);
        memcpy(&detail, data + sizeof event, sizeof detail);
        zmsg_destroy(&message);
        handshake = interpret(monitor, event, detail);
    }
    return handshake;
}

/* zauth would not do: it has one list for all, and logs to czmq's stream, without bound. */
bool ff_zap_answer(void *socket, ff_authorize_fn authorize, void *context) {
    /* A request has a version, an id, a domain, an address, a routing id, a mechanism and a key. */
    g_autofree char *id = NULL;
    g_autofree char *address = NULL;
    zframe_t *credential = NULL;
    if (zsock_recv(socket, "ssssssf", NULL, &id, NULL, &address, NULL, NULL, &credential) != 0)
        return false;
    g_autofree char *text = NULL;
    ff_curve_key_t key;
    if (credential && zframe_size(credential) == sizeof key.bytes) {
        memcpy(key.bytes, zframe_data(credential), sizeof key.bytes);
        text = ff_curve_key_text(&key);
    }
    zframe_destroy(&credential);
    bool allowed = text && authorize(context, text, address);
    /* A reply has the version, the id, a status, its text, a user id and metadata. */
    zsock_send(socket, "sssssz", "1.0", id, allowed ? "200" : "400", "", allowed ? text : "");
    return true;
}
