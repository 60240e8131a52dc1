#include "tests/broker/scripted_peers.h"

#include "broker/version1.h"
#include "proto/result.h"

ff_dispatcher_t *dispatcher;
ff_store_t *store;
static GQueue inboxes[PEER_COUNT]; /* of ff_frames_t */
static ff_frames_t last_frames;    /* the last message that was taken lives in these two */
ff_arena_t arena;
uint32_t versions[PEER_COUNT] = {2, 2, 2, 2};
static GHashTable *inputs[PEER_COUNT]; /* that a worker holds, by id */

void speak(uint32_t version) {
    for (int peer = 0; peer < PEER_COUNT; peer++)
        versions[peer] = version;
}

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

ff_message_t take(int peer) {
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

ff_message_t expect(int peer, ff_wire_command_t command) {
    ff_message_t message = take(peer);
    cr_assert_eq(message.command, command, "got command %d instead of %d", message.command, command);
    return message;
}

void expect_refusal(int peer, const char *cause) {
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

void say_frames(int peer, const ff_frames_t *frames) {
    g_autoptr(GBytes) route = g_bytes_new(&peer, sizeof peer);
    ff_dispatcher_receive(dispatcher, route, &ff_admission_open, frames);
}

void say(int peer, ff_message_t message) {
    message.version = versions[peer];
    g_auto(ff_frames_t) frames = ff_wire_encode(&message);
    say_frames(peer, &frames);
}

ff_message_t hello(int peer, uint32_t credit) {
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

uint32_t join(int peer, uint32_t credit) {
    say(peer, hello(peer, credit));
    return expect(peer, FF_COMMAND_WELCOME).header.credit;
}

/* Function number N has the body "function N". */
static ff_request_t function(uint64_t number) {
    g_autofree char *text = g_strdup_printf("function %u", (unsigned)number);
    return request_for(text, FF_MODE_COMPUTE);
}

GBytes *body_of(uint64_t number) {
    return function(number).inputs[0];
}

ff_digest_t key_of(uint64_t number, uint32_t version) {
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

void ask_sized(int client, uint64_t number, uint32_t bytes) {
    ask_fully(client, number, bytes, 0);
}

void ask_long(int client, uint64_t number, uint32_t seconds) {
    ask_fully(client, number, g_bytes_get_size(body_of(number)), seconds);
}

void ask(int client, uint64_t number) {
    ask_sized(client, number, g_bytes_get_size(body_of(number)));
}

void supply(int client, uint64_t id, uint64_t number) {
    Framefold__Recipe recipe = ff_recipe_to_message(ff_recipe_default());
    ff_digest_t digest = ff_digest_of(body_of(id));
    ff_message_t message = ff_message(FF_COMMAND_INPUT);
    message.header.id = id;
    message.header.recipe = &recipe;
    message.header.digest = (ProtobufCBinaryData){sizeof digest, digest.bytes};
    message.payload = body_of(number);
    say(client, message);
}

void ask_and_supply(int client, uint64_t number) {
    ask(client, number);
    supply(client, expect(client, FF_COMMAND_NEED).header.id, number);
}

static GBytes *outcome_of(GBytes *body) {
    g_autoptr(ff_result_t) result = ff_result_new();
    result->edits = g_bytes_ref(body);
    return ff_result_encode(result);
}

void report(int worker, uint64_t id, GBytes *body) {
    g_autoptr(GBytes) encoded = outcome_of(body);
    ff_message_t message = ff_message(FF_COMMAND_RESULT);
    message.header.id = id;
    message.header.ending = FF_ENDING_COMPUTED;
    message.payload = encoded;
    say(worker, message);
}

void do_one_job(void) {
    ff_message_t job = expect(WORKER, FF_COMMAND_JOB);
    report(WORKER, job.header.id, job.payload);
}

void pass_beats(int beats, unsigned alive) {
    for (int i = 0; i < beats; i++) {
        for (int peer = 0; peer < PEER_COUNT; peer++) {
            if (alive >> peer & 1)
                say(peer, ff_message(FF_COMMAND_HEARTBEAT));
        }
        ff_dispatcher_beat(dispatcher);
    }
}

bool has_record(uint64_t number) {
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

void expect_ending(int client, ff_ending_t ending) {
    cr_assert_eq(expect(client, FF_COMMAND_ANSWER).header.ending, ending);
}

void expect_abandoned(int client) {
    if (versions[client] > 1) {
        expect_ending(client, FF_ENDING_ABANDONED);
        return;
    }
    g_autoptr(ff_result_t) result = ff_result_decode(expect(client, FF_COMMAND_ANSWER).payload, NULL);
    cr_assert(strstr(result->failure.text, "3 attempts"));
}
