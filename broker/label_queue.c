#include "broker/label_queue.h"

#include "broker/label_services.h"
#include "proto/threads.h"

enum {
    MAX_CALLS_PER_CLIENT = 64,
    MAX_BYTES_PER_CLIENT = 160 << 20,
    MAX_WAITING_BYTES = 1 << 30,
};

struct ff_label_queue {
    ff_store_t *store;
    const ff_alarm_t *alarm;
    GThreadPool *reading; /* each has one thread, which its first call starts */
    GThreadPool *writing;
    GAsyncQueue *served; /* of call_t */
    size_t waiting_bytes;
};

typedef struct {
    GBytes *route;
    uint64_t client; /* its number, since another may have its route by the time that we reply */
    uint64_t id;
    ff_service_t service;
    GBytes *payload;
    GBytes *reply;
    char *failure;
} call_t;

static void free_call(void *data) {
    call_t *call = data;
    g_bytes_unref(call->route);
    g_bytes_unref(call->payload);
    g_bytes_unref(call->reply);
    g_free(call->failure);
    g_free(call);
}

static void serve(void *data, void *context) {
    call_t *call = data;
    ff_label_queue_t *queue = context;
    g_autoptr(GError) error = NULL;
    call->reply = ff_label_serve(queue->store, call->service, call->payload, &error);
    call->failure = error ? g_utf8_make_valid(error->message, -1) : NULL;
    g_async_queue_push(queue->served, call);
    ff_alarm_wake(queue->alarm);
}

ff_label_queue_t *ff_label_queue_new(ff_store_t *store, const ff_alarm_t *alarm) {
    ff_label_queue_t *queue = g_new(ff_label_queue_t, 1);
    *queue = (ff_label_queue_t){.store = store, .alarm = alarm, .served = g_async_queue_new_full(free_call)};
    return queue;
}

void ff_label_queue_destroy(ff_label_queue_t *queue) {
    if (!queue)
        return;
    if (queue->reading)
        g_thread_pool_free(queue->reading, FALSE, TRUE);
    if (queue->writing)
        g_thread_pool_free(queue->writing, FALSE, TRUE);
    g_async_queue_unref(queue->served);
    g_free(queue);
}

bool ff_label_queue_take(ff_label_queue_t *queue, ff_peer_t *client, const ff_message_t *message,
                         GError **error) {
    size_t size = g_bytes_get_size(message->payload);
    if (size > FF_MAX_LABEL_CALL_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "the call has %zu bytes, and the limit is %d", size,
                       FF_MAX_LABEL_CALL_BYTES);
    if (client->label_calls == MAX_CALLS_PER_CLIENT || client->label_bytes + size > MAX_BYTES_PER_CLIENT ||
        queue->waiting_bytes + size > MAX_WAITING_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "too many calls on labels wait for the broker's store");
    GThreadPool **pool = ff_label_service_writes(message->header.service) ? &queue->writing : &queue->reading;
    if (!*pool)
        *pool = ff_pool_new(serve, queue, 1);
    call_t *call = g_new(call_t, 1);
    *call = (call_t){.route = g_bytes_ref(client->route),
                     .client = client->number,
                     .id = message->header.id,
                     .service = message->header.service,
                     .payload = g_bytes_ref(message->payload)};
    client->label_calls++;
    client->label_bytes += size;
    queue->waiting_bytes += size;
    g_thread_pool_push(*pool, call, NULL);
    return true;
}

static void reply(ff_peer_t *client, const call_t *call) {
    ff_message_t message = ff_message(FF_COMMAND_REPLY);
    message.header.id = call->id;
    message.payload = call->reply;
    if (call->failure)
        message.header.text = call->failure;
    client->label_calls--;
    client->label_bytes -= g_bytes_get_size(call->payload);
    ff_peer_send(client, &message);
}

void ff_label_queue_deliver(ff_label_queue_t *queue, GHashTable *peers) {
    for (call_t *call; (call = g_async_queue_try_pop(queue->served)); free_call(call)) {
        queue->waiting_bytes -= g_bytes_get_size(call->payload);
        ff_peer_t *client = g_hash_table_lookup(peers, call->route);
        if (client && client->number == call->client)
            reply(client, call);
    }
}
