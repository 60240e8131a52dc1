/* An input is a script for a few clients and workers: each step is a byte for the action, a byte for the
 * peer, and the action's arguments. Peers remember what the broker sent them, so most steps are valid
 * replies. Each peer speaks either protocol.
 *
 * No client may get another function's result, and no worker more jobs than its credit. Labels must read back
 * whole, and new peers must get a job done afterwards. */
#include "broker/dispatcher.h"
#include "broker/services.h"
#include "broker/version1.h"
#include "proto/compression.h"
#include "proto/result.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/label_calls.h"
#include "tests/store/scratch.h"

enum {
    CLIENTS = 3,
    PEERS = 6,
    FUNCTIONS = 64, /* a request's id, modulo this, is its function */
    BODY_WORDS = 16,
    LABEL_WAIT_MS = 5,
    SCRIPTS_PER_STORE = 2000,
};

typedef struct {
    uint64_t id;
    uint64_t answer;
} lease_t; /* or an input */

typedef struct {
    uint8_t route;
    uint32_t version;
    bool unreachable;
    uint32_t credit; /* 0 unless it is welcome */
    uint64_t *needs; /* the requests whose bodies the broker wants */
    lease_t *leases;
    lease_t *inputs;
    uint32_t results; /* that it was answered with */
} peer_t;

typedef struct {
    ff_script_t script;
    ff_alarm_t alarm;
    ff_dispatcher_t *dispatcher;
    peer_t peers[PEERS];
    uint64_t requests;
    uint64_t sent; /* by the broker */
    bool forged;   /* a made-up message was sent, so ids and results may mean anything */
} world_t;

/* Opening a store is slow, so scripts share one. Each has its own functions, and so begins with no hit. */
static ff_store_t *store;
static uint64_t scripts;

static void close_store(void) {
    ff_store_destroy(store);
    scratch_remove();
}

static void renew_store(void) {
    if (store)
        close_store();
    else
        atexit(close_store);
    scratch_create();
    store = ff_store_open(scratch_path("store"), NULL);
    g_assert_nonnull(store);
}

static uint8_t next(world_t *world) {
    return ff_script_byte(&world->script);
}

/* The broker never decodes a body, so any bytes will do. */
static GBytes *body_of(uint64_t id) {
    uint64_t words[BODY_WORDS] = {scripts, id % FUNCTIONS / 2}; /* two functions share it */
    return g_bytes_new(words, sizeof words);
}

static Framefold__Recipe recipe_of(uint64_t id) {
    ff_recipe_t recipe = ff_recipe_default();
    recipe.effort = id % 2;
    return ff_recipe_to_message(recipe);
}

static void take_answer(const world_t *world, peer_t *client, const ff_message_t *answer) {
    if (answer->header.ending != FF_ENDING_HIT && answer->header.ending != FF_ENDING_COMPUTED)
        return;
    if (world->forged && client->version > 1) { /* the broker does not look into such an outcome */
        client->results++;
        return;
    }
    g_autoptr(ff_result_t) result = ff_result_decode(answer->payload, NULL);
    g_assert_nonnull(result);
    g_autoptr(GBytes) body = body_of(answer->header.id);
    if (result->failure.text)
        g_assert_cmpuint(answer->header.ending, !=, FF_ENDING_HIT);
    else if (!world->forged)
        g_assert_cmpuint(result->figures.frame_after, ==, g_bytes_hash(body));
    client->results++;
}

static void forget(peer_t *peer) {
    peer->credit = 0;
    arrfree(peer->needs);
    arrfree(peer->leases);
    arrfree(peer->inputs);
}

static lease_t *find_input(const peer_t *worker, uint64_t id) {
    FF_EACH (input, worker->inputs)
        if (input->id == id)
            return input;
    return NULL;
}

/* A worker is sent an input once, and uses or forgets only what it has. */
static void take_work(const world_t *world, peer_t *worker, const ff_message_t *message) {
    const Framefold__Header *header = &message->header;
    lease_t *known = find_input(worker, header->n_inputs ? header->inputs[0] : header->id);
    if (message->command == FF_COMMAND_INPUT) {
        g_assert_null(known);
        g_autoptr(GBytes) body =
            header->compressed ? ff_zstd_expand(message->payload, NULL) : g_bytes_ref(message->payload);
        arrput(worker->inputs, ((lease_t){header->id, g_bytes_hash(body)}));
    } else if (message->command == FF_COMMAND_FORGET) {
        g_assert_nonnull(known);
        *known = arrlast(worker->inputs);
        arrsetlen(worker->inputs, arrlenu(worker->inputs) - 1);
    } else {
        g_assert_true(known || header->n_inputs == 0);
        arrput(worker->leases,
               ((lease_t){header->id, known ? known->answer : g_bytes_hash(message->payload)}));
        g_assert_true(world->forged || FF_COUNT(worker->leases) <= worker->credit);
    }
}

static bool deliver(void *context, GBytes *route, const ff_frames_t *frames) {
    world_t *world = context;
    peer_t *peer = &world->peers[*(const uint8_t *)g_bytes_get_data(route, NULL)];
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GError) error = NULL;
    ff_message_t message = {0};
    ff_wire_decode(frames, &arena, &message, &error);
    g_assert_no_error(error);
    world->sent++;
    if (peer->unreachable)
        return false;
    if (message.command == FF_COMMAND_WELCOME) {
        forget(peer);
        peer->credit = message.header.credit;
    } else if (message.command == FF_COMMAND_REFUSE || message.command == FF_COMMAND_RESET) {
        forget(peer);
    } else if (message.command == FF_COMMAND_NEED) {
        arrput(peer->needs, message.header.id);
    } else if (message.command == FF_COMMAND_JOB || message.command == FF_COMMAND_INPUT ||
               message.command == FF_COMMAND_FORGET) {
        take_work(world, peer, &message);
    } else if (message.command == FF_COMMAND_ANSWER) {
        take_answer(world, peer, &message);
    }
    return true;
}

static void send_frames(world_t *world, peer_t *peer, const ff_admission_t *admission,
                        const ff_frames_t *frames) {
    g_autoptr(GBytes) route = g_bytes_new(&peer->route, 1);
    ff_dispatcher_receive(world->dispatcher, route, admission, frames);
}

static void say(world_t *world, peer_t *peer, ff_message_t message) {
    message.version = peer->version;
    g_auto(ff_frames_t) frames = ff_wire_encode(&message);
    send_frames(world, peer, &ff_admission_open, &frames);
}

static ff_message_t hello(world_t *world, const peer_t *peer) {
    ff_message_t message =
        ff_message(peer->route < CLIENTS ? FF_COMMAND_CLIENT_HELLO : FF_COMMAND_WORKER_HELLO);
    message.header.algorithm_version = FF_ALGORITHM_VERSION;
    static Framefold__Job ability = FRAMEFOLD__JOB__INIT;
    static Framefold__Job *abilities[] = {&ability};
    ability.kind = FF_KIND_FRAME;
    ability.tool = G_STRINGIFY(FF_ALGORITHM_VERSION);
    uint8_t choice = next(world);
    message.version = peer->version;
    message.header.credit = 1 + choice % 4;
    message.header.patient = choice & 4;
    message.header.abilities = abilities;
    message.header.n_abilities = choice < 240;
    return message;
}

static void greet(world_t *world, peer_t *peer) {
    say(world, peer, hello(world, peer));
}

static void greet_with_other_key(world_t *world, peer_t *peer) {
    static const ff_admission_t clients_only = {.name = "other", .as_client = true};
    ff_message_t message = hello(world, peer);
    g_auto(ff_frames_t) frames = ff_wire_encode(&message);
    send_frames(world, peer, &clients_only, &frames);
}

static void ask_for(world_t *world, peer_t *client, uint32_t function, uint8_t manner) {
    g_autoptr(GBytes) body = body_of(function);
    ff_digest_t digest = ff_digest(g_bytes_get_data(body, NULL), g_bytes_get_size(body));
    Framefold__Recipe recipe = recipe_of(function);
    ff_digest_t key = ff_version1_key(&digest, &recipe);
    g_autoptr(GBytes) job = ff_frame_job(&digest, ff_recipe_from_message(&recipe));
    if (manner == UINT8_MAX) { /* protocol 1 can name the key of a job of protocol 2 */
        key = ff_digest_of(job);
        world->forged = true;
    }
    Framefold__Request request = FRAMEFOLD__REQUEST__INIT;
    request.id = world->requests++ * FUNCTIONS + function;
    request.key = (ProtobufCBinaryData){sizeof key, key.bytes};
    request.mode = manner % 4 % 3;
    request.bytes = 1U << manner / 4 % 29;
    request.job = ff_data_of(job);
    request.n_sizes = 1;
    request.sizes = (uint32_t[]){manner < 224 ? g_bytes_get_size(body) : request.bytes};
    request.seconds = manner % 3;
    request.body = g_bytes_hash(body);
    request.identity = scripts * FUNCTIONS + function / 2;
    ff_message_t message = ff_message(FF_COMMAND_ASK);
    message.header.n_requests = 1;
    message.header.requests = (Framefold__Request *[]){&request};
    say(world, client, message);
}

/* The last body is kept for must_still_serve(). */
static void ask(world_t *world, peer_t *client) {
    uint32_t function = next(world) % (FUNCTIONS - 2);
    ask_for(world, client, function, next(world));
}

/* In protocol 2, `is_chunked` has the first half of the payload go ahead. */
static void say_in_parts(world_t *world, peer_t *peer, ff_message_t message, bool is_chunked) {
    size_t size = g_bytes_get_size(message.payload);
    size_t half = is_chunked && peer->version > 1 ? size / 2 : 0;
    g_autoptr(GBytes) first = g_bytes_new_from_bytes(message.payload, 0, half);
    g_autoptr(GBytes) second = g_bytes_new_from_bytes(message.payload, half, size - half);
    ff_message_t chunk = ff_message(FF_COMMAND_CHUNK);
    chunk.payload = first;
    if (half > 0)
        say(world, peer, chunk);
    message.payload = second;
    say(world, peer, message);
}

static void supply(world_t *world, peer_t *client) {
    uint8_t choice = next(world);
    if (!FF_COUNT(client->needs))
        return;
    uint32_t index = choice % FF_COUNT(client->needs);
    Framefold__Recipe recipe = recipe_of(client->needs[index]);
    g_autoptr(GBytes) right = body_of(client->needs[index]);
    ff_digest_t digest = ff_digest_of(right);
    ff_message_t message = ff_message(FF_COMMAND_INPUT);
    message.header.digest = (ProtobufCBinaryData){sizeof digest, digest.bytes};
    message.header.id = client->needs[index];
    message.header.recipe = &recipe;
    arrdelswap(client->needs, index);
    g_autoptr(GBytes) body = body_of(message.header.id + (choice > 230 ? 2 : 0)); /* at times the wrong one */
    message.header.compressed = client->version > 1 && choice & 2;
    g_autoptr(GBytes) sent = message.header.compressed ? ff_zstd_compress(body, 1) : g_bytes_ref(body);
    message.payload = sent;
    say_in_parts(world, client, message, choice & 4);
}

static void report(world_t *world, peer_t *worker) {
    uint8_t choice = next(world);
    if (!FF_COUNT(worker->leases))
        return;
    uint32_t index = choice % FF_COUNT(worker->leases);
    lease_t lease = worker->leases[index];
    if (worker->version > 1 && choice % 16 == 9) {
        ff_message_t renewal = ff_message(FF_COMMAND_RENEW);
        renewal.header.id = lease.id;
        say(world, worker, renewal);
        return;
    }
    arrdelswap(worker->leases, index);
    g_autoptr(ff_result_t) result = ff_result_new();
    result->figures.frame_after = lease.answer;
    g_autoptr(GBytes) encoded = choice > 230 ? ff_result_encode_failure("failed") : ff_result_encode(result);
    ff_message_t message = ff_message(FF_COMMAND_RESULT);
    message.header.id = lease.id;
    message.header.ending = choice > 230 ? FF_ENDING_FAILED + choice % 2 : FF_ENDING_COMPUTED;
    message.payload = encoded;
    say_in_parts(world, worker, message, choice & 4);
}

static void call(world_t *world, peer_t *client) {
    ff_message_t message = ff_message(FF_COMMAND_CALL);
    uint8_t service = next(world);
    message.header.service = service < 224 ? service % 16U : (uint32_t)service << 24;
    g_autoptr(GBytes) payload = ff_script_bytes(&world->script);
    message.payload = payload;
    world->forged |= g_bytes_get_size(payload) > 0;
    say(world, client, message);
}

/* Other threads serve it. The client mostly waits a moment for them, and otherwise goes on. */
static void call_on_label(world_t *world, peer_t *client) {
    uint8_t choice = next(world);
    ff_message_t message = ff_message(FF_COMMAND_CALL);
    message.header.service =
        FF_SERVICE_LABEL_WRITE + choice % (FF_SERVICE_LABEL_BODY - FF_SERVICE_LABEL_WRITE + 1);
    g_autoptr(GBytes) payload = ff_label_call_from(&world->script);
    message.payload = payload;
    uint64_t sent = world->sent;
    say(world, client, message);
    ff_alarm_set_interval(&world->alarm, LABEL_WAIT_MS);
    if (world->sent == sent && choice < 192)
        ff_alarm_wait(&world->alarm, NULL);
    ff_dispatcher_deliver(world->dispatcher);
}

/* Any command with any payload, and with an id that the broker may know. */
static void forge_payload(world_t *world, peer_t *peer) {
    Framefold__Recipe recipe = ff_recipe_to_message(ff_recipe_default());
    ff_message_t message = ff_message(next(world) % (FF_COMMAND_END + 1));
    message.header.id = FF_COUNT(peer->leases) ? peer->leases[0].id : next(world);
    message.header.recipe = &recipe;
    g_autoptr(GBytes) payload = ff_script_bytes(&world->script);
    message.payload = payload;
    world->forged = true;
    say(world, peer, message);
}

/* Any command, with any numbers in its header, and a request that may be malformed or repeated. */
static void forge_header(world_t *world, peer_t *peer) {
    static const uint32_t numbers[] = {0, 1, 2, 3, FF_ALGORITHM_VERSION, FF_MAX_CREDIT, 1 << 28, UINT32_MAX};
    ff_message_t message = ff_message(next(world) % FF_COMMAND_END);
    ff_digest_t key = {{next(world)}};
    Framefold__Request request = FRAMEFOLD__REQUEST__INIT;
    request.key = (ProtobufCBinaryData){sizeof key - (key.bytes[0] > 230), key.bytes};
    uint32_t *const fields[] = {&message.header.algorithm_version,
                                &message.header.credit,
                                &request.mode,
                                &request.seconds,
                                &message.header.ending,
                                &request.bytes};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        *fields[i] = numbers[next(world) % G_N_ELEMENTS(numbers)];
    g_autoptr(GBytes) job = ff_script_bytes(&world->script);
    request.job = ff_data_of(job);
    request.n_sizes = next(world) % (FF_MAX_JOB_INPUTS + 2);
    request.sizes = (uint32_t[FF_MAX_JOB_INPUTS + 1]){request.bytes, 1};
    request.id = message.header.id = next(world);
    message.header.n_requests = next(world) % 3;
    message.header.requests = (Framefold__Request *[]){&request, &request};
    world->forged = true;
    say(world, peer, message);
}

/* Replaces one frame of a valid message, or else sends any number of frames. */
static void forge_frames(world_t *world, peer_t *peer) {
    ff_message_t message = ff_message(next(world) % FF_COMMAND_END);
    message.version = peer->version;
    g_auto(ff_frames_t) frames = ff_wire_encode(&message);
    uint8_t choice = next(world) % 16;
    if (choice < 8) {
        GBytes **part = &frames.parts[choice < FF_FRAME_COUNT ? choice : FF_FRAME_HEADER];
        g_bytes_unref(*part);
        *part = ff_script_bytes(&world->script);
    } else {
        ff_frames_clear(&frames);
        for (; choice > 8; choice--)
            ff_frames_add(&frames, ff_script_bytes(&world->script));
    }
    world->forged = true;
    send_frames(world, peer, &ff_admission_open, &frames);
}

static void leave(world_t *world, peer_t *peer) {
    say(world, peer, ff_message(FF_COMMAND_GOODBYE));
    forget(peer);
}

static void toggle_link(G_GNUC_UNUSED world_t *world, peer_t *peer) {
    peer->unreachable = !peer->unreachable;
}

/* Some beats pass, in which `silent` may say nothing. */
static void pass_time(world_t *world, peer_t *silent) {
    uint8_t choice = next(world);
    for (int beat = 0; beat <= choice % 8; beat++) {
        for (peer_t *peer = world->peers; peer < world->peers + PEERS; peer++)
            if (peer->credit && (peer != silent || choice < 128))
                say(world, peer, ff_message(FF_COMMAND_HEARTBEAT));
        ff_dispatcher_beat(world->dispatcher);
    }
}

/* The peers from `first` on take the action. Forged messages reach the others. */
static const struct {
    void (*run)(world_t *world, peer_t *peer);
    uint8_t first;
    uint8_t count;
} actions[] = {
    {greet, 0, PEERS},
    {ask, 0, CLIENTS},
    {ask, 0, CLIENTS},
    {ask, 0, CLIENTS},
    {supply, 0, CLIENTS},
    {supply, 0, CLIENTS},
    {supply, 0, CLIENTS},
    {report, CLIENTS, PEERS - CLIENTS},
    {report, CLIENTS, PEERS - CLIENTS},
    {pass_time, 0, PEERS},
    {call_on_label, 0, CLIENTS},
    {call_on_label, 0, CLIENTS},
    {call, 0, CLIENTS},
    {leave, 0, PEERS},
    {toggle_link, 0, PEERS},
    {greet_with_other_key, 0, PEERS},
    {forge_payload, 0, PEERS},
    {forge_header, 0, PEERS},
    {forge_frames, 0, PEERS},
};

/* Whatever went before, once all have left, a new client and a new worker get a job done. */
static void must_still_serve(world_t *world) {
    for (peer_t *peer = world->peers; peer < world->peers + PEERS; peer++) {
        leave(world, peer);
        *peer = (peer_t){.route = peer->route, .version = world->peers[0].version};
    }
    peer_t *client = &world->peers[0];
    peer_t *worker = &world->peers[CLIENTS];
    greet(world, client);
    greet(world, worker);
    ask_for(world, client, FUNCTIONS - 1, 0);
    supply(world, client);
    report(world, worker);
    g_assert_cmpuint(client->results, ==, 1);
}

static void check_log(const char *line) {
    g_assert_null(strchr(line, '\n'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (scripts++ % SCRIPTS_PER_STORE == 0)
        renew_store();
    world_t world = {.script = {data, size}};
    uint8_t setup = next(&world);
    uint8_t versions = next(&world);
    ff_broker_options_t options = {
        .heartbeat_ms = FF_HEARTBEAT_MS, .lease_beats = 1 + setup % 16, .log = check_log};
    world.dispatcher =
        ff_dispatcher_new(&options, setup < 192 ? store : NULL, (ff_outlet_t){deliver, &world, false});
    g_assert_true(ff_alarm_init(&world.alarm, LABEL_WAIT_MS, NULL));
    if (setup < 192)
        ff_dispatcher_open_labels(world.dispatcher, store, &world.alarm);
    for (uint8_t i = 0; i < (uint8_t)PEERS; i++) {
        world.peers[i].route = i;
        world.peers[i].version = versions >> i & 1 ? 1 : 2;
        greet(&world, &world.peers[i]);
    }
    while (world.script.left > 0) {
        size_t action = next(&world) % G_N_ELEMENTS(actions);
        peer_t *peer = &world.peers[actions[action].first + next(&world) % actions[action].count];
        actions[action].run(&world, peer);
    }
    must_still_serve(&world);
    ff_dispatcher_destroy(world.dispatcher);
    ff_alarm_clear(&world.alarm);
    ff_labels_verify_and_remove(store);
    for (size_t i = 0; i < PEERS; i++)
        forget(&world.peers[i]);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, G_GNUC_UNUSED unsigned seed) {
    return LLVMFuzzerMutate(data, size, max_size);
}
