#include "broker/socket.h"

#include "broker/context.h"
#include "broker/endpoint.h"
#include "broker/intake.h"
#include "proto/limits.h"

#include <czmq.h>
#include <sys/eventfd.h>

enum {
    /* Credits keep an honest peer's queue far below this, though libzmq may count half of it in error. */
    HIGH_WATER_MARK = 8 * FF_MAX_CREDIT,
    TCP_WAITING_MESSAGES = 2, /* from one peer of a ROUTER; the rest wait at the sender */
    INTAKE_MS = 50,
    LINGER_MS = 250,
    POLLING_MS = 10,
    SMALL_FRAME_BYTES = 256, /* cheaper to copy than to share */
    LISTEN_BACKLOG = 1024,
    CURVE_OVERHEAD_BYTES = 33, /* libzmq applies its size limit to the encrypted frame */
};

struct ff_socket {
    void *messages;
    ff_monitor_t monitor;
    void *zap; /* NULL unless it listens with CURVE */
    char *sender;
    int64_t next_check; /* of the intake; 0 unless it listens on TCP */
};

static bool open_socket(ff_socket_t *socket, int type, const char *endpoint, GError **error) {
    socket->messages = ff_context_open_socket(type, error);
    if (!socket->messages)
        return false;
    zsock_set_sndhwm(socket->messages, HIGH_WATER_MARK);
    zsock_set_rcvhwm(socket->messages, HIGH_WATER_MARK);
    zsock_set_maxmsgsize(socket->messages, FF_MAX_BODY_BYTES + CURVE_OVERHEAD_BYTES);
    zsock_set_ipv6(socket->messages, strchr(endpoint, '[') != NULL);
    if (ff_endpoint_is_inproc(endpoint))
        return true;
    socket->monitor.socket = ff_context_open_socket(ZMQ_PAIR, error);
    return socket->monitor.socket && ff_monitor_start(&socket->monitor, socket->messages, error);
}

/* Without a ZAP handler, CURVE admits anyone who knows the public key. */
static bool require_curve(ff_socket_t *socket, const ff_curve_key_t *secret, GError **error) {
    socket->zap = ff_context_open_socket(ZMQ_REP, error);
    if (!socket->zap)
        return false;
    if (zmq_bind(socket->zap, FF_ZAP_ENDPOINT) != 0)
        return FF_FAIL(error, FF_ERROR_UNAVAILABLE, "a process can run only one broker with keys");
    zsock_set_zap_domain(socket->messages, "framefold");
    zsock_set_curve_server(socket->messages, 1);
    zsock_set_curve_secretkey_bin(socket->messages, secret->bytes);
    return true;
}

static bool bind_socket(ff_socket_t *socket, const char *endpoint, GError **error) {
    zsock_set_router_mandatory(socket->messages, 1);
    zsock_set_backlog(socket->messages, LISTEN_BACKLOG);
    if (g_str_has_prefix(endpoint, "tcp://")) {
        zsock_set_rcvhwm(socket->messages, TCP_WAITING_MESSAGES);
        socket->next_check = g_get_monotonic_time();
    }
    /* libzmq looks up no name when it binds. */
    g_autoptr(GString) address = g_string_new(endpoint);
    g_string_replace(address, "tcp://localhost:", "tcp://127.0.0.1:", 1);
    if (zmq_bind(socket->messages, address->str) != 0)
        return FF_FAIL(error, FF_ERROR_UNAVAILABLE, "cannot listen on %s: %s", endpoint, zmq_strerror(errno));
    return true;
}

ff_socket_t *ff_socket_listen(const char *endpoint, const ff_curve_key_t *secret, GError **error) {
    ff_socket_t *socket = g_new0(ff_socket_t, 1);
    if (open_socket(socket, ZMQ_ROUTER, endpoint, error) &&
        (!secret || require_curve(socket, secret, error)) && bind_socket(socket, endpoint, error))
        return socket;
    ff_socket_close(socket, false);
    return NULL;
}

static bool connect_socket(ff_socket_t *socket, const char *endpoint, const ff_credentials_t *credentials,
                           GError **error) {
    if (credentials) {
        zsock_set_curve_secretkey_bin(socket->messages, credentials->secret.bytes);
        zsock_set_curve_publickey_bin(socket->messages, credentials->public.bytes);
        zsock_set_curve_serverkey_bin(socket->messages, credentials->broker.bytes);
    }
    if (zmq_connect(socket->messages, endpoint) != 0)
        return FF_FAIL(error, FF_ERROR_USAGE, "cannot connect to %s: %s", endpoint, zmq_strerror(errno));
    return true;
}

ff_socket_t *ff_socket_connect(const char *endpoint, const ff_credentials_t *credentials, GError **error) {
    ff_socket_t *socket = g_new0(ff_socket_t, 1);
    if (open_socket(socket, ZMQ_DEALER, endpoint, error) &&
        connect_socket(socket, endpoint, credentials, error))
        return socket;
    ff_socket_close(socket, false);
    return NULL;
}

void ff_socket_close(ff_socket_t *socket, bool linger) {
    if (!socket)
        return;
    ff_monitor_stop(&socket->monitor, socket->messages);
    if (linger)
        zsock_set_linger(socket->messages, LINGER_MS);
    ff_context_close_socket(socket->messages);
    /* Closing alone would free the name only later, in the background. */
    if (socket->zap)
        zmq_unbind(socket->zap, FF_ZAP_ENDPOINT);
    ff_context_close_socket(socket->zap);
    g_free(socket->sender);
    g_free(socket);
}

char *ff_socket_endpoint(ff_socket_t *socket) {
    return zsock_last_endpoint(socket->messages);
}

const char *ff_socket_sender(const ff_socket_t *socket) {
    return socket->sender;
}

unsigned ff_socket_check_intake(ff_socket_t *socket) {
    if (!socket->next_check || g_get_monotonic_time() < socket->next_check)
        return 0;
    socket->next_check = g_get_monotonic_time() + INTAKE_MS * G_TIME_SPAN_MILLISECOND;
    return ff_intake_check(socket->monitor.intake);
}

bool ff_socket_authorize_key(ff_socket_t *socket, ff_authorize_fn authorize, void *context) {
    return socket->zap && ff_zap_answer(socket->zap, authorize, context);
}

bool ff_socket_is_connected(const ff_socket_t *socket) {
    return socket->monitor.connected;
}

ff_handshake_t ff_socket_next_handshake(ff_socket_t *socket) {
    return ff_monitor_next(&socket->monitor);
}

static void release_bytes(G_GNUC_UNUSED void *data, void *bytes) {
    g_bytes_unref(bytes);
}

/* czmq's stable interface has no frame that borrows its data. */
static bool send_frame(ff_socket_t *socket, GBytes *bytes, bool more) {
    size_t size = 0;
    void *data = (void *)g_bytes_get_data(bytes, &size);
    zmq_msg_t frame;
    int status = size <= SMALL_FRAME_BYTES
                     ? zmq_msg_init_size(&frame, size)
                     : zmq_msg_init_data(&frame, data, size, release_bytes, g_bytes_ref(bytes));
    if (status != 0)
        g_error("out of memory");
    if (size > 0 && size <= SMALL_FRAME_BYTES)
        memcpy(zmq_msg_data(&frame), data, size);
    do
        status = zmq_msg_send(&frame, socket->messages, more ? ZMQ_SNDMORE : 0);
    while (status < 0 && errno == EINTR);
    zmq_msg_close(&frame);
    return status >= 0;
}

bool ff_socket_send(void *socket, GBytes *route, const ff_frames_t *frames) {
    bool sent = !route || send_frame(socket, route, true);
    for (size_t i = 0; sent && i < frames->count; i++)
        sent = send_frame(socket, frames->parts[i], i + 1 < frames->count);
    return sent;
}

static void release_frame(void *data) {
    zframe_t *frame = data;
    zframe_destroy(&frame);
}

static GBytes *receive_frame(ff_socket_t *socket, bool *more) {
    zframe_t *frame = NULL;
    do
        frame = zframe_recv(socket->messages);
    while (!frame && errno == EINTR);
    if (!frame)
        return NULL;
    *more = zframe_more(frame);
    const char *descriptor = socket->next_check && !*more ? zframe_meta(frame, "__fd") : NULL; /* ZMQ_SRCFD */
    if (descriptor)
        ff_intake_note_message(socket->monitor.intake, (int)strtol(descriptor, NULL, 10));
    if (socket->zap && !*more) {
        g_free(socket->sender);
        socket->sender = g_strdup(zframe_meta(frame, FF_ZAP_KEY_PROPERTY));
    }
    return g_bytes_new_with_free_func(zframe_data(frame), zframe_size(frame), release_frame, frame);
}

bool ff_socket_receive(ff_socket_t *socket, GBytes **route, ff_frames_t *frames) {
    bool more = false;
    GBytes *part = receive_frame(socket, &more);
    if (!part)
        return false;
    if (route)
        *route = part;
    else
        ff_frames_add(frames, part);
    while (more && (part = receive_frame(socket, &more)))
        ff_frames_add(frames, part);
    return true;
}

bool ff_alarm_init(ff_alarm_t *alarm, uint32_t heartbeat_ms, GError **error) {
    alarm->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (alarm->wake_fd < 0)
        return FF_FAIL(error, FF_ERROR_UNAVAILABLE, "cannot open an eventfd: %s", g_strerror(errno));
    ff_alarm_set_interval(alarm, heartbeat_ms);
    return true;
}

void ff_alarm_clear(ff_alarm_t *alarm) {
    if (alarm->wake_fd >= 0)
        close(alarm->wake_fd);
}

void ff_alarm_set_interval(ff_alarm_t *alarm, uint32_t heartbeat_ms) {
    alarm->interval = heartbeat_ms * G_TIME_SPAN_MILLISECOND;
    alarm->next_beat = g_get_monotonic_time() + alarm->interval;
}

void ff_alarm_wake(const ff_alarm_t *alarm) {
    eventfd_write(alarm->wake_fd, 1);
}

bool ff_alarm_wait(ff_alarm_t *alarm, ff_socket_t *socket) {
    const ff_socket_t *polled = socket ? socket : &(ff_socket_t){0};
    void *sources[] = {polled->messages, polled->monitor.socket, polled->zap};
    zmq_pollitem_t items[1 + G_N_ELEMENTS(sources)] = {{.fd = alarm->wake_fd, .events = ZMQ_POLLIN}};
    int count = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (sources[i])
            items[count++] = (zmq_pollitem_t){.socket = sources[i], .events = ZMQ_POLLIN};
    int64_t remaining = MAX(alarm->next_beat - g_get_monotonic_time(), 0);
    int64_t timeout_ms = (remaining + G_TIME_SPAN_MILLISECOND - 1) / G_TIME_SPAN_MILLISECOND;
    if (alarm->is_polling || (polled->next_check && g_hash_table_size(polled->monitor.intake) > 0))
        timeout_ms = MIN(timeout_ms, alarm->is_polling ? POLLING_MS : INTAKE_MS);
    eventfd_t wake_ups = 0;
    if (zmq_poll(items, count, timeout_ms) > 0 && items[0].revents)
        eventfd_read(alarm->wake_fd, &wake_ups);

    int64_t now = g_get_monotonic_time();
    if (now < alarm->next_beat)
        return false;
    alarm->next_beat = now + alarm->interval;
    return true;
}
