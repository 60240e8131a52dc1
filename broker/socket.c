#include "broker/socket.h"

#include "proto/limits.h"

#include <czmq.h>
#include <sys/eventfd.h>

enum {
    /* Credits keep an honest peer's queue far below this, though libzmq may count half of it in error. */
    HIGH_WATER_MARK = 8 * FF_MAX_CREDIT,
    LINGER_MS = 250,
    SMALL_FRAME_BYTES = 256, /* cheaper to copy than to share */
    LISTEN_BACKLOG = 1024,
};

/* An ff_socket_t is a zsock_t. */
static zsock_t *zsock_of(ff_socket_t *socket) {
    return (zsock_t *)socket;
}

/* Left alone, czmq takes over SIGINT and SIGTERM and logs to standard output. */
static void *start_czmq(G_GNUC_UNUSED void *data) {
    zsys_handler_set(NULL);
    zsys_set_logstream(stderr);
    return NULL;
}

static zsock_t *new_socket(int type, const char *endpoint, GError **error) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_czmq, NULL);
    zsock_t *socket = zsock_new(type);
    if (!socket) {
        g_set_error(error, FF_ERROR, FF_ERROR_UNAVAILABLE, "cannot open a socket: %s", zmq_strerror(errno));
        return NULL;
    }
    zsock_set_sndhwm(socket, HIGH_WATER_MARK);
    zsock_set_rcvhwm(socket, HIGH_WATER_MARK);
    zsock_set_sndtimeo(socket, 0);
    zsock_set_rcvtimeo(socket, 0);
    zsock_set_maxmsgsize(socket, FF_MAX_BODY_BYTES);
    zsock_set_ipv6(socket, strchr(endpoint, '[') != NULL);
    return socket;
}

ff_socket_t *ff_socket_listen(const char *endpoint, GError **error) {
    zsock_t *socket = new_socket(ZMQ_ROUTER, endpoint, error);
    if (!socket)
        return NULL;
    zsock_set_router_mandatory(socket, 1);
    zsock_set_backlog(socket, LISTEN_BACKLOG);
    /* libzmq looks up no name when it binds. And for `*`, zsock_bind() would try ports in turn, starting with
     * one that another broker has just left, rather than ask the kernel. */
    g_autoptr(GString) address = g_string_new(endpoint);
    g_string_replace(address, "tcp://localhost:", "tcp://127.0.0.1:", 1);
    if (zmq_bind(zsock_resolve(socket), address->str) != 0) {
        g_set_error(error, FF_ERROR, FF_ERROR_UNAVAILABLE, "cannot listen on %s: %s", endpoint,
                    zmq_strerror(errno));
        zsock_destroy(&socket);
    }
    return (ff_socket_t *)socket;
}

ff_socket_t *ff_socket_connect(const char *endpoint, GError **error) {
    zsock_t *socket = new_socket(ZMQ_DEALER, endpoint, error);
    if (socket && zsock_connect(socket, "%s", endpoint) != 0) {
        g_set_error(error, FF_ERROR, FF_ERROR_USAGE, "cannot connect to %s: %s", endpoint,
                    zmq_strerror(errno));
        zsock_destroy(&socket);
    }
    return (ff_socket_t *)socket;
}

void ff_socket_close(ff_socket_t *socket, bool linger) {
    zsock_t *closing = zsock_of(socket);
    if (closing)
        zsock_set_linger(closing, linger ? LINGER_MS : 0);
    zsock_destroy(&closing);
}

char *ff_socket_endpoint(ff_socket_t *socket) {
    return zsock_last_endpoint(zsock_of(socket));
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
        status = zmq_msg_send(&frame, zsock_resolve(socket), more ? ZMQ_SNDMORE : 0);
    while (status < 0 && errno == EINTR);
    zmq_msg_close(&frame);
    return status >= 0;
}

bool ff_socket_send(ff_socket_t *socket, GBytes *route, const ff_frames_t *frames) {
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
        frame = zframe_recv(socket);
    while (!frame && errno == EINTR);
    if (!frame)
        return NULL;
    *more = zframe_more(frame);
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
    zmq_pollitem_t items[] = {
        {.fd = alarm->wake_fd, .events = ZMQ_POLLIN},
        {.socket = socket ? zsock_resolve(socket) : NULL, .events = ZMQ_POLLIN},
    };
    int64_t remaining = MAX(alarm->next_beat - g_get_monotonic_time(), 0);
    int64_t timeout_ms = (remaining + G_TIME_SPAN_MILLISECOND - 1) / G_TIME_SPAN_MILLISECOND;
    eventfd_t wake_ups = 0;
    if (zmq_poll(items, socket ? 2 : 1, timeout_ms) > 0 && items[0].revents)
        eventfd_read(alarm->wake_fd, &wake_ups);

    int64_t now = g_get_monotonic_time();
    if (now < alarm->next_beat)
        return false;
    alarm->next_beat = now + alarm->interval;
    return true;
}
