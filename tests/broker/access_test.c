/* Keys, through real sockets. tests/e2e/access.sh has the key files and the broker's log. */
#include "broker/dispatcher.h"
#include "broker/keys.h"
#include "proto/limits.h"
#include "tests/broker/fleet.h"
#include "tests/broker/raw_peer.h"

#include <criterion/criterion.h>

static void set_up(void) {
    scratch_create();
    const char *names[] = {"broker", "client", "worker", "stranger"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        cr_assert(ff_key_pair_create(scratch_path(names[i]), NULL));
}

TestSuite(access, .init = set_up, .fini = scratch_remove, .timeout = 120);

static ff_broker_options_t with_keys(const char *endpoint) {
    return (ff_broker_options_t){.endpoint = endpoint,
                                 .key = scratch_path("broker.key"),
                                 .clients = scratch_path("client.pub"),
                                 .workers = scratch_path("worker.pub")};
}

static ff_client_t *client_with(const char *endpoint, const char *key, const char *broker_key) {
    ff_key_files_t keys = {scratch_path(key), scratch_path(broker_key)};
    ff_client_t *client = ff_client_new(endpoint, &keys, true, NULL);
    cr_assert_not_null(client);
    return client;
}

static ff_worker_t *listed_worker(const char *endpoint) {
    ff_worker_options_t options = {.endpoint = endpoint,
                                   .abilities = &echo_ability,
                                   .ability_count = 1,
                                   .threads = 1,
                                   .keys = {scratch_path("worker.key"), scratch_path("broker.pub")}};
    return ff_worker_new(&options, NULL);
}

/* Destroys the client. */
static void expect_refused(ff_client_t *client, const char *cause) {
    ff_request_t request = request_for("f", FF_MODE_COMPUTE);
    ff_client_ask(client, &request, 1);
    expect_error(&request, FF_ERROR_UNAVAILABLE, cause);
    ff_client_destroy(client);
}

Test(access, only_a_listed_client_is_served) {
    g_autoptr(ff_broker_t) broker = start_broker(with_keys(ANY_PORT));
    const char *endpoint = ff_broker_endpoint(broker);
    g_autoptr(ff_worker_t) worker = listed_worker(endpoint);
    expect_refused(start_client(endpoint), "requires --key and --broker-key");
    expect_refused(client_with(endpoint, "stranger.key", "broker.pub"), "our key is not listed");
    expect_refused(client_with(endpoint, "worker.key", "broker.pub"),
                   "(worker), which is not listed for clients");
    expect_refused(client_with(endpoint, "client.key", "stranger.pub"), "--broker-key is not its key");
    cr_assert_eq(jobs_started, 0);
    g_autoptr(ff_client_t) client = client_with(endpoint, "client.key", "broker.pub");
    ask_for_echo(client, "f", FF_MODE_COMPUTE);
}

Test(access, a_client_with_keys_does_not_talk_in_the_clear) {
    g_autoptr(ff_broker_t) broker = start_broker((ff_broker_options_t){.endpoint = ANY_PORT});
    expect_refused(client_with(ff_broker_endpoint(broker), "client.key", "broker.pub"), "uses no keys");
}

Test(access, encryption_does_not_lower_the_size_limit) {
    ff_broker_options_t options = with_keys(ANY_PORT);
    options.heartbeat_ms = 10 * FF_HEARTBEAT_MS; /* none gets through while the body is encrypted */
    g_autoptr(ff_broker_t) broker = start_broker(options);
    ff_key_files_t keys = {scratch_path("client.key"), scratch_path("broker.pub")};
    ff_credentials_t credentials;
    cr_assert(ff_credentials_read(&keys, &credentials, NULL));
    g_auto(raw_peer_t)
        peer = {ff_socket_connect(ff_broker_endpoint(broker), &credentials, NULL), .version = 1};
    raw_join(&peer, FF_COMMAND_CLIENT_HELLO);
    g_autoptr(GBytes) largest = g_bytes_new_take(g_malloc0(FF_MAX_BODY_BYTES), FF_MAX_BODY_BYTES);
    ff_message_t call = ff_message(FF_COMMAND_CALL);
    call.header.service = FF_SERVICE_STATUS;
    call.payload = largest;
    raw_say(&peer, call);
    raw_expect(&peer, FF_COMMAND_REPLY);
}

Test(access, a_process_runs_one_broker_with_keys_at_a_time) {
    ff_broker_options_t options = with_keys(ANY_PORT);
    for (int i = 0; i < 2; i++) {
        g_autoptr(ff_broker_t) broker = start_broker(options);
        g_autoptr(GError) error = NULL;
        cr_assert_null(ff_broker_new(&options, &error));
        cr_assert(strstr(error->message, "only one broker"), "%s", error->message);
    }
}

static bool note_command(void *last, G_GNUC_UNUSED GBytes *route, const ff_frames_t *frames) {
    g_auto(ff_arena_t) arena = {0};
    ff_message_t message;
    if (!ff_wire_decode(frames, &arena, &message, NULL))
        return false;
    *(ff_wire_command_t *)last = message.command;
    return true;
}

static void say(ff_dispatcher_t *dispatcher, const ff_admission_t *admission, ff_wire_command_t command) {
    ff_message_t message = ff_message(command);
    message.header.algorithm_version = FF_ALGORITHM_VERSION;
    message.header.credit = 1;
    g_auto(ff_frames_t) frames = ff_wire_encode(&message);
    g_autoptr(GBytes) route = g_bytes_new_static("route", 5);
    ff_dispatcher_receive(dispatcher, route, admission, &frames);
}

Test(access, a_session_does_not_pass_to_another_key_on_its_route) {
    const ff_admission_t worker = {.as_worker = true, .name = "worker"};
    const ff_admission_t client = {.as_client = true, .name = "client"};
    ff_wire_command_t reply = FF_COMMAND_END;
    ff_broker_options_t options = {.heartbeat_ms = 1000, .lease_beats = 1};
    ff_dispatcher_t *dispatcher =
        ff_dispatcher_new(&options, NULL, (ff_outlet_t){note_command, &reply, false});
    say(dispatcher, &worker, FF_COMMAND_WORKER_HELLO);
    say(dispatcher, &worker, FF_COMMAND_HEARTBEAT);
    cr_assert_eq(reply, FF_COMMAND_WELCOME);
    say(dispatcher, &client, FF_COMMAND_HEARTBEAT);
    cr_assert_eq(reply, FF_COMMAND_RESET);
    say(dispatcher, &client, FF_COMMAND_WORKER_HELLO);
    cr_assert_eq(reply, FF_COMMAND_REFUSE);
    ff_dispatcher_destroy(dispatcher);
}
