#include "broker/link.h"

#include "broker/endpoint.h"
#include "broker/socket.h"
#include "proto/recipe.h"

enum {
    MESSAGES_PER_STEP = 256, /* so that a flood delays neither heartbeats nor the owner */
};

struct ff_link {
    char *endpoint;
    ff_message_t hello;
    ff_link_handlers_t handlers;
    void *owner;
    ff_alarm_t alarm;
    ff_socket_t *socket; /* NULL once refused or closed, or while none can be opened */
    uint32_t silent_beats;
    bool welcomed;
    bool send_failed;
    bool refused;
};

void ff_link_send(ff_link_t *link, const ff_message_t *message) {
    g_auto(ff_frames_t) frames = ff_wire_encode(message);
    if (!link->socket || !ff_socket_send(link->socket, NULL, &frames))
        link->send_failed = true;
}

/* Each session has a socket of its own, so that nothing that was queued in one turns up in the next. */
static bool begin_session(ff_link_t *link, GError **error) {
    link->silent_beats = 0;
    link->send_failed = false;
    link->socket = ff_socket_connect(link->endpoint, error);
    ff_link_send(link, &link->hello);
    return link->socket != NULL;
}

G_GNUC_PRINTF(3, 4) static void end_session(ff_link_t *link, ff_link_end_t how, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *predicate = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *reason = g_strdup_printf("the broker at %s %s", link->endpoint, predicate);

    ff_socket_close(g_steal_pointer(&link->socket), false);
    link->welcomed = false;
    link->refused = how == FF_LINK_REFUSED;
    link->handlers.end(link->owner, how, reason);
    if (!link->refused)
        begin_session(link, NULL);
}

/* False for a message that has no place in the session. */
static bool handle(ff_link_t *link, const ff_message_t *message) {
    switch (message->command) {
    case FF_COMMAND_WELCOME:
        if (link->welcomed)
            return false;
        link->welcomed = true;
        ff_alarm_set_interval(&link->alarm, message->header.heartbeat_ms);
        return link->handlers.receive(link->owner, message);
    case FF_COMMAND_REFUSE: {
        g_autofree char *text = g_strescape(message->header.text, "\"");
        end_session(link, FF_LINK_REFUSED, "refused us: %s", text);
        return true;
    }
    case FF_COMMAND_RESET:
        end_session(link, FF_LINK_RESET, "has restarted, or lost touch with us");
        return true;
    case FF_COMMAND_GOODBYE:
        end_session(link, FF_LINK_LOST, "has stopped");
        return true;
    case FF_COMMAND_HEARTBEAT:
        return link->welcomed;
    default:
        return link->welcomed && link->handlers.receive(link->owner, message);
    }
}

static bool receive_one(ff_link_t *link) {
    g_auto(ff_frames_t) frames = {0};
    if (!link->socket || !ff_socket_receive(link->socket, NULL, &frames))
        return false;
    link->silent_beats = 0;
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GError) error = NULL;
    ff_message_t message;
    if (!ff_wire_decode(&frames, &arena, &message, &error))
        end_session(link, FF_LINK_REFUSED, "%s", error->message);
    else if (!handle(link, &message))
        end_session(link, FF_LINK_REFUSED, "broke the protocol with command %d", message.command);
    return true;
}

static void beat(ff_link_t *link) {
    link->silent_beats++;
    /* A thread of our own process cannot die alone, however slow it is. */
    bool may_die = !ff_endpoint_is_inproc(link->endpoint);
    ff_message_t heartbeat = ff_message(FF_COMMAND_HEARTBEAT);
    if (!link->welcomed) {
        if (link->silent_beats >= FF_UNWELCOMED_BEATS)
            end_session(link, FF_LINK_LOST, "cannot be reached");
    } else if (link->send_failed || (may_die && link->silent_beats > FF_SILENT_BEATS)) {
        end_session(link, FF_LINK_LOST, "no longer answers");
    } else {
        ff_link_send(link, &heartbeat);
    }
}

void ff_link_step(ff_link_t *link) {
    bool beat_is_due = ff_alarm_wait(&link->alarm, link->socket);
    for (int i = 0; i < MESSAGES_PER_STEP; i++) {
        if (!receive_one(link))
            break;
    }
    if (beat_is_due && !link->refused)
        beat(link);
}

void ff_link_wake(ff_link_t *link) {
    ff_alarm_wake(&link->alarm);
}

const char *ff_link_endpoint(const ff_link_t *link) {
    return link->endpoint;
}

ff_link_t *ff_link_new(const char *endpoint, G_GNUC_UNUSED const ff_key_files_t *keys, ff_command_t hello,
                       uint32_t credit, ff_link_handlers_t handlers, void *owner, GError **error) {
    if (!ff_endpoint_check(endpoint, error))
        return NULL;
    ff_link_t *link = g_new(ff_link_t, 1);
    *link = (ff_link_t){
        .endpoint = g_strdup(endpoint), .hello = ff_message(hello), .handlers = handlers, .owner = owner};
    link->hello.header.algorithm_version = FF_ALGORITHM_VERSION;
    link->hello.header.credit = credit;
    if (ff_alarm_init(&link->alarm, FF_HEARTBEAT_MS, error) && begin_session(link, error))
        return link;
    ff_link_destroy(link);
    return NULL;
}

void ff_link_close(ff_link_t *link) {
    ff_message_t goodbye = ff_message(FF_COMMAND_GOODBYE);
    ff_link_send(link, &goodbye);
    ff_socket_close(g_steal_pointer(&link->socket), link->welcomed);
}

void ff_link_destroy(ff_link_t *link) {
    if (!link)
        return;
    ff_link_close(link);
    ff_alarm_clear(&link->alarm);
    g_free(link->endpoint);
    g_free(link);
}
