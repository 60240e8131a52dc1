#include "broker/peer.h"

enum {
    BEHIND_BYTES = 32 << 20,
    MAX_UNSENT_BYTES = 320 << 20, /* room for the largest job's inputs, when it is not yet behind */
};

/* A payload that counts against a peer until libzmq lets go of it, which it does on its own thread. */
typedef struct {
    GBytes *payload;
    _Atomic size_t *unsent;
} counted_t;

static void release(void *data) {
    g_autofree counted_t *counted = data;
    *counted->unsent -= g_bytes_get_size(counted->payload);
    g_atomic_rc_box_release(counted->unsent);
    g_bytes_unref(counted->payload);
}

static GBytes *count_against(ff_peer_t *peer, GBytes *payload) {
    counted_t counted = {g_bytes_ref(payload), (g_atomic_rc_box_acquire)(peer->unsent)};
    ProtobufCBinaryData bytes = ff_data_of(payload);
    *peer->unsent += bytes.len;
    return g_bytes_new_with_free_func(bytes.data, bytes.len, release, g_memdup2(&counted, sizeof counted));
}

ff_peer_t *ff_peer_new(const ff_outlet_t *outlet, GBytes *route, uint32_t version, _Atomic size_t *unsent) {
    ff_peer_t peer = {.outlet = outlet,
                      .route = g_bytes_ref(route),
                      .version = version,
                      .unsent = (g_atomic_rc_box_acquire)(unsent)};
    return g_memdup2(&peer, sizeof peer);
}

void ff_peer_destroy(ff_peer_t *peer) {
    ff_chunks_clear(&peer->chunks);
    g_atomic_rc_box_release(peer->unsent);
    g_bytes_unref(peer->route);
    g_free(peer);
}

bool ff_peer_send(ff_peer_t *peer, const ff_message_t *message) {
    ff_message_t sent = *message;
    g_autoptr(GBytes) counted =
        sent.payload && !peer->outlet->is_local ? count_against(peer, sent.payload) : NULL;
    sent.payload = counted ? counted : sent.payload;
    sent.version = peer->version;
    if (!peer->broken)
        peer->broken = *peer->unsent > MAX_UNSENT_BYTES || !ff_outlet_send(peer->outlet, peer->route, &sent);
    return !peer->broken;
}

bool ff_peer_is_behind(const ff_peer_t *peer) {
    return *peer->unsent > BEHIND_BYTES;
}
