/* The broker's side of the protocol, message by message and beat by beat. Peers are numbers. */
#include "broker/dispatcher.h"
#include "broker/scheduler.h"
#include "broker/version1.h"
#include "proto/compression.h"
#include "proto/result.h"
#include "tests/broker/fleet.h"

#include <criterion/criterion.h>

enum {
    CLIENT,
    OTHER_CLIENT,
    WORKER,
    OTHER_WORKER,
    PEER_COUNT,
    LEASE_BEATS = 8,
};

static ff_dispatcher_t *dispatcher;
static ff_store_t *store;
static GQueue inboxes[PEER_COUNT]; /* of ff_frames_t */
static ff_frames_t last_frames;    /* the last message that was taken lives in these two */
static ff_arena_t arena;
static uint32_t versions[PEER_COUNT] = {2, 2, 2, 2};
static GHashTable *inputs[PEER_COUNT]; /* that a worker holds, by id */

static void speak(uint32_t version) {
    for (int peer = 0; peer < PEER_COUNT; peer++)
        versions[peer] = version;
}

/* Runs the body that follows once in each protocol. */
#define TEST_BOTH(name)                                                                                      \
    static void name(void);                                                                                  \
    Test(dispatcher, name##_in_protocol_1) {                                                                 \
        speak(1);                                                                                            \
        name();                                                                                              \
    }                                                                                                        \
    Test(dispatcher, name##_in_protocol_2) {                                                                 \
        name();                                                                                              \
    }                                                                                                        \
    static void name(void)

static bool deliver(G_GNUC_UNUSED void *context, GBytes *route, const ff_frames_t *frames) {
    ff_frames_t *copy = g_new0(ff_frames_t, 1);
    for (size_t i = 0; i < frames->count; i++)
        ff_frames_add(copy, g_bytes_ref(frames->parts[i]));
    g_queue_push_tail(&inboxes[*(const int *)g_bytes_get_data(route, NULL)], copy);
    return true;
}

/* Keeps a worker's inputs, and gives a JOB its input as the payload. True if that is all there is to do. */
static bool track_inputs(int peer, ff_message_t *message) {
    void *id = GSIZE_TO_POINTER(message->header.id);
    if (message->command == FF_COMMAND_WELCOME)
        g_hash_table_remove_all(inputs[peer]);
    if (message->command == FF_COMMAND_JOB && message->version > 1)
        message->payload = g_hash_table_lookup(inputs[peer], GSIZE_TO_POINTER(message->header.inputs[0]));
    if (!message->payload ||
        (message->command == FF_COMMAND_INPUT &&
         !g_hash_table_insert(inputs[peer], id, g_bytes_ref(message->payload))) ||
        (message->command == FF_COMMAND_FORGET && !g_hash_table_remove(inputs[peer], id)))
        cr_assert_fail("the broker is wrong about what the worker holds");
    return message->command == FF_COMMAND_INPUT || message->command == FF_COMMAND_FORGET;
}

/* The peer's next message but for heartbeats and inputs; FF_COMMAND_END if there is none. */
static ff_message_t take(int peer) {
    for (ff_frames_t *frames; (frames = g_queue_pop_head(&inboxes[peer]));) {
        ff_frames_clear(&last_frames);
        ff_arena_clear(&arena);
        last_frames = *frames;
        g_free(frames);
        ff_message_t message;
        if (!ff_wire_decode(&last_frames, &arena, &message, NULL))
            cr_assert_fail("the broker sent a malformed message");
        if (message.command != FF_COMMAND_HEARTBEAT && !track_inputs(peer, &message))
            return message;
    }
    return ff_message(FF_COMMAND_END);
}

static ff_message_t expect(int peer, ff_wire_command_t command) {
    ff_message_t message = take(peer);
    cr_assert_eq(message.command, command, "got command %d instead of %d", message.command, command);
    return message;
}

static void expect_refusal(int peer, const char *cause) {
    const char *text = expect(peer, FF_COMMAND_REFUSE).header.text;
    cr_assert(strstr(text, cause), "%s", text);
}

static void set_up(void) {
    scratch_create();
    store = ff_store_open(scratch_path("store"), NULL);
    ff_broker_options_t options = {.heartbeat_ms = 1000, .lease_beats = LEASE_BEATS};
    dispatcher = ff_dispatcher_new(&options, store, (ff_outlet_t){deliver, NULL, false});
    for (int peer = 0; peer < PEER_COUNT; peer++)
        inputs[peer] = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
}

static void tear_down(void) {
    ff_dispatcher_destroy(dispatcher);
    ff_store_destroy(store);
    scratch_remove();
}

TestSuite(dispatcher, .init = set_up, .fini = tear_down, .timeout = 120);

static void say_frames(int peer, const ff_frames_t *frames) {
    g_autoptr(GBytes) route = g_bytes_new(&peer, sizeof peer);
    ff_dispatcher_receive(dispatcher, route, &ff_admission_open, frames);
}

static void say(int peer, ff_message_t message) {
    message.version = versions[peer];
    g_auto(ff_frames_t) frames = ff_wire_encode(&message);
    say_frames(peer, &frames);
}

static ff_message_t hello(int peer, uint32_t credit) {
    ff_message_t message = ff_message(peer >= WORKER ? FF_COMMAND_WORKER_HELLO : FF_COMMAND_CLIENT_HELLO);
    message.header.algorithm_version = FF_ALGORITHM_VERSION;
    message.header.credit = credit;
    message.version = versions[peer];
    static Framefold__Job ability = FRAMEFOLD__JOB__INIT;
    static Framefold__Job *abilities[] = {&ability};
    ability.kind = (char *)echo_ability.kind;
    ability.tool = (char *)echo_ability.tool;
    message.header.abilities = abilities;
    message.header.n_abilities = 1;
    return message;
}

static uint32_t join(int peer, uint32_t credit) {
    say(peer, hello(peer, credit));
    return expect(peer, FF_COMMAND_WELCOME).header.credit;
}

/* Function number N has the body "function N". */
static ff_request_t function(uint64_t number) {
    g_autofree char *text = g_strdup_printf("function %u", (unsigned)number);
    return request_for(text, FF_MODE_COMPUTE);
}

static GBytes *body_of(uint64_t number) {
    return function(number).inputs[0];
}

static ff_digest_t key_of(uint64_t number, uint32_t version) {
    ff_digest_t digest = ff_digest_of(body_of(number));
    Framefold__Recipe recipe = ff_recipe_to_message(ff_recipe_default());
    return version == 1 ? ff_version1_key(&digest, &recipe) : function(number).key;
}

/* Only in protocol 1 can a body be supplied whose size is not `bytes`. */
static void ask_fully(int client, uint64_t number, uint32_t bytes, uint32_t seconds) {
    ff_digest_t key = key_of(number, 1);
    Framefold__Request request = FRAMEFOLD__REQUEST__INIT;
    request.id = number;
    request.bytes = bytes;
    request.key = (ProtobufCBinaryData){sizeof key, key.bytes};
    request.job = ff_data_of(function(number).job);
    request.n_sizes = 1;
    request.sizes = &bytes;
    request.seconds = seconds;
    ff_message_t message = ff_message(FF_COMMAND_ASK);
    message.header.n_requests = 1;
    message.header.requests = (Framefold__Request *[]){&request};
    say(client, message);
}

static void ask_sized(int client, uint64_t number, uint32_t bytes) {
    ask_fully(client, number, bytes, 0);
}

static void ask(int client, uint64_t number) {
    ask_sized(client, number, g_bytes_get_size(body_of(number)));
}

static void supply(int client, uint64_t id, uint64_t number) {
    Framefold__Recipe recipe = ff_recipe_to_message(ff_recipe_default());
    ff_digest_t digest = ff_digest_of(body_of(id));
    ff_message_t message = ff_message(FF_COMMAND_INPUT);
    message.header.id = id;
    message.header.recipe = &recipe;
    message.header.digest = (ProtobufCBinaryData){sizeof digest, digest.bytes};
    message.payload = body_of(number);
    say(client, message);
}

static void ask_and_supply(int client, uint64_t number) {
    ask(client, number);
    supply(client, expect(client, FF_COMMAND_NEED).header.id, number);
}

static GBytes *outcome_of(GBytes *body) {
    g_autoptr(ff_result_t) result = ff_result_new();
    result->edits = g_bytes_ref(body);
    return ff_result_encode(result);
}

static void report(int worker, uint64_t id, GBytes *body) {
    g_autoptr(GBytes) encoded = outcome_of(body);
    ff_message_t message = ff_message(FF_COMMAND_RESULT);
    message.header.id = id;
    message.header.ending = FF_ENDING_COMPUTED;
    message.payload = encoded;
    say(worker, message);
}

static void do_one_job(void) {
    ff_message_t job = expect(WORKER, FF_COMMAND_JOB);
    report(WORKER, job.header.id, job.payload);
}

/* Lets beats pass, in which the peers whose bits are set stay alive. */
static void pass_beats(int beats, unsigned alive) {
    for (int i = 0; i < beats; i++) {
        for (int peer = 0; peer < PEER_COUNT; peer++) {
            if (alive >> peer & 1)
                say(peer, ff_message(FF_COMMAND_HEARTBEAT));
        }
        ff_dispatcher_beat(dispatcher);
    }
}

/* True if the function has a result, which must be its own. */
static bool has_record(uint64_t number) {
    bool found = false;
    g_autoptr(GBytes) expected = outcome_of(body_of(number));
    for (uint32_t version = 1; version <= FF_PROTOCOL_VERSION; version++) {
        ff_digest_t key = key_of(number, version);
        g_autoptr(GBytes) record = ff_store_get(store, &key);
        if (record && !g_bytes_equal(record, expected))
            cr_assert_fail("the record is another job's");
        found |= record != NULL;
    }
    return found;
}

static void expect_ending(int client, ff_ending_t ending) {
    cr_assert_eq(expect(client, FF_COMMAND_ANSWER).header.ending, ending);
}

static void expect_abandoned(int client) {
    if (versions[client] > 1) {
        expect_ending(client, FF_ENDING_ABANDONED);
        return;
    }
    g_autoptr(ff_result_t) result = ff_result_decode(expect(client, FF_COMMAND_ANSWER).payload, NULL);
    cr_assert(strstr(result->failure.text, "3 attempts"));
}

Test(dispatcher, a_worker_of_another_algorithm_gets_no_job) {
    speak(1);
    ff_message_t greeting = hello(WORKER, 1);
    greeting.header.algorithm_version = 999;
    say(WORKER, greeting);
    expect(WORKER, FF_COMMAND_WELCOME);
    join(CLIENT, 0);
    ask(CLIENT, 1);
    expect_ending(CLIENT, FF_ENDING_NO_WORKER);
    expect(WORKER, FF_COMMAND_END);
}

Test(dispatcher, a_later_protocol_is_refused_with_both_named) {
    g_auto(ff_frames_t) frames = {0};
    ff_frames_add(&frames, g_bytes_new(NULL, 0));
    ff_frames_add(&frames, g_bytes_new("framefold/7", 11));
    say_frames(CLIENT, &frames);
    expect_refusal(CLIENT, "protocol version 7, and this framefold version 2");
}

TEST_BOTH(a_stranger_is_told_to_start_afresh) {
    ask(CLIENT, 1);
    expect(CLIENT, FF_COMMAND_RESET);
}

Test(dispatcher, credits_bound_requests_bodies_and_jobs) {
    speak(1);
    uint32_t credit = join(CLIENT, 0);
    for (uint32_t i = 0; i < credit; i++)
        ask_sized(CLIENT, i, 1 << 20);
    join(WORKER, 2);
    int bodies = 0;
    for (ff_message_t need; (need = take(CLIENT)).command == FF_COMMAND_NEED; bodies++)
        supply(CLIENT, need.header.id, need.header.id);
    cr_assert(bodies >= 2 && bodies <= 32, "%d bodies", bodies);
    expect(WORKER, FF_COMMAND_JOB);
    expect(WORKER, FF_COMMAND_JOB);
    expect(WORKER, FF_COMMAND_END);
    ask(CLIENT, credit);
    expect_refusal(CLIENT, "requests open");
}

TEST_BOTH(a_result_counts_only_from_the_holder) {
    join(CLIENT, 0);
    join(WORKER, 1);
    ask_and_supply(CLIENT, 1);
    uint64_t lease = expect(WORKER, FF_COMMAND_JOB).header.id;
    join(OTHER_WORKER, 1);
    report(OTHER_WORKER, lease, body_of(2));
    expect_refusal(OTHER_WORKER, "does not hold");
    join(OTHER_CLIENT, 0);
    report(OTHER_CLIENT, lease, body_of(2));
    expect_refusal(OTHER_CLIENT, "not its to send");
    cr_assert_not(has_record(1));
    report(WORKER, lease, body_of(1));
    expect_ending(CLIENT, FF_ENDING_COMPUTED);
    cr_assert(has_record(1));
}

TEST_BOTH(a_lease_runs_out_and_the_late_result_is_ignored) {
    join(CLIENT, 0);
    join(WORKER, 1);
    ask_and_supply(CLIENT, 1);
    uint64_t late = expect(WORKER, FF_COMMAND_JOB).header.id;
    join(OTHER_WORKER, 1);
    unsigned alive = 1 << CLIENT | 1 << WORKER | 1 << OTHER_WORKER;
    pass_beats(LEASE_BEATS, alive);
    expect(OTHER_WORKER, FF_COMMAND_END);
    pass_beats(1, alive);
    uint64_t lease = expect(OTHER_WORKER, FF_COMMAND_JOB).header.id;
    if (versions[WORKER] > 1)
        cr_assert_eq(expect(WORKER, FF_COMMAND_CANCEL).header.id, late);
    report(WORKER, late, body_of(2));
    expect(WORKER, FF_COMMAND_END);
    expect(CLIENT, FF_COMMAND_END);
    report(OTHER_WORKER, lease, body_of(1));
    expect(CLIENT, FF_COMMAND_ANSWER);
    cr_assert(has_record(1));
}

TEST_BOTH(three_silent_workers_fail_a_job_but_not_its_bystander) {
    join(CLIENT, 0);
    join(WORKER, 2);
    ask_and_supply(CLIENT, 1);
    ask_and_supply(CLIENT, 2);
    expect(WORKER, FF_COMMAND_JOB);
    expect(WORKER, FF_COMMAND_JOB);
    for (int attempt = 1; attempt < FF_MAX_ATTEMPTS; attempt++) {
        pass_beats(FF_SILENT_BEATS + 1, 1 << CLIENT);
        join(WORKER, 2);
        cr_assert(g_bytes_equal(expect(WORKER, FF_COMMAND_JOB).payload, body_of(1)));
        expect(WORKER, FF_COMMAND_END);
    }
    pass_beats(FF_SILENT_BEATS + 1, 1 << CLIENT);
    expect_abandoned(CLIENT);

    join(WORKER, 2);
    do_one_job();
    expect(CLIENT, FF_COMMAND_ANSWER);
    cr_assert(!has_record(1) && has_record(2));
    ask(CLIENT, 1);
    expect_abandoned(CLIENT);
    expect(WORKER, FF_COMMAND_END);

    pass_beats(LEASE_BEATS, 1 << CLIENT | 1 << WORKER);
    ask_and_supply(CLIENT, 1);
    do_one_job();
    cr_assert(has_record(1), "abandonment expires");
}

TEST_BOTH(a_worker_that_may_be_frozen_gets_no_job) {
    join(CLIENT, 0);
    join(WORKER, 1);
    pass_beats(3, 1 << CLIENT);
    ask_and_supply(CLIENT, 1);
    expect(WORKER, FF_COMMAND_END);
    say(WORKER, ff_message(FF_COMMAND_HEARTBEAT));
    expect(WORKER, FF_COMMAND_JOB);
}

/* Supplies every body that is sent for, and returns how many answers came. */
static int serve_needs(int client) {
    int answers = 0;
    for (ff_message_t message; (message = take(client)).command != FF_COMMAND_END;) {
        if (message.command == FF_COMMAND_NEED)
            supply(client, message.header.id, message.header.id);
        answers += message.command == FF_COMMAND_ANSWER;
    }
    return answers;
}

TEST_BOTH(a_newcomer_does_not_wait_for_a_bulk_run) {
    join(CLIENT, 0);
    join(WORKER, 2);
    for (int number = 0; number < 1000; number++)
        ask(CLIENT, number);
    for (int i = 0; i < 100; i++) {
        serve_needs(CLIENT);
        do_one_job();
    }
    serve_needs(CLIENT);
    join(OTHER_CLIENT, 0);
    ask_and_supply(OTHER_CLIENT, 5000);
    for (int i = 0; i < 3; i++) /* the two that the worker held, and the newcomer's */
        do_one_job();
    expect(OTHER_CLIENT, FF_COMMAND_ANSWER);
}

TEST_BOTH(a_client_that_sends_no_bodies_does_not_stop_the_others) {
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    join(WORKER, 2);
    for (int number = 0; number < 1000; number++)
        ask(CLIENT, number);
    for (int number = 1000; number < 1100; number++)
        ask(OTHER_CLIENT, number);
    for (int answers = serve_needs(OTHER_CLIENT); answers < 100; answers += serve_needs(OTHER_CLIENT))
        do_one_job();
}

Test(dispatcher, clients_get_equal_shares_of_the_work) {
    speak(1);
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    for (int number = 0; number < 1000; number++)
        ask_sized(CLIENT, number, 100000);
    for (int number = 1000; number < 2000; number++)
        ask_sized(OTHER_CLIENT, number, 400000);
    join(WORKER, 2);
    int small = 0;
    int large = 0;
    while (small + large < 500) {
        small += serve_needs(CLIENT);
        large += serve_needs(OTHER_CLIENT);
        do_one_job();
    }
    cr_assert(large >= 95 && large <= 105, "%d small jobs and %d large ones", small, large);
}

Test(dispatcher, a_large_function_overtakes_small_ones_but_not_for_ever) {
    speak(1);
    join(CLIENT, 0);
    ask_sized(CLIENT, 5000, 8 << 20); /* nothing more is fetched until a worker comes */
    expect(CLIENT, FF_COMMAND_NEED);
    for (int number = 0; number < 500; number++)
        ask_sized(CLIENT, number, 1000);
    ask_sized(CLIENT, 500, 1000000);
    for (int number = 501; number < 1000; number++)
        ask_sized(CLIENT, number, 100000);
    join(WORKER, 200);
    cr_assert_eq(expect(CLIENT, FF_COMMAND_NEED).header.id, 500);
    int position = 1;
    while (expect(CLIENT, FF_COMMAND_NEED).header.id != 0)
        position++;
    cr_assert_lt(position, 100);
}

TEST_BOTH(the_bytes_of_bodies_are_bounded_too) {
    join(CLIENT, 0);
    join(WORKER, 1000);
    for (int number = 0; number < 100; number++)
        ask_sized(CLIENT, number, 16 << 20);
    int bodies = 0;
    while (take(CLIENT).command == FF_COMMAND_NEED)
        bodies++;
    cr_assert_eq(bodies, 16);
}

TEST_BOTH(once_one_client_has_waited_for_a_worker_the_next_need_not) {
    join(CLIENT, 0);
    ask(CLIENT, 1);
    expect(CLIENT, FF_COMMAND_NEED);
    pass_beats(FF_WAITING_BEATS, 1 << CLIENT);
    expect_ending(CLIENT, FF_ENDING_NO_WORKER);
    join(OTHER_CLIENT, 0);
    ask(OTHER_CLIENT, 1);
    expect_ending(OTHER_CLIENT, FF_ENDING_NO_WORKER);
    join(WORKER, 1);
    ask(OTHER_CLIENT, 1);
    expect(OTHER_CLIENT, FF_COMMAND_NEED);
}

Test(dispatcher, an_unknown_service_is_an_error_but_no_offence) {
    join(CLIENT, 0);
    ff_message_t call = ff_message(FF_COMMAND_CALL);
    call.header.service = 999;
    say(CLIENT, call);
    cr_assert_str_eq(expect(CLIENT, FF_COMMAND_REPLY).header.text, "there is no service 999");
    call.header.service = FF_SERVICE_STATUS;
    say(CLIENT, call);
    cr_assert_str_empty(expect(CLIENT, FF_COMMAND_REPLY).header.text);
}

TEST_BOTH(another_waiter_supplies_a_body_that_is_withheld) {
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    join(WORKER, 1);
    ask(CLIENT, 1);
    ask(OTHER_CLIENT, 1);
    expect(CLIENT, FF_COMMAND_NEED);
    expect(OTHER_CLIENT, FF_COMMAND_END);
    pass_beats(LEASE_BEATS + 2, 1 << CLIENT | 1 << OTHER_CLIENT | 1 << WORKER);
    supply(OTHER_CLIENT, expect(OTHER_CLIENT, FF_COMMAND_NEED).header.id, 1);
    expect(WORKER, FF_COMMAND_JOB);
}

Test(dispatcher, empty_inputs_and_chunks_do_not_excuse_a_client_that_withholds) {
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    join(WORKER, 1);
    ask(CLIENT, 1);
    ask(OTHER_CLIENT, 1);
    for (int beat = 0; beat < LEASE_BEATS + 2; beat++) {
        say(CLIENT, ff_message(FF_COMMAND_CHUNK));
        supply(CLIENT, 2, 2);
        pass_beats(1, 1 << OTHER_CLIENT | 1 << WORKER);
    }
    expect(OTHER_CLIENT, FF_COMMAND_NEED);
}

Test(dispatcher, an_input_that_keeps_coming_may_take_longer_than_a_lease) {
    join(CLIENT, 0);
    join(WORKER, 1);
    ask_sized(CLIENT, 1, 100 << 20);
    expect(CLIENT, FF_COMMAND_NEED);
    g_autoptr(GBytes) part = g_bytes_new_take(g_malloc0(FF_CHUNK_BYTES), FF_CHUNK_BYTES);
    ff_message_t chunk = ff_message(FF_COMMAND_CHUNK);
    chunk.payload = part;
    for (int beat = 0; beat < 3 * LEASE_BEATS; beat++) {
        say(CLIENT, chunk);
        pass_beats(1, 1 << WORKER);
    }
    expect(CLIENT, FF_COMMAND_END);
}

static void ask_long(int client, uint64_t number, uint32_t seconds) {
    ask_fully(client, number, g_bytes_get_size(body_of(number)), seconds);
}

Test(dispatcher, a_short_time_limit_does_not_fail_another_clients_request) {
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    join(WORKER, 2);
    ask_long(CLIENT, 1, 1);
    serve_needs(CLIENT);
    ff_message_t failure = ff_message(FF_COMMAND_RESULT);
    failure.header.id = expect(WORKER, FF_COMMAND_JOB).header.id;
    failure.header.ending = FF_ENDING_FAILED;
    ask_long(OTHER_CLIENT, 1, 600);
    say(WORKER, failure);
    expect(OTHER_CLIENT, FF_COMMAND_END);
    ff_message_t job = expect(WORKER, FF_COMMAND_JOB);
    cr_assert_eq(job.header.seconds, 600);
    report(WORKER, job.header.id, job.payload);
    expect_ending(OTHER_CLIENT, FF_ENDING_COMPUTED);
}

Test(dispatcher, an_input_that_compression_has_made_larger_is_wrong) {
    join(CLIENT, 0);
    join(WORKER, 1);
    ask(CLIENT, 1);
    expect(CLIENT, FF_COMMAND_NEED);
    ff_digest_t digest = ff_digest_of(body_of(1));
    g_autoptr(GBytes) larger = ff_zstd_compress(body_of(1), 1);
    ff_message_t input = ff_message(FF_COMMAND_INPUT);
    input.header.digest = (ProtobufCBinaryData){sizeof digest, digest.bytes};
    input.header.compressed = true;
    input.payload = larger;
    say(CLIENT, input);
    expect_ending(CLIENT, FF_ENDING_WRONG_INPUT);
}

static void ask_of_tool(int client, uint64_t id, unsigned tool, GBytes *input, uint32_t seconds) {
    g_autofree char *name = g_strdup_printf("%u", tool);
    g_autoptr(GBytes) parameters = g_bytes_new(&id, sizeof id);
    ff_digest_t digest = ff_digest_of(input);
    g_autoptr(GBytes) job = ff_job_encode(echo_ability.kind, name, parameters, &digest, 1);
    Framefold__Request request = FRAMEFOLD__REQUEST__INIT;
    request.id = id;
    request.job = ff_data_of(job);
    request.n_sizes = 1;
    request.sizes = (uint32_t[]){g_bytes_get_size(input)};
    request.seconds = seconds;
    ff_message_t message = ff_message(FF_COMMAND_ASK);
    message.header.n_requests = 1;
    message.header.requests = (Framefold__Request *[]){&request};
    say(client, message);
}

Test(dispatcher, only_so_many_tools_are_waited_for) {
    join(CLIENT, 0);
    for (unsigned tool = 0; tool < 300; tool++)
        ask_of_tool(CLIENT, tool, tool, body_of(0), 0);
    int refused = 0;
    for (ff_message_t message; (message = take(CLIENT)).command != FF_COMMAND_END;)
        refused += message.header.ending == FF_ENDING_NO_WORKER;
    cr_assert_eq(refused, 300 - 256);
}

Test(dispatcher, short_jobs_overtake_a_long_one_but_not_for_ever) {
    ff_message_t greeting = hello(WORKER, 1);
    Framefold__Job second = *greeting.header.abilities[0];
    second.tool = "2";
    greeting.header.abilities = (Framefold__Job *[]){greeting.header.abilities[0], &second};
    greeting.header.n_abilities = 2;
    join(CLIENT, 0);
    join(OTHER_CLIENT, 0);
    g_autoptr(GBytes) large = g_bytes_new_take(g_malloc0(FF_CHUNK_BYTES), FF_CHUNK_BYTES);
    for (int id = 0; id < 1000; id++)
        ask_of_tool(CLIENT, id, 2, large, 0);
    ff_digest_t digest = ff_digest_of(large);
    ff_message_t input = ff_message(FF_COMMAND_INPUT);
    input.header.digest = (ProtobufCBinaryData){sizeof digest, digest.bytes};
    input.payload = large;
    say(CLIENT, input);
    ask_long(OTHER_CLIENT, 1, 600);
    serve_needs(OTHER_CLIENT);
    say(WORKER, greeting);
    expect(WORKER, FF_COMMAND_WELCOME);
    int overtaking = 0;
    for (ff_message_t job; (job = expect(WORKER, FF_COMMAND_JOB)).header.seconds == 0; overtaking++)
        report(WORKER, job.header.id, body_of(0));
    cr_assert(overtaking >= 500 && overtaking <= 520, "%d", overtaking);
}

/* What is in an inbox has not been read. */
TEST_BOTH(a_new_session_brings_no_new_share_of_unread_answers) {
    g_autoptr(GBytes) large = g_bytes_new_take(g_malloc0(5 << 20), 5 << 20);
    ff_digest_t key = key_of(1, versions[CLIENT]);
    ff_store_put(store, &key, large);
    for (int session = 0; session < 20; session++) {
        say(CLIENT, hello(CLIENT, 0));
        ask(CLIENT, 1);
        say(CLIENT, ff_message(FF_COMMAND_GOODBYE));
        ff_dispatcher_beat(dispatcher);
    }
    int answers = 0;
    for (ff_message_t message; (message = take(CLIENT)).command != FF_COMMAND_END;)
        answers += message.command == FF_COMMAND_ANSWER;
    cr_assert_eq(answers, 7, "%d answers", answers);
}

static void say_damaged(int peer, GRand *random) {
    ff_message_t message = hello(peer, g_rand_int_range(random, 0, 3));
    message.command = g_rand_int_range(random, 0, FF_COMMAND_END + 1);
    g_auto(ff_frames_t) whole = ff_wire_encode(&message);
    g_auto(ff_frames_t) frames = {0};
    for (size_t i = 0, count = g_rand_int_range(random, 0, FF_FRAME_COUNT + 3); i < count; i++) {
        uint32_t noise = g_rand_int(random);
        bool keep = i < FF_FRAME_COUNT && noise % 7 != 0;
        ff_frames_add(&frames, keep ? g_bytes_ref(whole.parts[i]) : g_bytes_new(&noise, noise % 5));
    }
    say_frames(peer, &frames);
}

/* Does what the next message calls for, though a body may be another function's. */
static void react(int peer, GRand *random) {
    ff_message_t message = take(peer);
    if (message.command == FF_COMMAND_NEED)
        supply(peer, message.header.id, message.header.id + (g_rand_int_range(random, 0, 8) == 0));
    else if (message.command == FF_COMMAND_JOB)
        report(peer, message.header.id, message.payload);
    else if (message.command == FF_COMMAND_RESET)
        say(peer, hello(peer, g_rand_int_range(random, 1, 4)));
}

/* Once all peers stay and reply, every open request gets its answer. */
static void expect_all_to_drain(GRand *random) {
    for (int beat = 0; beat < 20 * LEASE_BEATS; beat++) {
        pass_beats(1, (1 << PEER_COUNT) - 1);
        for (int step = 0; step < 100 * PEER_COUNT; step++)
            react(step % PEER_COUNT, random);
    }
    ff_message_t call = ff_message(FF_COMMAND_CALL);
    call.header.service = FF_SERVICE_STATUS;
    say(CLIENT, call);
    const Framefold__Status *status =
        ff_message_unpack(&arena, &framefold__status__descriptor, expect(CLIENT, FF_COMMAND_REPLY).payload);
    cr_assert(status->queued == 0 && status->running == 0);
}

static void check_random_traffic(uint32_t seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int step = 0; step < 100000; step++) {
        int peer = g_rand_int_range(random, 0, PEER_COUNT);
        int choice = g_rand_int_range(random, 0, 100);
        if (choice < 1) {
            say_damaged(peer, random);
        } else if (choice < 2) {
            say(peer, ff_message(FF_COMMAND_GOODBYE));
        } else if (choice < 8) {
            pass_beats(1, g_rand_int(random));
        } else if (choice < 25 && peer < WORKER) {
            ask_long(peer, step / 50 + g_rand_int_range(random, 0, 20), choice % 3);
        } else {
            react(peer, random);
        }
    }
    expect_all_to_drain(random);
    int records = 0;
    for (int number = 0; number < 2020; number++)
        records += has_record(number);
    cr_assert_gt(records, 500);
}

TEST_BOTH(random_traffic_stores_no_wrong_result_and_loses_no_request) {
    check_random_traffic(1);
}

Test(dispatcher, random_traffic_of_both_protocols_at_once) {
    versions[OTHER_CLIENT] = versions[OTHER_WORKER] = 1;
    check_random_traffic(2);
}
