#include "client/client.h"

#include "broker/endpoint.h"
#include "broker/link.h"
#include "client/silence.h"
#include "proto/compression.h"
#include "proto/limits.h"

#include <stdatomic.h>

enum {
    /* Sessions in a row that may be reset before any answer comes. A request that the broker cannot take
     * must not be sent for ever. */
    MAX_RESETS = 10,
    COMPRESSION_LEVEL = 1,
    REQUEST_BYTES = 128, /* in a header, besides its job */
};

typedef struct {
    ff_service_t service;
    GBytes *payload;
    GBytes *reply;
    GError **error;
} call_t;

/* Requests, or one call. */
typedef struct {
    ff_request_t *requests;
    size_t count;
    call_t *call;
    size_t unanswered;
    ff_batch_fn done;
    void *context;
} batch_t;

typedef struct {
    uint64_t id;
    ff_request_t *request; /* NULL for the batch's call */
    batch_t *batch;
} pending_t;

struct ff_client {
    ff_link_t *link;
    GThread *thread;
    GAsyncQueue *submitted; /* of batch_t */
    atomic_bool stopping;
    bool is_local; /* its broker is a thread of this process */

    /* The thread's own. */
    GQueue unsent;        /* of pending_t */
    GHashTable *open;     /* pending_t by id */
    GHashTable *computed; /* by key, the ff_miss_t of what the store lacked when this run first wanted it */
    uint64_t last_id;
    uint32_t credit; /* 0 outside a session */
    uint32_t resets;
    char *outage; /* why requests fail at once; NULL while they do not */
};

static void count_answer(batch_t *batch) {
    if (--batch->unanswered > 0)
        return;
    batch->done(batch->requests, batch->count, batch->context);
    g_free(batch);
}

static void settle(pending_t *pending) {
    count_answer(pending->batch);
    g_free(pending);
}

static void fail_unsent(ff_client_t *client, const char *reason) {
    for (pending_t *pending; (pending = g_queue_pop_head(&client->unsent));) {
        GError **error = pending->request ? &pending->request->answer.error : pending->batch->call->error;
        g_set_error_literal(error, FF_ERROR, FF_ERROR_UNAVAILABLE, reason);
        settle(pending);
    }
}

/* Jobs are idempotent, so what was open can simply be asked again. */
static void reclaim_open(ff_client_t *client) {
    g_autoptr(GList) open = g_hash_table_get_values(client->open);
    for (GList *node = open; node; node = node->next)
        g_queue_push_head(&client->unsent, node->data);
    g_hash_table_remove_all(client->open);
}

/* The broker would refuse the whole session. */
static bool check_request(const ff_request_t *request, GError **error) {
    size_t bytes = 0;
    for (size_t i = 0; i < FF_MAX_JOB_INPUTS && request->inputs[i]; i++)
        bytes += g_bytes_get_size(request->inputs[i]);
    if (request->mode != FF_MODE_LOOKUP && bytes > FF_MAX_BODY_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "the input has %zu bytes, and the limit is %d", bytes,
                       FF_MAX_BODY_BYTES);
    if (g_bytes_get_size(request->job) > FF_MAX_JOB_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "the options have more than %d bytes", FF_MAX_JOB_BYTES);
    return true;
}

static void add_pending(ff_client_t *client, batch_t *batch, ff_request_t *request) {
    pending_t *pending = g_new(pending_t, 1);
    *pending = (pending_t){++client->last_id, request, batch};
    g_queue_push_tail(&client->unsent, pending);
    batch->unanswered++;
}

static void take_batch(ff_client_t *client, batch_t *batch) {
    batch->unanswered = 1; /* until this function is done with it */
    if (batch->call)
        add_pending(client, batch, NULL);
    for (size_t i = 0; i < batch->count; i++) {
        ff_request_t *request = &batch->requests[i];
        request->answer = (ff_answer_t){0};
        if (check_request(request, &request->answer.error))
            add_pending(client, batch, request);
    }
    count_answer(batch);
}

static void take_submitted(ff_client_t *client) {
    for (batch_t *batch; (batch = g_async_queue_try_pop(client->submitted));)
        take_batch(client, batch);
}

static void send_call(ff_client_t *client, const pending_t *pending) {
    ff_message_t message = ff_message(FF_COMMAND_CALL);
    message.header.id = pending->id;
    message.header.service = pending->batch->call->service;
    message.payload = pending->batch->call->payload;
    ff_link_send(client->link, &message);
}

static Framefold__Request *describe(ff_arena_t *arena, const pending_t *pending) {
    ff_request_t *request = pending->request;
    Framefold__Request *described = FF_NEW(arena, Framefold__Request, 1);
    framefold__request__init(described);
    described->id = pending->id;
    described->job = ff_data_of(request->job);
    described->mode = request->mode;
    described->seconds = request->seconds;
    described->sizes = FF_NEW(arena, uint32_t, FF_MAX_JOB_INPUTS);
    for (size_t i = 0; i < FF_MAX_JOB_INPUTS && request->inputs[i] && request->mode != FF_MODE_LOOKUP; i++)
        described->sizes[described->n_sizes++] = g_bytes_get_size(request->inputs[i]);
    described->body = request->body_print;
    described->identity = request->identity;
    return described;
}

static bool may_ask(const ff_client_t *client) {
    return client->unsent.length > 0 && g_hash_table_size(client->open) < client->credit;
}

/* As many as fit into one header. */
static void ask_some(ff_client_t *client) {
    g_auto(ff_arena_t) arena = {0};
    ff_message_t ask = ff_message(FF_COMMAND_ASK);
    ask.header.requests = FF_NEW(&arena, Framefold__Request *, MIN(client->unsent.length, client->credit));
    for (size_t bytes = 0;
         may_ask(client) && bytes + FF_MAX_JOB_BYTES + REQUEST_BYTES < FF_MAX_HEADER_BYTES;) {
        pending_t *pending = g_queue_pop_head(&client->unsent);
        g_hash_table_insert(client->open, &pending->id, pending);
        if (pending->request) {
            ask.header.requests[ask.header.n_requests++] = describe(&arena, pending);
            bytes += g_bytes_get_size(pending->request->job) + REQUEST_BYTES;
        } else {
            send_call(client, pending);
        }
    }
    if (ask.header.n_requests > 0)
        ff_link_send(client->link, &ask);
}

static void note_computed(ff_client_t *client, const ff_request_t *request, ff_miss_t miss) {
    if (request->mode == FF_MODE_COMPUTE)
        g_hash_table_insert(client->computed, g_memdup2(&request->key, sizeof request->key),
                            GUINT_TO_POINTER(miss));
}

/* A newer broker may know more causes. */
static ff_miss_t miss_of(const ff_message_t *message) {
    return message->header.miss < FF_MISS_COUNT ? message->header.miss : FF_MISS_NONE;
}

static void send_input(ff_client_t *client, GBytes *input, const uint8_t *digest) {
    g_autoptr(GBytes) compressed = client->is_local ? NULL : ff_zstd_compress(input, COMPRESSION_LEVEL);
    ff_message_t message = ff_message(FF_COMMAND_INPUT);
    message.header.digest = (ProtobufCBinaryData){FF_DIGEST_SIZE, (uint8_t *)digest};
    message.header.compressed = compressed && g_bytes_get_size(compressed) < g_bytes_get_size(input);
    message.payload = message.header.compressed ? compressed : input;
    ff_link_send(client->link, &message);
}

static bool send_inputs(ff_client_t *client, const ff_message_t *need, const ff_request_t *request) {
    note_computed(client, request, miss_of(need));
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Job *job = ff_message_unpack(&arena, &framefold__job__descriptor, request->job);
    for (size_t i = 0; i < need->header.n_inputs; i++) {
        uint64_t place = need->header.inputs[i];
        if (request->mode == FF_MODE_LOOKUP || place >= job->inputs.len / FF_DIGEST_SIZE)
            return false;
        send_input(client, request->inputs[place], job->inputs.data + place * FF_DIGEST_SIZE);
    }
    return true;
}

static bool give_back(const ff_client_t *client, ff_answer_t *answer, const char *why, const char *detail) {
    g_autofree char *shown = g_strescape(detail, "\"");
    g_set_error(&answer->error, FF_ERROR, FF_ERROR_UNAVAILABLE, "the broker at %s %s%s",
                ff_link_endpoint(client->link), why, shown);
    return true;
}

static bool read_answer(ff_client_t *client, const ff_message_t *message, ff_request_t *request) {
    ff_answer_t *answer = &request->answer;
    void *first_miss = NULL;
    answer->miss = miss_of(message);
    switch (message->header.ending) {
    case FF_ENDING_HIT:
        answer->cached = !g_hash_table_lookup_extended(client->computed, &request->key, NULL, &first_miss);
        answer->miss = GPOINTER_TO_UINT(first_miss);
        answer->outcome = g_bytes_ref(message->payload);
        return true;
    case FF_ENDING_COMPUTED:
    case FF_ENDING_FAILED:
        note_computed(client, request, answer->miss);
        answer->has_failed = message->header.ending == FF_ENDING_FAILED;
        answer->outcome = g_bytes_ref(message->payload);
        return true;
    case FF_ENDING_MISS:
        return request->mode == FF_MODE_LOOKUP;
    case FF_ENDING_WRONG_INPUT:
        g_set_error(&answer->error, FF_ERROR, FF_ERROR_INPUT,
                    "an input does not have the digest that its job names");
        return true;
    case FF_ENDING_NO_WORKER:
        return give_back(client, answer, "has no worker", request->seconds ? " with this compiler" : "");
    case FF_ENDING_DECLINED:
        return give_back(client, answer, "gave a job back: ", message->header.text);
    case FF_ENDING_ABANDONED:
        return give_back(client, answer, "gave up on a job: ", "each worker died or ran out of time");
    default:
        return false;
    }
}

static bool read_reply(const ff_message_t *message, call_t *call) {
    if (message->command != FF_COMMAND_REPLY)
        return false;
    if (*message->header.text)
        g_set_error(call->error, FF_ERROR, FF_ERROR_INPUT, "%s", message->header.text);
    else
        call->reply = g_bytes_ref(message->payload);
    return true;
}

static bool on_message(void *owner, const ff_message_t *message) {
    ff_client_t *client = owner;
    if (message->command == FF_COMMAND_WELCOME) {
        client->credit = message->header.credit;
        g_free(g_steal_pointer(&client->outage));
        if (!client->is_local)
            ff_silence_forget(ff_link_endpoint(client->link));
        return true;
    }
    pending_t *pending = g_hash_table_lookup(client->open, &message->header.id);
    if (!pending)
        return false;
    if (pending->request && message->command == FF_COMMAND_NEED)
        return send_inputs(client, message, pending->request);
    bool understood = pending->request ? message->command == FF_COMMAND_ANSWER &&
                                             read_answer(client, message, pending->request)
                                       : read_reply(message, pending->batch->call);
    if (!understood)
        return false;
    client->resets = 0;
    g_hash_table_remove(client->open, &pending->id);
    settle(pending);
    return true;
}

static void on_end(void *owner, ff_link_end_t how, const char *reason) {
    ff_client_t *client = owner;
    bool was_in_session = client->credit > 0 && !client->is_local;
    client->credit = 0;
    reclaim_open(client);
    client->resets += client->unsent.length > 0;
    if (how == FF_LINK_LOST && was_in_session)
        ff_silence_note(ff_link_endpoint(client->link));
    if (how == FF_LINK_RESET && client->resets <= MAX_RESETS)
        return;
    client->resets = 0;
    g_free(client->outage);
    client->outage = g_strdup(reason);
    fail_unsent(client, reason);
}

/* It is noted at the first beat, since a caller with a deadline may not live to see the link give up. */
static void on_beat(void *owner) {
    ff_client_t *client = owner;
    if (!client->is_local && client->credit == 0 && !client->outage)
        ff_silence_note(ff_link_endpoint(client->link));
}

static void *run_link(void *data) {
    ff_client_t *client = data;
    while (!client->stopping) {
        ff_link_step(client->link);
        take_submitted(client);
        if (client->outage)
            fail_unsent(client, client->outage);
        while (may_ask(client))
            ask_some(client);
    }
    ff_link_close(client->link);
    reclaim_open(client);
    do { /* callbacks may submit more */
        take_submitted(client);
        fail_unsent(client, "the client was closed");
    } while (g_async_queue_length(client->submitted) > 0);
    return NULL;
}

ff_client_t *ff_client_new(const char *endpoint, const ff_key_files_t *keys, bool is_patient,
                           GError **error) {
    ff_client_t *client = g_new0(ff_client_t, 1);
    ff_message_t hello = ff_message(FF_COMMAND_CLIENT_HELLO);
    hello.header.patient = is_patient;
    client->link =
        ff_link_new(endpoint, keys, &hello, (ff_link_handlers_t){on_message, on_end, on_beat}, client, error);
    if (!client->link) {
        g_free(client);
        return NULL;
    }
    client->is_local = ff_endpoint_is_inproc(endpoint);
    if (!is_patient && !client->is_local && ff_silence_is_known(endpoint))
        client->outage = g_strdup_printf("the broker at %s was silent less than a minute ago", endpoint);
    client->submitted = g_async_queue_new();
    client->open = g_hash_table_new(g_int64_hash, g_int64_equal);
    client->computed = g_hash_table_new_full(ff_digest_hash, ff_digest_equal, g_free, NULL);
    client->thread = g_thread_new("ff-client", run_link, client);
    return client;
}

void ff_client_destroy(ff_client_t *client) {
    if (!client)
        return;
    client->stopping = true;
    ff_link_wake(client->link);
    g_thread_join(client->thread);
    ff_link_destroy(client->link);
    g_async_queue_unref(client->submitted);
    g_hash_table_unref(client->open);
    g_hash_table_unref(client->computed);
    g_free(client->outage);
    g_free(client);
}

static void submit(ff_client_t *client, batch_t batch) {
    g_async_queue_push(client->submitted, g_memdup2(&batch, sizeof batch));
    ff_link_wake(client->link);
}

void ff_client_submit(ff_client_t *client, ff_request_t *requests, size_t count, ff_batch_fn done,
                      void *context) {
    submit(client, (batch_t){.requests = requests, .count = count, .done = done, .context = context});
}

void ff_batch_announce(G_GNUC_UNUSED ff_request_t *requests, G_GNUC_UNUSED size_t count, void *queue) {
    g_async_queue_push(queue, queue);
    g_async_queue_unref(queue);
}

static void submit_and_wait(ff_client_t *client, batch_t batch) {
    g_autoptr(GAsyncQueue) answered = g_async_queue_new();
    batch.done = ff_batch_announce;
    batch.context = g_async_queue_ref(answered);
    submit(client, batch);
    g_async_queue_pop(answered);
}

void ff_client_ask(ff_client_t *client, ff_request_t *requests, size_t count) {
    submit_and_wait(client, (batch_t){.requests = requests, .count = count});
}

GBytes *ff_client_call(ff_client_t *client, ff_service_t service, GBytes *payload, GError **error) {
    call_t call = {.service = service, .payload = payload, .error = error};
    submit_and_wait(client, (batch_t){.call = &call});
    return call.reply;
}
