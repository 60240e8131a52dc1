/* Peers that flood a broker, or do not read, stay within the share that docs/protocol.md states.
 * test_broker's --verbose prints the peak that each causes. */
#include "proto/limits.h"
#include "tests/broker/fleet.h"
#include "tests/broker/raw_peer.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <sys/resource.h>
#include <unistd.h>

static ff_broker_t *broker;
static ff_worker_t *worker;
static ff_client_t *client;

static void set_up(void) {
    scratch_create();
    g_setenv("XDG_RUNTIME_DIR", scratch_path("."), true);
    broker = start_broker(
        (ff_broker_options_t){ANY_PORT, scratch_path("store"), .heartbeat_ms = 10 * FF_HEARTBEAT_MS});
    worker = start_worker(ff_broker_endpoint(broker), 1);
    client = start_client(ff_broker_endpoint(broker));
    ask_for_echo(client, "before", FF_MODE_COMPUTE);
}

static void tear_down(void) {
    ff_client_destroy(client);
    ff_worker_destroy(worker);
    ff_broker_destroy(broker);
    scratch_remove();
}

TestSuite(memory, .init = set_up, .fini = tear_down, .timeout = 120);

#ifdef __SANITIZE_ADDRESS__
#define HAS_OTHER_ALLOCATOR true
#else
#define HAS_OTHER_ALLOCATOR false
#endif

/* Of this process, in which the broker runs. It also shows that others are still served. */
static void expect_peak_below(long mebibytes) {
    ask_for_echo(client, "after", FF_MODE_COMPUTE);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    cr_log_info("the peak was %ld MiB", usage.ru_maxrss >> 10);
    cr_assert(HAS_OTHER_ALLOCATOR || usage.ru_maxrss >> 10 < mebibytes, "%ld MiB", usage.ru_maxrss >> 10);
}

static bool send_all(int connection, const void *data, size_t size) {
    return send(connection, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

/* A DEALER in ZMTP 3.0, since libzmq sends nothing of a message that has no end. */
static int connect_by_hand(void) {
    const char *port = strrchr(ff_broker_endpoint(broker), ':') + 1;
    struct sockaddr_in address = {AF_INET, htons(strtol(port, NULL, 10)), {htonl(INADDR_LOOPBACK)}, {0}};
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert_eq(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    char greeting[64] = "\xff\0\0\0\0\0\0\0\0\x7f\3\0NULL";
    const char ready[] = "\4\x1c\5READY\x0bSocket-Type\0\0\0\6DEALER";
    cr_assert(send_all(connection, greeting, sizeof greeting));
    cr_assert_eq(recv(connection, greeting, sizeof greeting, MSG_WAITALL), sizeof greeting);
    cr_assert_gt(recv(connection, greeting, sizeof greeting, 0), 0); /* its READY */
    cr_assert(send_all(connection, ready, sizeof ready - 1));
    return connection;
}

/* Sends a block again and again, and returns how often it was taken. */
static size_t flood(const uint8_t *block, size_t size, size_t count) {
    int connection = connect_by_hand();
    size_t sent = 0;
    while (sent < count && send_all(connection, block, size))
        sent++;
    close(connection);
    return sent;
}

enum {
    BLOCK_BYTES = 1 << 20,
    MORE = 1,
    LONG = 2,
};

static uint8_t *one_frame(uint8_t flags) {
    uint8_t *block = g_malloc0(BLOCK_BYTES);
    uint64_t size = GUINT64_TO_BE(BLOCK_BYTES - 1 - sizeof size);
    block[0] = flags | LONG;
    memcpy(block + 1, &size, sizeof size);
    return block;
}

Test(memory, an_endless_message_of_large_frames_ends_its_connection, .disabled = HAS_OTHER_ALLOCATOR) {
    g_autofree uint8_t *block = one_frame(MORE);
    size_t sent = flood(block, BLOCK_BYTES, 2048);
    cr_assert(sent > 1000 && sent < 2048, "%zu MiB", sent);
    expect_peak_below(2048);
}

Test(memory, an_endless_message_of_empty_frames_ends_its_connection, .disabled = HAS_OTHER_ALLOCATOR) {
    g_autofree uint8_t *block = g_malloc0(BLOCK_BYTES);
    for (size_t i = 0; i < BLOCK_BYTES; i += 2)
        block[i] = MORE;
    size_t sent = flood(block, BLOCK_BYTES, 80);
    cr_assert(sent > 30 && sent < 80, "%zu MiB", sent);
    expect_peak_below(2048);
}

/* Each message has the broker check an input, which takes longer than to send it. */
Test(memory, a_flood_of_whole_messages_waits_at_its_sender) {
    g_autofree char *text = g_strnfill(8 << 20, 'x');
    ff_request_t request = request_for(text, FF_MODE_COMPUTE); /* its key is not one of protocol 1 */
    g_auto(raw_peer_t) idle = raw_connect(ff_broker_endpoint(broker), 1);
    raw_join(&idle, FF_COMMAND_WORKER_HELLO);
    g_auto(raw_peer_t) peer = raw_connect(ff_broker_endpoint(broker), 1);
    raw_join(&peer, FF_COMMAND_CLIENT_HELLO);
    Framefold__Recipe recipe = ff_recipe_to_message(ff_recipe_default());
    ff_message_t body = ff_message(FF_COMMAND_INPUT);
    body.header.recipe = &recipe;
    body.payload = request.inputs[0];
    for (int i = 0; i < 64; i++) {
        raw_ask(&peer, 0, &request);
        raw_say(&peer, body);
    }
    for (int i = 0; i < 64; i++) {
        raw_expect(&peer, FF_COMMAND_NEED);
        cr_assert_eq(raw_expect(&peer, FF_COMMAND_ANSWER).header.ending, FF_ENDING_WRONG_INPUT);
    }
    expect_peak_below(128);
}

Test(memory, chunks_without_end_are_refused) {
    g_auto(raw_peer_t) peer = raw_connect(ff_broker_endpoint(broker), FF_PROTOCOL_VERSION);
    raw_join(&peer, FF_COMMAND_CLIENT_HELLO);
    g_autoptr(GBytes) part = g_bytes_new_take(g_malloc0(FF_CHUNK_BYTES), FF_CHUNK_BYTES);
    ff_message_t chunk = ff_message(FF_COMMAND_CHUNK);
    chunk.payload = part;
    for (int i = 0; i <= FF_MAX_BODY_BYTES / FF_CHUNK_BYTES; i++)
        raw_say(&peer, chunk);
    cr_assert(strstr(raw_expect(&peer, FF_COMMAND_REFUSE).header.text, "a payload of more than"));
    expect_peak_below(384);
}

static void say_by_hand(int connection, ff_message_t message) {
    g_auto(ff_frames_t) frames = ff_wire_encode(&message);
    for (size_t i = 0; i < frames.count; i++) {
        ProtobufCBinaryData frame = ff_data_of(frames.parts[i]);
        uint8_t head[] = {i + 1 < frames.count ? MORE : 0, frame.len};
        g_assert_true(frame.len <= UINT8_MAX && send_all(connection, head, sizeof head) &&
                      send_all(connection, frame.data, frame.len));
    }
}

static uint64_t count_requests(void) {
    g_autoptr(GBytes) reply = ff_client_call(client, FF_SERVICE_STATUS, NULL, NULL);
    g_auto(ff_arena_t) arena = {0};
    return ((const Framefold__Status *)ff_message_unpack(&arena, &framefold__status__descriptor, reply))
        ->requests;
}

Test(memory, a_client_that_does_not_read_is_sent_little) {
    g_autofree char *text = noise(1 << 20);
    ask_for_echo(client, text, FF_MODE_COMPUTE);
    uint64_t before = count_requests();
    int connection = connect_by_hand();
    say_by_hand(connection, ff_message(FF_COMMAND_CLIENT_HELLO));
    Framefold__Request request = FRAMEFOLD__REQUEST__INIT;
    request.job = ff_data_of(request_for(text, FF_MODE_LOOKUP).job);
    request.mode = FF_MODE_LOOKUP;
    ff_message_t ask = ff_message(FF_COMMAND_ASK);
    ask.header.n_requests = 1;
    ask.header.requests = (Framefold__Request *[]){&request};
    for (; request.id < 1000; request.id++)
        say_by_hand(connection, ask);
    while (count_requests() < before + 1000)
        g_usleep(1000);
    expect_peak_below(128);
    close(connection);
}
