/* Peers that send more than docs/limits.md allows. */
#include "broker/socket.h"
#include "proto/limits.h"
#include "tests/broker/fleet.h"

#include <criterion/criterion.h>

static ff_broker_t *broker;
static ff_socket_t *peer;

static void set_up(void) {
    broker = start_broker((ff_broker_options_t){.endpoint = ANY_PORT});
    peer = ff_socket_connect(ff_broker_endpoint(broker), NULL, NULL);
}

static void tear_down(void) {
    ff_socket_close(peer, false);
    ff_broker_destroy(broker);
}

TestSuite(limits, .init = set_up, .fini = tear_down, .timeout = 60);

static void say(ff_message_t message) {
    g_auto(ff_frames_t) frames = ff_wire_encode(&message);
    cr_assert(ff_socket_send(peer, NULL, &frames));
}

/* Checks the next message but for heartbeats. */
static void expect(ff_wire_command_t command, const char *text) {
    for (;; g_usleep(1000)) {
        g_auto(ff_frames_t) frames = {0};
        g_auto(ff_arena_t) arena = {0};
        ff_message_t message;
        if (!ff_socket_receive(peer, NULL, &frames) || !ff_wire_decode(&frames, &arena, &message, NULL) ||
            message.command == FF_COMMAND_HEARTBEAT)
            continue;
        cr_assert(message.command == command && strstr(message.header.text, text), "got command %d: %s",
                  message.command, message.header.text);
        return;
    }
}

static void greet(ff_wire_command_t command, uint32_t credit) {
    ff_message_t hello = ff_message(command);
    hello.header.algorithm_version = FF_ALGORITHM_VERSION;
    hello.header.credit = credit;
    say(hello);
}

static void join_as_client(void) {
    greet(FF_COMMAND_CLIENT_HELLO, 0);
    expect(FF_COMMAND_WELCOME, "");
}

Test(limits, a_large_header_is_refused) {
    join_as_client();
    g_autofree char *text = g_strnfill(FF_MAX_HEADER_BYTES, 'x');
    ff_message_t message = ff_message(FF_COMMAND_HEARTBEAT);
    message.header.text = text;
    say(message);
    expect(FF_COMMAND_REFUSE, "a header of more than 262144 bytes");
}

Test(limits, a_large_body_is_refused_when_it_is_announced) {
    join_as_client();
    ff_digest_t key = {0};
    Framefold__Request request = FRAMEFOLD__REQUEST__INIT;
    request.key = (ProtobufCBinaryData){sizeof key.bytes, key.bytes};
    request.bytes = FF_MAX_BODY_BYTES + 1;
    ff_message_t ask = ff_message(FF_COMMAND_ASK);
    ask.header.n_requests = 1;
    ask.header.requests = (Framefold__Request *[]){&request};
    say(ask);
    expect(FF_COMMAND_REFUSE, "a body of more than 268435456 bytes");
}

/* A broker that had read the payload would answer REFUSE. */
Test(limits, a_large_payload_ends_the_connection_unread) {
    join_as_client();
    size_t size = (size_t)FF_MAX_BODY_BYTES + 1024;
    g_autoptr(GBytes) payload = g_bytes_new_take(g_malloc0(size), size);
    ff_message_t message = ff_message(FF_COMMAND_HEARTBEAT);
    message.payload = payload;
    say(message);
    say(ff_message(FF_COMMAND_HEARTBEAT));
    expect(FF_COMMAND_RESET, "");
}

Test(limits, a_worker_cannot_take_any_number_of_jobs) {
    greet(FF_COMMAND_WORKER_HELLO, FF_MAX_CREDIT + 1);
    expect(FF_COMMAND_REFUSE, "not from 1 to 2048");
    greet(FF_COMMAND_WORKER_HELLO, FF_MAX_CREDIT);
    expect(FF_COMMAND_WELCOME, "");
}
