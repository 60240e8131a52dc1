#include "broker/label_desk.h"

#include "broker/label_services.h"

enum {
    MAX_CALLS_PER_CLIENT = 64,
    MAX_WAITING_BYTES = 1 << 30,
};

struct ff_label_desk {
    ff_store_t *store;
    const ff_alarm_t *alarm;
    GThreadPool *reading; /* each has one thread, which its first call starts */
    GThreadPool *writing;
    GAsyncQueue *served; /* of errand_t */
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
} errand_t;

static void free_errand(void *data) {
    errand_t *errand = data;
    g_bytes_unref(errand->route);
    g_bytes_unref(errand->payload);
    g_bytes_unref(errand->reply);
    g_free(errand->failure);
    g_free(errand);
}

static void serve(void *data, void *context) {
    errand_t *errand = data;
    ff_label_desk_t *desk = context;
    g_autoptr(GError) error = NULL;
    errand->reply = ff_label_serve(desk->store, errand->service, errand->payload, &error);
    errand->failure = error ? g_utf8_make_valid(error->message, -1) : NULL;
    g_async_queue_push(desk->served, errand);
    ff_alarm_wake(desk->alarm);
}

ff_label_desk_t *ff_label_desk_new(ff_store_t *store, const ff_alarm_t *alarm) {
    ff_label_desk_t *desk = g_new(ff_label_desk_t, 1);
    *desk = (ff_label_desk_t){.store = store, .alarm = alarm, .served = g_async_queue_new_full(free_errand)};
    return desk;
}

void ff_label_desk_destroy(ff_label_desk_t *desk) {
    if (!desk)
        return;
    if (desk->reading)
        g_thread_pool_free(desk->reading, FALSE, TRUE);
    if (desk->writing)
        g_thread_pool_free(desk->writing, FALSE, TRUE);
    g_async_queue_unref(desk->served);
    g_free(desk);
}

bool ff_label_desk_take(ff_label_desk_t *desk, ff_peer_t *client, const ff_message_t *call, GError **error) {
    size_t size = g_bytes_get_size(call->payload);
    if (size > FF_MAX_LABEL_CALL_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "the call has %zu bytes, and the limit is %d", size,
                       FF_MAX_LABEL_CALL_BYTES);
    if (client->label_calls == MAX_CALLS_PER_CLIENT || desk->waiting_bytes + size > MAX_WAITING_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "too many calls on labels wait for the broker's store");
    GThreadPool **pool = ff_label_service_writes(call->header.service) ? &desk->writing : &desk->reading;
    if (!*pool)
        *pool = g_thread_pool_new(serve, desk, 1, TRUE, NULL);
    errand_t *errand = g_new(errand_t, 1);
    *errand = (errand_t){.route = g_bytes_ref(client->route),
                         .client = client->number,
                         .id = call->header.id,
                         .service = call->header.service,
                         .payload = g_bytes_ref(call->payload)};
    client->label_calls++;
    desk->waiting_bytes += size;
    g_thread_pool_push(*pool, errand, NULL);
    return true;
}

static void reply(ff_peer_t *client, const errand_t *errand) {
    ff_message_t message = ff_message(FF_COMMAND_REPLY);
    message.header.id = errand->id;
    message.payload = errand->reply;
    if (errand->failure)
        message.header.text = errand->failure;
    client->label_calls--;
    ff_peer_send(client, &message);
}

void ff_label_desk_deliver(ff_label_desk_t *desk, GHashTable *peers) {
    for (errand_t *errand; (errand = g_async_queue_try_pop(desk->served)); free_errand(errand)) {
        desk->waiting_bytes -= g_bytes_get_size(errand->payload);
        ff_peer_t *client = g_hash_table_lookup(peers, errand->route);
        if (client && client->number == errand->client)
            reply(client, errand);
    }
}
