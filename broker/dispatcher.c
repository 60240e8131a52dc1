#include "broker/dispatcher.h"

#include "broker/label_queue.h"
#include "broker/label_services.h"
#include "broker/scheduler.h"
#include "broker/services.h"

#include <inttypes.h>

struct ff_dispatcher {
    ff_broker_options_t options;
    ff_outlet_t outlet;
    ff_scheduler_t *scheduler;
    ff_label_queue_t *labels; /* or NULL */
    ff_tally_t tally;
    GHashTable *peers;  /* by route */
    GHashTable *unsent; /* likewise; it outlasts a session, or a new one would bring a new share */
    uint64_t last_peer;
};

static void drop(ff_dispatcher_t *dispatcher, ff_peer_t *peer, bool good_order, const char *why) {
    /* Clients come and go with every compile. */
    if (why && (peer->is_worker || !good_order))
        ff_log(dispatcher->options.log, "%s %" PRIu64 " %s", peer->is_worker ? "worker" : "client",
               peer->number, why);
    dispatcher->tally.workers_lost += peer->is_worker && !good_order;
    ff_scheduler_leave(dispatcher->scheduler, peer, good_order);
    g_hash_table_remove(dispatcher->peers, peer->route);
    ff_peer_destroy(peer);
}

static bool admit(ff_dispatcher_t *dispatcher, GBytes *route, const ff_admission_t *admission,
                  const ff_message_t *hello, GError **error) {
    bool is_worker = hello->command == FF_COMMAND_WORKER_HELLO;
    if (!(is_worker ? admission->as_worker : admission->as_client))
        return FF_FAIL(error, FF_ERROR_INPUT, "has the key %s, which is not listed for %s", admission->name,
                       is_worker ? "workers" : "clients");
    if (!g_hash_table_contains(dispatcher->unsent, route))
        g_hash_table_insert(dispatcher->unsent, g_bytes_ref(route),
                            g_atomic_rc_box_alloc0(sizeof(_Atomic size_t)));
    ff_peer_t *peer = ff_peer_new(&dispatcher->outlet, route, hello->version,
                                  g_hash_table_lookup(dispatcher->unsent, route));
    peer->number = ++dispatcher->last_peer;
    peer->admission = admission;
    peer->is_worker = is_worker;
    peer->credit = peer->is_worker ? hello->header.credit : FF_CLIENT_CREDIT;
    g_hash_table_insert(dispatcher->peers, peer->route, peer);
    ff_scheduler_join(dispatcher->scheduler, peer, hello);
    if (peer->is_worker)
        ff_log(dispatcher->options.log, "worker %" PRIu64 " joined", peer->number);

    ff_message_t welcome = ff_message(FF_COMMAND_WELCOME);
    welcome.header.credit = peer->credit;
    welcome.header.heartbeat_ms = dispatcher->options.heartbeat_ms;
    ff_peer_send(peer, &welcome);
    return true;
}

/* An unknown peer that does not greet us was dropped, or knew the broker before a restart. */
static bool hear_unknown_peer(ff_dispatcher_t *dispatcher, GBytes *route, const ff_admission_t *admission,
                              const ff_message_t *message, GError **error) {
    if (message->command == FF_COMMAND_CLIENT_HELLO || message->command == FF_COMMAND_WORKER_HELLO)
        return admit(dispatcher, route, admission, message, error);
    ff_message_t reset = ff_message(FF_COMMAND_RESET);
    reset.version = message->version;
    if (message->command != FF_COMMAND_GOODBYE)
        ff_outlet_send(&dispatcher->outlet, route, &reset);
    return true;
}

/* NULL with no error if the reply will come later. */
static GBytes *serve(ff_dispatcher_t *dispatcher, ff_peer_t *client, const ff_message_t *call,
                     GError **error) {
    if (call->header.service == FF_SERVICE_STATUS)
        return ff_status_encode(&dispatcher->tally, ff_scheduler_load(dispatcher->scheduler),
                                dispatcher->options.heartbeat_ms);
    if (!ff_is_label_service(call->header.service))
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "there is no service %u", call->header.service);
    else if (!dispatcher->labels)
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "labels need a store, and none is in use");
    else
        ff_label_queue_take(dispatcher->labels, client, call, error);
    return NULL;
}

/* A call that fails breaks no rule: the client may be newer than we are. */
static void reply(ff_dispatcher_t *dispatcher, ff_peer_t *client, const ff_message_t *call) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) payload = serve(dispatcher, client, call, &error);
    if (!payload && !error)
        return;
    ff_message_t message = ff_message(FF_COMMAND_REPLY);
    message.header.id = call->header.id;
    message.payload = payload;
    if (error)
        message.header.text = error->message;
    ff_peer_send(client, &message);
}

static bool hear_peer(ff_dispatcher_t *dispatcher, ff_peer_t *peer, ff_message_t *message, GError **error) {
    ff_wire_command_t command = message->command;
    if (message->version != peer->version)
        return FF_FAIL(error, FF_ERROR_INPUT, "changed its protocol version");
    if (!ff_chunks_join(&peer->chunks, message, error))
        return false;
    peer->silent_beats = 0;
    if (command == FF_COMMAND_CHUNK && g_bytes_get_size(message->payload) >= FF_CHUNK_BYTES)
        peer->owing_beats -= peer->owing_beats > 0;
    if (command == FF_COMMAND_HEARTBEAT || command == FF_COMMAND_CHUNK)
        return true;
    if (command == FF_COMMAND_GOODBYE) {
        drop(dispatcher, peer, true, "left");
        return true;
    }
    if (command == FF_COMMAND_CALL && !peer->is_worker) {
        reply(dispatcher, peer, message);
        return true;
    }
    return ff_scheduler_hear(dispatcher->scheduler, peer, message, error);
}

static void refuse(ff_dispatcher_t *dispatcher, GBytes *route, ff_peer_t *peer, uint32_t version,
                   const char *why) {
    g_autofree char *text = g_strconcat("the peer ", why, NULL);
    ff_message_t refusal = ff_message(FF_COMMAND_REFUSE);
    refusal.header.text = text;
    refusal.version = version;
    dispatcher->tally.peers_refused++;
    ff_outlet_send(&dispatcher->outlet, route, &refusal);
    if (peer)
        drop(dispatcher, peer, false, why);
    else
        ff_log(dispatcher->options.log, "refused a peer that %s", why);
}

void ff_dispatcher_receive(ff_dispatcher_t *dispatcher, GBytes *route, const ff_admission_t *admission,
                           const ff_frames_t *frames) {
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GError) error = NULL;
    ff_peer_t *peer = g_hash_table_lookup(dispatcher->peers, route);
    /* A connection chooses its route, and may choose that of one that has just closed. */
    if (peer && peer->admission != admission)
        drop(dispatcher, g_steal_pointer(&peer), false, "is gone, and another key uses its route");
    ff_message_t message;
    bool accepted = ff_wire_decode(frames, &arena, &message, &error) &&
                    (peer ? hear_peer(dispatcher, peer, &message, &error)
                          : hear_unknown_peer(dispatcher, route, admission, &message, &error));
    if (!accepted)
        refuse(dispatcher, route, peer, message.version, error->message);
    ff_scheduler_advance(dispatcher->scheduler);
}

static gboolean is_unused(void *route, void *unsent, void *peers) {
    return *(_Atomic size_t *)unsent == 0 && !g_hash_table_contains(peers, route);
}

void ff_dispatcher_beat(ff_dispatcher_t *dispatcher) {
    g_hash_table_foreach_remove(dispatcher->unsent, is_unused, dispatcher->peers);
    ff_message_t heartbeat = ff_message(FF_COMMAND_HEARTBEAT);
    g_autoptr(GList) peers = g_hash_table_get_values(dispatcher->peers);
    for (GList *node = peers; node; node = node->next) {
        ff_peer_t *peer = node->data;
        if (++peer->silent_beats > FF_SILENT_BEATS)
            drop(dispatcher, peer, false, "fell silent");
        else if (!ff_peer_send(peer, &heartbeat))
            drop(dispatcher, peer, false, "is gone");
    }
    ff_tally_beat(&dispatcher->tally);
    ff_scheduler_beat(dispatcher->scheduler);
    ff_scheduler_advance(dispatcher->scheduler);
}

ff_dispatcher_t *ff_dispatcher_new(const ff_broker_options_t *options, ff_store_t *store,
                                   ff_outlet_t outlet) {
    ff_dispatcher_t *dispatcher = g_new0(ff_dispatcher_t, 1);
    dispatcher->options = *options;
    dispatcher->outlet = outlet;
    dispatcher->scheduler = ff_scheduler_new(store, &dispatcher->tally, options->lease_beats);
    dispatcher->peers = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    dispatcher->unsent = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                               g_atomic_rc_box_release);
    return dispatcher;
}

void ff_dispatcher_open_labels(ff_dispatcher_t *dispatcher, ff_store_t *store, const ff_alarm_t *alarm) {
    dispatcher->labels = ff_label_queue_new(store, alarm);
}

bool ff_dispatcher_deliver(ff_dispatcher_t *dispatcher) {
    if (dispatcher->labels)
        ff_label_queue_deliver(dispatcher->labels, dispatcher->peers);
    return ff_scheduler_advance(dispatcher->scheduler);
}

void ff_dispatcher_destroy(ff_dispatcher_t *dispatcher) {
    ff_message_t goodbye = ff_message(FF_COMMAND_GOODBYE);
    g_autoptr(GList) peers = g_hash_table_get_values(dispatcher->peers);
    for (GList *node = peers; node; node = node->next) {
        ff_peer_send(node->data, &goodbye);
        drop(dispatcher, node->data, true, NULL);
    }
    ff_label_queue_destroy(dispatcher->labels);
    ff_scheduler_destroy(dispatcher->scheduler);
    g_hash_table_unref(dispatcher->peers);
    g_hash_table_unref(dispatcher->unsent);
    g_free(dispatcher);
}
