#include "broker/link.h"

#include "broker/endpoint.h"
#include "broker/socket.h"

enum {
    MESSAGES_PER_STEP = 256, /* so that a flood delays neither heartbeats nor the owner */
    /* libzmq tries again after 100 to 200 ms, which is time enough for a broker that is just starting. */
    MAX_UNREACHABLE = 2,
    /* A broker hangs up without a word on a wrong key, but so does one that dies in the handshake. */
    MAX_CUT_OFFS = 3,
};

struct ff_link {
    char *endpoint;
    ff_credentials_t *credentials; /* NULL without keys */
    ff_message_t hello;
    ff_link_handlers_t handlers;
    void *owner;
    ff_alarm_t alarm;
    ff_socket_t *socket; /* NULL once refused or closed, or while none can be opened */
    ff_chunks_t chunks;
    uint32_t silent_beats;
    uint32_t unreachable; /* attempts of this session that found nobody */
    uint32_t cut_offs;    /* handshakes of this session, in a row, on which the broker hung up */
    bool impatient;       /* a client's first session, for which a compile may be waiting */
    bool ever_welcomed;
    bool welcomed;
    bool send_failed;
    bool refused;
};

void ff_link_send(ff_link_t *link, const ff_message_t *message) {
    ff_outlet_t outlet = {ff_socket_send, link->socket, ff_endpoint_is_inproc(link->endpoint)};
    /* After a failure, the chunks that did go would become part of the next message. */
    link->send_failed = link->send_failed || !link->socket || !ff_outlet_send(&outlet, NULL, message);
}

/* Each session has a socket of its own, so that nothing that was queued in one turns up in the next. */
static bool begin_session(ff_link_t *link, GError **error) {
    ff_chunks_clear(&link->chunks);
    link->silent_beats = 0;
    link->unreachable = 0;
    link->cut_offs = 0;
    link->send_failed = false;
    link->socket = ff_socket_connect(link->endpoint, link->credentials, error);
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
    link->impatient = false;
    link->refused = how == FF_LINK_REFUSED;
    link->handlers.end(link->owner, how, reason);
    if (!link->refused)
        begin_session(link, NULL);
}

/* TCP may connect us to ourselves when nothing listens on a local port. With no socket, the broker soon
 * counts as unreachable, and the next session tries again. */
static void drop_echo(ff_link_t *link) {
    ff_socket_close(g_steal_pointer(&link->socket), false);
}

/* False for a message that has no place in the session. */
static bool handle(ff_link_t *link, const ff_message_t *message) {
    if (message->command == link->hello.command && !link->welcomed) {
        drop_echo(link);
        return true;
    }
    switch (message->command) {
    case FF_COMMAND_WELCOME:
        if (link->welcomed)
            return false;
        link->welcomed = true;
        link->ever_welcomed = true;
        link->impatient = false;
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
        end_session(link, FF_LINK_RESET, "has stopped");
        return true;
    case FF_COMMAND_HEARTBEAT:
    case FF_COMMAND_CHUNK:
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
    if (!ff_wire_decode(&frames, &arena, &message, &error) ||
        !ff_chunks_join(&link->chunks, &message, &error))
        end_session(link, FF_LINK_REFUSED, "%s", error->message);
    else if (!handle(link, &message))
        end_session(link, FF_LINK_REFUSED, "broke the protocol with command %d", message.command);
    return true;
}

static const char *cut_off_cause(const ff_link_t *link) {
    return link->credentials ? "hangs up in the handshake: --broker-key is not its key, or it uses no keys"
                             : "hangs up in the handshake: it probably requires --key and --broker-key";
}

static void hear_handshake(ff_link_t *link, ff_handshake_t handshake) {
    switch (handshake) {
    case FF_HANDSHAKE_UNREACHABLE:
        link->cut_offs = 0;
        if (++link->unreachable >= MAX_UNREACHABLE && link->impatient)
            end_session(link, FF_LINK_LOST, "cannot be reached");
        break;
    case FF_HANDSHAKE_CUT_OFF:
        /* Where our keys have worked before, it is more likely a tunnel whose far end is down. */
        if (++link->cut_offs >= MAX_CUT_OFFS && !link->ever_welcomed)
            end_session(link, FF_LINK_REFUSED, "%s", cut_off_cause(link));
        break;
    case FF_HANDSHAKE_MISMATCH:
        end_session(link, FF_LINK_REFUSED, "%s",
                    link->credentials ? "uses no keys, but we were given --key and --broker-key"
                                      : "requires --key and --broker-key");
        break;
    case FF_HANDSHAKE_OUT_OF_TURN:
        drop_echo(link);
        break;
    case FF_HANDSHAKE_DENIED:
        end_session(link, FF_LINK_REFUSED, "refused us: our key is not listed");
        break;
    case FF_HANDSHAKE_UNREADABLE:
        end_session(link, FF_LINK_REFUSED, "does not have the key that --broker-key names");
        break;
    default:
        end_session(link, FF_LINK_REFUSED, "sent a malformed handshake");
    }
}

/* Why the broker counts as lost, or NULL. */
static const char *loss(const ff_link_t *link) {
    bool silent = link->silent_beats > FF_SILENT_BEATS;
    if (link->welcomed) {
        /* A thread of our own process cannot die alone, however slow it is. */
        bool may_die = !ff_endpoint_is_inproc(link->endpoint);
        return link->send_failed || (may_die && silent) ? "no longer answers" : NULL;
    }
    if (link->silent_beats < FF_UNCONNECTED_BEATS)
        return NULL;
    if (link->cut_offs >= MAX_CUT_OFFS)
        return cut_off_cause(link);
    if (!link->socket || !ff_socket_is_connected(link->socket))
        return "cannot be reached";
    /* A handshake waits behind the payloads of a busy broker. */
    return silent ? "takes the connection, but does not answer" : NULL;
}

static void beat(ff_link_t *link) {
    link->silent_beats++;
    link->handlers.beat(link->owner);
    const char *cause = loss(link);
    /* Before the welcome too: if a dying broker took our greeting, the next one answers this with RESET. */
    ff_message_t heartbeat = ff_message(FF_COMMAND_HEARTBEAT);
    if (cause)
        end_session(link, FF_LINK_LOST, "%s", cause);
    else
        ff_link_send(link, &heartbeat);
}

void ff_link_step(ff_link_t *link) {
    bool beat_is_due = ff_alarm_wait(&link->alarm, link->socket);
    for (int i = 0; i < MESSAGES_PER_STEP; i++) {
        if (!receive_one(link))
            break;
    }
    for (ff_handshake_t handshake; link->socket && (handshake = ff_socket_next_handshake(link->socket));)
        hear_handshake(link, handshake);
    if (beat_is_due && !link->refused)
        beat(link);
}

void ff_link_wake(ff_link_t *link) {
    ff_alarm_wake(&link->alarm);
}

const char *ff_link_endpoint(const ff_link_t *link) {
    return link->endpoint;
}

static bool read_keys(ff_link_t *link, const ff_key_files_t *keys, GError **error) {
    if (!keys || (!keys->key && !keys->broker_key) || ff_endpoint_is_inproc(link->endpoint))
        return true;
    link->credentials = g_new(ff_credentials_t, 1);
    return ff_credentials_read(keys, link->credentials, error);
}

ff_link_t *ff_link_new(const char *endpoint, const ff_key_files_t *keys, const ff_message_t *hello,
                       ff_link_handlers_t handlers, void *owner, GError **error) {
    if (!ff_endpoint_check(endpoint, error))
        return NULL;
    ff_link_t *link = g_new(ff_link_t, 1);
    *link =
        (ff_link_t){.endpoint = g_strdup(endpoint), .hello = *hello, .handlers = handlers, .owner = owner};
    link->impatient = hello->command == FF_COMMAND_CLIENT_HELLO;
    if (ff_alarm_init(&link->alarm, FF_HEARTBEAT_MS, error) && read_keys(link, keys, error) &&
        begin_session(link, error))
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
    ff_chunks_clear(&link->chunks);
    ff_alarm_clear(&link->alarm);
    g_free(link->credentials);
    g_free(link->endpoint);
    g_free(link);
}
