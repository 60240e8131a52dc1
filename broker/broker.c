#include "broker/broker.h"

#include "broker/authorizer.h"
#include "broker/dispatcher.h"
#include "broker/endpoint.h"
#include "broker/socket.h"

#include <stdatomic.h>

enum {
    DEFAULT_LEASE_BEATS = 600,
    BEATS_PER_WARNING = 60,  /* on a full disk, every batch is lost */
    MESSAGES_PER_STEP = 256, /* so that a flood delays neither heartbeats nor stopping */
};

struct ff_broker {
    ff_broker_options_t options; /* with the defaults filled in, and without the caller's strings */
    char *endpoint;
    ff_store_t *store;
    ff_authorizer_t *authorizer;
    ff_socket_t *socket;
    ff_alarm_t alarm;
    GThread *thread;
    atomic_bool stopping;
    GError *loss;         /* why the store last lost results, or NULL */
    uint32_t quiet_beats; /* until another loss is logged */
};

static void receive_some(ff_broker_t *broker, ff_dispatcher_t *dispatcher) {
    for (int i = 0; i < MESSAGES_PER_STEP; i++) {
        g_autoptr(GBytes) route = NULL;
        g_auto(ff_frames_t) frames = {0};
        if (!ff_socket_receive(broker->socket, &route, &frames))
            return;
        const ff_admission_t *admission =
            ff_authorizer_admission(broker->authorizer, ff_socket_sender(broker->socket));
        if (admission)
            ff_dispatcher_receive(dispatcher, route, admission, &frames);
        if (g_get_monotonic_time() >= broker->alarm.next_beat) /* one large input takes a second to check */
            return;
    }
}

static void watch_store(ff_broker_t *broker) {
    GError *loss = NULL;
    if (broker->quiet_beats > 0) {
        broker->quiet_beats--;
    } else if (broker->store && !ff_store_check_writes(broker->store, &loss)) {
        ff_log(broker->options.log, "%s", loss->message);
        g_clear_error(&broker->loss);
        broker->loss = loss;
        broker->quiet_beats = BEATS_PER_WARNING;
    }
}

static void *serve(void *data) {
    ff_broker_t *broker = data;
    ff_outlet_t outlet = {ff_socket_send, broker->socket, ff_endpoint_is_inproc(broker->endpoint)};
    ff_dispatcher_t *dispatcher = ff_dispatcher_new(&broker->options, broker->store, outlet);
    if (broker->store)
        ff_dispatcher_open_labels(dispatcher, broker->store, &broker->alarm);
    while (!broker->stopping) {
        bool beat_is_due = ff_alarm_wait(&broker->alarm, broker->socket);
        ff_authorizer_hear_handshakes(broker->authorizer, broker->socket);
        if (ff_socket_check_intake(broker->socket))
            ff_log(broker->options.log, "closed a connection whose unfinished message took too much memory");
        receive_some(broker, dispatcher);
        broker->alarm.is_polling = ff_dispatcher_deliver(dispatcher);
        if (beat_is_due) {
            ff_authorizer_beat(broker->authorizer);
            ff_dispatcher_beat(dispatcher);
            watch_store(broker);
        }
    }
    ff_dispatcher_destroy(dispatcher);
    ff_socket_close(g_steal_pointer(&broker->socket), true);
    return NULL;
}

static bool check_access(const ff_broker_options_t *options, const char *endpoint, GError **error) {
    bool has_keys = options->key || options->clients || options->workers;
    if (has_keys && !(options->key && options->clients && options->workers))
        return FF_FAIL(error, FF_ERROR_USAGE, "--key, --clients and --workers go together");
    if (has_keys && ff_endpoint_is_inproc(endpoint))
        return FF_FAIL(error, FF_ERROR_USAGE, "keys need a tcp:// or ipc:// endpoint");
    return ff_endpoint_check_listen(endpoint, has_keys || options->insecure, error);
}

static bool open_broker(ff_broker_t *broker, const ff_broker_options_t *options, GError **error) {
    g_autofree char *endpoint = options->endpoint ? g_strdup(options->endpoint) : ff_endpoint_new_inproc();
    if (!ff_alarm_init(&broker->alarm, broker->options.heartbeat_ms, error) ||
        !check_access(options, endpoint, error))
        return false;
    ff_curve_key_t secret;
    if (options->key && !ff_secret_key_read(options->key, &secret, error))
        return false;
    broker->authorizer = ff_authorizer_new(options->clients, options->workers, options->log, error);
    if (!broker->authorizer)
        return false;
    broker->store = options->store ? ff_store_open(options->store, error) : NULL;
    if (options->store && !broker->store)
        return false;
    broker->socket = ff_socket_listen(endpoint, options->key ? &secret : NULL, error);
    return broker->socket != NULL;
}

ff_broker_t *ff_broker_new(const ff_broker_options_t *options, GError **error) {
    g_autoptr(ff_broker_t) broker = g_new0(ff_broker_t, 1);
    broker->options = (ff_broker_options_t){
        .heartbeat_ms = options->heartbeat_ms ? options->heartbeat_ms : FF_HEARTBEAT_MS,
        .lease_beats = options->lease_beats ? options->lease_beats : DEFAULT_LEASE_BEATS,
        .log = options->log,
    };
    if (!open_broker(broker, options, error))
        return NULL;
    broker->endpoint = ff_socket_endpoint(broker->socket);
    broker->thread = g_thread_new("ff-broker", serve, broker);
    return g_steal_pointer(&broker);
}

const char *ff_broker_endpoint(const ff_broker_t *broker) {
    return broker->endpoint;
}

void ff_broker_stop(ff_broker_t *broker) {
    broker->stopping = true;
    ff_alarm_wake(&broker->alarm);
}

bool ff_broker_wait(ff_broker_t *broker, GError **error) {
    if (broker->thread)
        g_thread_join(g_steal_pointer(&broker->thread));
    g_autoptr(GError) loss = g_steal_pointer(&broker->loss);
    if (broker->store && !ff_store_flush(broker->store, error))
        return false;
    return !loss || FF_FAIL(error, FF_ERROR_STORE, "%s", loss->message);
}

void ff_broker_destroy(ff_broker_t *broker) {
    if (!broker)
        return;
    ff_broker_stop(broker);
    g_autoptr(GError) error = NULL;
    if (!ff_broker_wait(broker, &error))
        ff_log(broker->options.log, "%s", error->message);
    ff_authorizer_destroy(broker->authorizer);
    ff_store_destroy(broker->store);
    ff_alarm_clear(&broker->alarm);
    g_free(broker->endpoint);
    g_free(broker);
}
