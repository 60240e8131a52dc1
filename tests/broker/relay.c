#include "tests/broker/relay.h"

#include "broker/socket.h"
#include "tests/broker/fleet.h"

/* One direction. A message leaves once it has had time to cross, and holds up those behind it. */
typedef struct {
    ff_frames_t frames;
    int64_t due;
} lane_t;

static void enter(relay_t *relay, lane_t *lane) {
    g_auto(ff_arena_t) arena = {0};
    ff_message_t message;
    g_assert_true(ff_wire_decode(&lane->frames, &arena, &message, NULL));
    size_t size = g_bytes_get_size(message.payload);
    relay->messages[message.command]++;
    relay->payload_bytes[message.command] += size;
    size_t delay = relay->bytes_per_ms ? size * G_TIME_SPAN_MILLISECOND / relay->bytes_per_ms : 0;
    lane->due = g_get_monotonic_time() + (int64_t)delay;
}

static bool leave(lane_t *lane, ff_socket_t *socket, GBytes *route) {
    if (lane->frames.count == 0 || g_get_monotonic_time() < lane->due)
        return false;
    ff_socket_send(socket, route, &lane->frames);
    ff_frames_clear(&lane->frames);
    return true;
}

static void *carry(void *data) {
    relay_t *relay = data;
    lane_t up = {0};
    lane_t down = {0};
    g_autoptr(GBytes) route = NULL;
    while (!relay->stopping) {
        GBytes *sender = NULL;
        if (up.frames.count == 0 && ff_socket_receive(relay->near, &sender, &up.frames)) {
            g_bytes_unref(route);
            route = sender;
            enter(relay, &up);
        }
        if (down.frames.count == 0 && ff_socket_receive(relay->far, NULL, &down.frames))
            enter(relay, &down);
        bool went_up = leave(&up, relay->far, NULL);
        if (!leave(&down, relay->near, route) && !went_up)
            g_usleep(200);
    }
    ff_frames_clear(&up.frames);
    ff_frames_clear(&down.frames);
    return NULL;
}

void relay_start(relay_t *relay, const char *broker) {
    relay->near = ff_socket_listen(ANY_PORT, NULL, NULL);
    relay->far = ff_socket_connect(broker, NULL, NULL);
    relay->endpoint = ff_socket_endpoint(relay->near);
    relay->thread = g_thread_new("relay", carry, relay);
}

void relay_stop(relay_t *relay) {
    relay->stopping = true;
    g_thread_join(relay->thread);
    ff_socket_close(relay->near, false);
    ff_socket_close(relay->far, false);
    g_free(relay->endpoint);
}
