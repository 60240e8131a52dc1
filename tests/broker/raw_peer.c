#include "tests/broker/raw_peer.h"

#include "proto/recipe.h"

#include <criterion/criterion.h>

raw_peer_t raw_connect(const char *endpoint, uint32_t version) {
    return (raw_peer_t){.socket = ff_socket_connect(endpoint, NULL, NULL), .version = version};
}

static void forget_message(raw_peer_t *peer) {
    ff_frames_clear(&peer->frames);
    ff_arena_clear(&peer->arena);
}

void raw_clear(raw_peer_t *peer) {
    forget_message(peer);
    ff_socket_close(g_steal_pointer(&peer->socket), false);
}

void raw_say(raw_peer_t *peer, ff_message_t message) {
    message.version = peer->version;
    g_auto(ff_frames_t) frames = ff_wire_encode(&message);
    if (!ff_socket_send(peer->socket, NULL, &frames))
        cr_assert_fail("cannot send command %d", message.command);
}

ff_message_t raw_take(raw_peer_t *peer) {
    for (;;) {
        forget_message(peer);
        while (!ff_socket_receive(peer->socket, NULL, &peer->frames))
            g_usleep(1000);
        ff_message_t message;
        if (!ff_wire_decode(&peer->frames, &peer->arena, &message, NULL) || message.version != peer->version)
            cr_assert_fail("the message is malformed, or of another protocol");
        if (message.command != FF_COMMAND_HEARTBEAT)
            return message;
        raw_say(peer, message);
    }
}

ff_message_t raw_expect(raw_peer_t *peer, ff_wire_command_t command) {
    ff_message_t message = raw_take(peer);
    cr_assert_eq(message.command, command, "got command %d instead of %d: %s", message.command, command,
                 message.header.text);
    return message;
}

void raw_join(raw_peer_t *peer, ff_wire_command_t hello) {
    ff_message_t message = ff_message(hello);
    message.header.algorithm_version = FF_ALGORITHM_VERSION;
    message.header.credit = 1;
    raw_say(peer, message);
    raw_expect(peer, FF_COMMAND_WELCOME);
}

void raw_ask(raw_peer_t *peer, uint64_t id, const ff_request_t *request) {
    Framefold__Request asked = FRAMEFOLD__REQUEST__INIT;
    asked.id = id;
    asked.key = (ProtobufCBinaryData){FF_DIGEST_SIZE, (uint8_t *)request->key.bytes};
    asked.bytes = g_bytes_get_size(request->inputs[0]);
    asked.job = ff_data_of(request->job);
    asked.n_sizes = 1;
    asked.sizes = &asked.bytes;
    ff_message_t ask = ff_message(FF_COMMAND_ASK);
    ask.header.n_requests = 1;
    ask.header.requests = (Framefold__Request *[]){&asked};
    raw_say(peer, ask);
}
