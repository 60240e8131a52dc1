/* Jobs of any kind, through real sockets. */
#include "broker/version1.h"
#include "proto/result.h"
#include "tests/broker/fleet.h"
#include "tests/broker/raw_peer.h"
#include "tests/broker/relay.h"

#include <criterion/criterion.h>

enum {
    QUICK_MS = 200,
};

static ff_broker_t *broker;
static const char *endpoint;

static void set_up(void) {
    scratch_create();
    g_setenv("XDG_RUNTIME_DIR", scratch_path("."), true);
}

static void tear_down(void) {
    ff_broker_destroy(broker);
    scratch_remove();
}

TestSuite(jobs, .init = set_up, .fini = tear_down, .timeout = 120);

static void listen_with(uint32_t heartbeat_ms, uint32_t lease_beats) {
    broker = start_broker((ff_broker_options_t){ANY_PORT, scratch_path("store"), .heartbeat_ms = heartbeat_ms,
                                                .lease_beats = lease_beats});
    endpoint = ff_broker_endpoint(broker);
}

/* No beat passes, so nothing that the test sees is the work of a timeout. */
static void listen_without_beats(void) {
    listen_with(3600 * FF_HEARTBEAT_MS, 0);
}

static void await_workers(ff_client_t *client, uint64_t count) {
    for (;; g_usleep(1000)) {
        g_autoptr(GBytes) reply = ff_client_call(client, FF_SERVICE_STATUS, NULL, NULL);
        g_auto(ff_arena_t) arena = {0};
        const Framefold__Status *status = ff_message_unpack(&arena, &framefold__status__descriptor, reply);
        if (status->workers == count)
            return;
    }
}

/* A kind that the product does not have. It gives its tool, its parameters and its second input, and the
 * size of its first. */
static GBytes *describe(const void *tool, ff_attempt_t *attempt, G_GNUC_UNUSED GError **error) {
    ProtobufCBinaryData parameters = ff_data_of(attempt->parameters);
    ProtobufCBinaryData second = ff_data_of(attempt->inputs[1]);
    char *text = g_strdup_printf("%s %.*s %zu %.*s", (const char *)tool, (int)parameters.len, parameters.data,
                                 g_bytes_get_size(attempt->inputs[0]), (int)second.len, second.data);
    jobs_started++;
    return g_bytes_new_take(text, strlen(text) + 1);
}

static const ff_ability_t old_tool = {"describe", "old", describe, "old"};
static const ff_ability_t new_tool = {"describe", "new", describe, "new"};

static ff_worker_t *worker_with(const char *address, const ff_ability_t *ability) {
    return ff_worker_new(&(ff_worker_options_t){address, ability, 1, .threads = 2}, NULL);
}

static ff_request_t description_of(const char *tool, const char *first, const char *second) {
    ff_request_t request = {
        .inputs = {g_bytes_new(first, strlen(first)), g_bytes_new(second, strlen(second))}};
    ff_digest_t digests[] = {ff_digest_of(request.inputs[0]), ff_digest_of(request.inputs[1])};
    g_autoptr(GBytes) parameters = g_bytes_new_static("-x", 2);
    request.job = ff_job_encode("describe", tool, parameters, digests, 2);
    request.key = ff_digest_of(request.job);
    return request;
}

/* Frees the request, and returns whether it was cached. */
static bool expect_text(ff_request_t *request, const char *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) outcome = ff_answer_outcome(&request->answer, &error);
    cr_assert_not_null(outcome, "%s", error ? error->message : "a miss");
    cr_assert_str_eq(g_bytes_get_data(outcome, NULL), text);
    bool cached = request->answer.cached;
    ff_request_clear(request);
    return cached;
}

Test(jobs, a_new_kind_with_two_inputs_is_computed_and_stored) {
    listen_without_beats();
    g_autoptr(ff_worker_t) worker = worker_with(endpoint, &new_tool);
    for (int run = 0; run < 2; run++) {
        g_autoptr(ff_client_t) client = start_client(endpoint);
        ff_request_t requests[] = {description_of("new", "a", "bb"), description_of("new", "bb", "a"),
                                   description_of("new", "a", "a"), description_of("new", "", "c")};
        ff_client_ask(client, requests, G_N_ELEMENTS(requests));
        const char *texts[] = {"new -x 1 bb", "new -x 2 a", "new -x 1 a", "new -x 0 c"};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            cr_assert_eq(expect_text(&requests[i], texts[i]), run == 1);
        cr_assert_eq(jobs_started, 4);
    }
}

Test(jobs, workers_get_only_their_kinds_and_tools) {
    listen_without_beats();
    g_autoptr(ff_worker_t) first = worker_with(endpoint, &old_tool);
    g_autoptr(ff_worker_t) second = worker_with(endpoint, &new_tool);
    g_autoptr(ff_worker_t) third = start_worker(endpoint, 1);
    g_autoptr(ff_client_t) client = start_client(endpoint);
    await_workers(client, 3);
    for (int i = 0; i < 20; i++) {
        char name[] = {(char)('a' + i), '\0'};
        ff_request_t requests[] = {description_of("old", name, "z"), description_of("new", name, "z"),
                                   request_for(name, FF_MODE_COMPUTE)};
        ff_client_ask(client, requests, G_N_ELEMENTS(requests));
        expect_text(&requests[0], "old -x 1 z");
        expect_text(&requests[1], "new -x 1 z");
        expect_echo(&requests[2]);
    }
}

Test(jobs, a_job_that_no_worker_can_do_comes_back_at_once) {
    listen_without_beats();
    g_autoptr(ff_worker_t) worker = worker_with(endpoint, &old_tool);
    g_autoptr(ff_client_t) client = start_client(endpoint);
    await_workers(client, 1);
    g_auto(ff_request_t) other_tool = description_of("new", "a", "b");
    ff_client_ask(client, &other_tool, 1);
    expect_error(&other_tool, FF_ERROR_UNAVAILABLE, "has no worker");
    ff_request_t other_kind = request_for("f", FF_MODE_COMPUTE);
    ff_client_ask(client, &other_kind, 1);
    expect_error(&other_kind, FF_ERROR_UNAVAILABLE, "has no worker");
}

Test(jobs, a_declined_job_comes_back_with_the_reason) {
    listen_without_beats();
    g_autoptr(ff_worker_t) worker = start_worker(endpoint, 1);
    g_autoptr(ff_client_t) client = start_client(endpoint);
    ff_request_t request = request_for("decline", FF_MODE_COMPUTE);
    ff_client_ask(client, &request, 1);
    expect_error(&request, FF_ERROR_UNAVAILABLE, "gave a job back: as asked");
    cr_assert_not(is_stored(client, "decline"));
}

/* Each of the four crossings takes longer than a peer may be silent. */
Test(jobs, a_large_job_on_slow_links_starves_no_heartbeat) {
    listen_with(QUICK_MS, 0);
    g_autofree char *text = noise(4 << 20);
    g_auto(relay_t) to_client = {.bytes_per_ms = strlen(text) / QUICK_MS / (FF_SILENT_BEATS + 4)};
    g_auto(relay_t) to_worker = {.bytes_per_ms = to_client.bytes_per_ms};
    relay_start(&to_client, endpoint);
    relay_start(&to_worker, endpoint);
    g_autoptr(ff_worker_t) worker = start_worker(to_worker.endpoint, 1);
    g_autoptr(ff_client_t) client = start_client(to_client.endpoint);
    await_workers(client, 1);
    ask_for_echo(client, text, FF_MODE_COMPUTE);
    cr_assert_eq(to_client.messages[FF_COMMAND_CLIENT_HELLO], 1);
    cr_assert_eq(to_worker.messages[FF_COMMAND_WORKER_HELLO], 1);
    cr_assert_geq(to_client.messages[FF_COMMAND_CHUNK], 50);
    cr_assert_geq(to_worker.messages[FF_COMMAND_CHUNK], 50);
}

Test(jobs, a_shared_input_crosses_each_link_once_and_compressed) {
    listen_without_beats();
    g_auto(relay_t) to_client = {0};
    g_auto(relay_t) to_worker = {0};
    relay_start(&to_client, endpoint);
    relay_start(&to_worker, endpoint);
    g_autoptr(ff_worker_t) worker = worker_with(to_worker.endpoint, &new_tool);
    g_autoptr(ff_client_t) client = start_client(to_client.endpoint);
    g_autofree char *shared = g_strnfill(1000000, 'x');
    ff_request_t requests[26];
    for (int i = 0; i < 26; i++)
        requests[i] = description_of("new", shared, (char[]){(char)('a' + i), '\0'});
    ff_client_ask(client, requests, 26);
    for (int i = 0; i < 26; i++) {
        g_autofree char *text = g_strdup_printf("new -x 1000000 %c", 'a' + i);
        expect_text(&requests[i], text);
    }
    cr_assert_eq(to_client.messages[FF_COMMAND_INPUT], 26 + 1);
    cr_assert_eq(to_worker.messages[FF_COMMAND_INPUT], 26 + 1);
    cr_assert_eq(to_client.messages[FF_COMMAND_CHUNK] + to_worker.messages[FF_COMMAND_CHUNK], 0);
    cr_assert_lt(to_worker.payload_bytes[FF_COMMAND_INPUT], 1000);
}

/* One ASK, and every input before any answer: so no request has waited for another's round trip. */
Test(jobs, a_batch_costs_two_round_trips_and_one_when_it_is_stored) {
    enum {
        COUNT = 500
    };
    listen_without_beats();
    g_auto(relay_t) relay = {0};
    relay_start(&relay, endpoint);
    g_autoptr(ff_worker_t) worker = start_worker(endpoint, 1);
    g_autoptr(ff_client_t) client = start_client(relay.endpoint);
    g_autofree ff_request_t *requests = g_new(ff_request_t, COUNT);
    for (int i = 0; i < COUNT; i++) {
        g_autofree char *text = g_strdup_printf("hold %d", i);
        requests[i] = request_for(text, FF_MODE_COMPUTE);
    }
    for (size_t run = 1; run <= 2; run++) {
        g_autoptr(GAsyncQueue) done = submit(client, requests, COUNT);
        while (relay.messages[FF_COMMAND_INPUT] < COUNT)
            g_usleep(1000);
        release_held_jobs();
        g_async_queue_pop(done);
        for (int i = 0; i < COUNT; i++)
            expect_echo(&requests[i]);
        cr_assert_eq(relay.messages[FF_COMMAND_ASK], run);
        cr_assert_eq(relay.messages[FF_COMMAND_NEED], COUNT);
    }
}

Test(jobs, a_long_job_outlasts_its_lease_by_renewing_it) {
    listen_with(QUICK_MS, FF_SILENT_BEATS);
    g_auto(relay_t) relay = {0};
    relay_start(&relay, endpoint);
    g_autoptr(ff_worker_t) worker = start_worker(relay.endpoint, 1);
    g_autoptr(ff_client_t) client = start_client(endpoint);
    await_workers(client, 1);
    ff_request_t request = request_for("hold", FF_MODE_COMPUTE);
    request.seconds = 600;
    g_autoptr(GAsyncQueue) done = submit(client, &request, 1);
    while (relay.messages[FF_COMMAND_RENEW] < (size_t)2 * FF_SILENT_BEATS)
        g_usleep(1000);
    release_held_jobs();
    g_async_queue_pop(done);
    expect_echo(&request);
    cr_assert_eq(jobs_started, 1);
}

Test(jobs, a_long_job_behind_a_stuck_thread_comes_back) {
    listen_with(QUICK_MS, FF_SILENT_BEATS);
    g_autoptr(ff_worker_t) worker = start_worker(endpoint, 1);
    g_autoptr(ff_client_t) client = start_client(endpoint);
    await_workers(client, 1);
    ff_request_t requests[] = {request_for("hold on", FF_MODE_COMPUTE), request_for("f", FF_MODE_COMPUTE)};
    requests[1].seconds = 600;
    ff_client_ask(client, requests, 2);
    release_held_jobs();
    for (int i = 0; i < 2; i++)
        expect_error(&requests[i], FF_ERROR_UNAVAILABLE, "has no worker");
}

Test(jobs, a_job_is_cancelled_when_its_last_client_leaves) {
    listen_without_beats();
    g_autoptr(ff_worker_t) worker = start_worker(endpoint, 2);
    ff_client_t *clients[] = {start_client(endpoint), start_client(endpoint)};
    ff_request_t requests[] = {request_for("hold", FF_MODE_COMPUTE), request_for("hold", FF_MODE_COMPUTE)};
    for (int i = 0; i < 2; i++) {
        g_async_queue_unref(submit(clients[i], &requests[i], 1));
        await_jobs_started(1);
        cr_assert_not(is_stored(clients[i], "hold")); /* so the broker has the request */
    }
    ff_client_destroy(clients[0]);
    ask_for_echo(clients[1], "meanwhile", FF_MODE_COMPUTE);
    cr_assert_eq(jobs_cancelled, 0);
    ff_client_destroy(clients[1]);
    while (jobs_cancelled == 0)
        g_usleep(1000);
    g_autoptr(ff_client_t) later = start_client(endpoint);
    ask_for_echo(later, "afterwards", FF_MODE_COMPUTE);
    cr_assert_not(is_stored(later, "hold"), "what a cancelled job gives may be incomplete");
    for (int i = 0; i < 2; i++)
        expect_error(&requests[i], FF_ERROR_UNAVAILABLE, "closed");
}

Test(jobs, an_abandoned_job_is_tried_again_later) {
    listen_with(QUICK_MS, 2);
    g_autoptr(ff_worker_t) worker = start_worker(endpoint, 1);
    g_autoptr(ff_client_t) client = start_client(endpoint);
    await_workers(client, 1);
    ff_request_t request = request_for("hold", FF_MODE_COMPUTE); /* short, so it is not renewed */
    ff_client_ask(client, &request, 1);
    expect_error(&request, FF_ERROR_UNAVAILABLE, "gave up on a job");
    cr_assert_eq(jobs_started, 3);
    release_held_jobs();
    do {
        g_usleep(10000);
        ff_answer_clear(&request.answer);
        ff_client_ask(client, &request, 1);
    } while (request.answer.error);
    expect_echo(&request);
}

Test(jobs, a_silent_broker_is_remembered_until_it_answers) {
    ff_socket_t *silent = ff_socket_listen(ANY_PORT, NULL, NULL);
    g_autofree char *address = ff_socket_endpoint(silent);
    const char *causes[] = {"does not answer", "was silent less than a minute ago"};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        g_autoptr(ff_client_t) client = ff_client_new(address, NULL, false, NULL);
        ff_request_t request = request_for("f", FF_MODE_LOOKUP);
        ff_client_ask(client, &request, 1);
        expect_error(&request, FF_ERROR_UNAVAILABLE, causes[i]);
    }
    ff_socket_close(silent, false);
    while (!(broker = ff_broker_new(&(ff_broker_options_t){.endpoint = address}, NULL)))
        g_usleep(1000); /* libzmq frees the port in the background */
    g_autoptr(ff_client_t) patient = start_client(address);
    cr_assert_not(is_stored(patient, "f"));
    g_autoptr(ff_client_t) next = ff_client_new(address, NULL, false, NULL);
    cr_assert_not(is_stored(next, "f"));
}

Test(jobs, peers_of_protocol_1_work_beside_those_of_2) {
    listen_without_beats();
    g_autoptr(ff_worker_t) worker = start_worker(endpoint, 1);
    g_autoptr(ff_client_t) client = start_client(endpoint);
    await_workers(client, 1);
    g_autofree char *text = noise((size_t)3 * FF_CHUNK_BYTES);
    ff_request_t request = request_for(text, FF_MODE_COMPUTE);
    Framefold__Recipe recipe = ff_recipe_to_message(ff_recipe_default());
    ff_digest_t digest = ff_digest_of(request.inputs[0]);
    request.key = ff_version1_key(&digest, &recipe);
    g_auto(raw_peer_t) old_client = raw_connect(endpoint, 1);
    raw_join(&old_client, FF_COMMAND_CLIENT_HELLO);
    raw_ask(&old_client, 0, &request);
    cr_assert_eq(raw_expect(&old_client, FF_COMMAND_ANSWER).header.ending, FF_ENDING_NO_WORKER);

    g_auto(raw_peer_t) old_worker = raw_connect(endpoint, 1);
    raw_join(&old_worker, FF_COMMAND_WORKER_HELLO);
    raw_ask(&old_client, 0, &request);
    raw_expect(&old_client, FF_COMMAND_NEED);
    ff_message_t body = ff_message(FF_COMMAND_INPUT);
    body.header.recipe = &recipe;
    body.payload = request.inputs[0];
    raw_say(&old_client, body);
    ask_for_echo(client, text, FF_MODE_COMPUTE);
    ff_message_t job = raw_expect(&old_worker, FF_COMMAND_JOB);
    cr_assert(g_bytes_equal(job.payload, body.payload) && job.header.recipe->passes == recipe.passes);
    g_autoptr(ff_result_t) result = ff_result_new();
    result->edits = g_bytes_ref(job.payload);
    g_autoptr(GBytes) encoded = ff_result_encode(result);
    ff_message_t report = ff_message(FF_COMMAND_RESULT);
    report.header.id = job.header.id;
    report.payload = encoded;
    raw_say(&old_worker, report);
    cr_assert(g_bytes_equal(raw_expect(&old_client, FF_COMMAND_ANSWER).payload, encoded));
    raw_ask(&old_client, 0, &request);
    ff_message_t hit = raw_expect(&old_client, FF_COMMAND_ANSWER);
    cr_assert(hit.header.ending == FF_ENDING_HIT && g_bytes_equal(hit.payload, encoded));
}
