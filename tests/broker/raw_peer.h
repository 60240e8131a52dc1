/* A peer on a real socket that says only what its test tells it to, in either protocol. */
#pragma once

#include "broker/socket.h"
#include "client/request.h"

typedef struct {
    ff_socket_t *socket;
    uint32_t version;
    ff_frames_t frames; /* the last message that came lives in these two */
    ff_arena_t arena;
} raw_peer_t;

raw_peer_t raw_connect(const char *endpoint, uint32_t version);
void raw_clear(raw_peer_t *peer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(raw_peer_t, raw_clear)

/* It is sent whole, however large. */
void raw_say(raw_peer_t *peer, ff_message_t message);

/* Waits for the next message but for heartbeats, which it returns in kind. */
ff_message_t raw_take(raw_peer_t *peer);
ff_message_t raw_expect(raw_peer_t *peer, ff_wire_command_t command);

/* Asks for the job of `request`, which has one input. In protocol 1 that is by its key. */
void raw_ask(raw_peer_t *peer, uint64_t id, const ff_request_t *request);

/* Greets with a credit of 1, and waits for the welcome. */
void raw_join(raw_peer_t *peer, ff_wire_command_t hello);
