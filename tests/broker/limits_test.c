/* Peers that send more than docs/limits.md allows. */
#include "proto/limits.h"
#include "tests/broker/fleet.h"
#include "tests/broker/raw_peer.h"

#include <criterion/criterion.h>

static ff_broker_t *broker;
static raw_peer_t peer;

static void set_up(void) {
    broker = start_broker((ff_broker_options_t){.endpoint = ANY_PORT});
    peer = raw_connect(ff_broker_endpoint(broker), FF_PROTOCOL_VERSION);
}

static void tear_down(void) {
    raw_clear(&peer);
    ff_broker_destroy(broker);
}

TestSuite(limits, .init = set_up, .fini = tear_down, .timeout = 120);

static void expect(ff_wire_command_t command, const char *text) {
    const char *said = raw_expect(&peer, command).header.text;
    cr_assert(strstr(said, text), "%s", said);
}

static void greet(ff_wire_command_t command, uint32_t credit) {
    ff_message_t hello = ff_message(command);
    hello.header.algorithm_version = FF_ALGORITHM_VERSION;
    hello.header.credit = credit;
    raw_say(&peer, hello);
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
    raw_say(&peer, message);
    expect(FF_COMMAND_REFUSE, "a header of more than 262144 bytes");
}

Test(limits, a_large_body_is_refused_when_it_is_announced) {
    ff_digest_t digests[2] = {{{1}}, {{2}}};
    g_autoptr(GBytes) parameters = g_bytes_new(NULL, 0);
    g_autoptr(GBytes) job = ff_job_encode("kind", "tool", parameters, digests, 2);
    Framefold__Request request = FRAMEFOLD__REQUEST__INIT;
    request.key = (ProtobufCBinaryData){FF_DIGEST_SIZE, digests[0].bytes};
    request.bytes = FF_MAX_BODY_BYTES + 1;
    request.job = ff_data_of(job);
    request.n_sizes = 2;
    request.sizes = (uint32_t[]){FF_MAX_BODY_BYTES, 1};
    ff_message_t ask = ff_message(FF_COMMAND_ASK);
    ask.header.n_requests = 1;
    ask.header.requests = (Framefold__Request *[]){&request};
    for (peer.version = 1; peer.version <= FF_PROTOCOL_VERSION; peer.version++) {
        join_as_client();
        raw_say(&peer, ask);
        expect(FF_COMMAND_REFUSE, "inputs of more than 268435456 bytes");
    }
}

/* A broker that had read the payload would answer REFUSE. */
Test(limits, a_large_payload_ends_the_connection_unread) {
    join_as_client();
    size_t size = (size_t)FF_MAX_BODY_BYTES + 1024;
    g_autoptr(GBytes) payload = g_bytes_new_take(g_malloc0(size), size);
    ff_message_t message = ff_message(FF_COMMAND_HEARTBEAT);
    message.payload = payload;
    raw_say(&peer, message);
    raw_say(&peer, ff_message(FF_COMMAND_HEARTBEAT));
    expect(FF_COMMAND_RESET, "");
}

Test(limits, a_worker_cannot_take_any_number_of_jobs) {
    greet(FF_COMMAND_WORKER_HELLO, FF_MAX_CREDIT + 1);
    expect(FF_COMMAND_REFUSE, "not from 1 to 2048");
    greet(FF_COMMAND_WORKER_HELLO, FF_MAX_CREDIT);
    expect(FF_COMMAND_WELCOME, "");
}
