#include "broker/peer.h"

bool ff_outlet_send(const ff_outlet_t *outlet, GBytes *route, const ff_message_t *message) {
    g_auto(ff_frames_t) frames = ff_wire_encode(message);
    return outlet->send(outlet->context, route, &frames);
}

bool ff_peer_send(ff_peer_t *peer, const ff_message_t *message) {
    if (!peer->broken)
        peer->broken = !ff_outlet_send(peer->outlet, peer->route, message);
    return !peer->broken;
}
