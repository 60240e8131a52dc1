#include "tools/plugin/connection.h"

#include "tools/plugin/settings.h"

#include <stdlib.h>

struct ff_connection {
    ff_session_t *session;
    GError *failure; /* why there is no session */
    bool has_store;
    bool is_makeshift; /* it is not what the environment asked for */
};

G_LOCK_DEFINE_STATIC(troubles);
static GString *troubles; /* NULL if there are none */

/* The connection of the thread that calls exit(). */
static _Thread_local ff_connection_t *own_connection;

static void note_line(const char *line) {
    G_LOCK(troubles);
    if (troubles)
        g_string_append_printf(troubles, "; %s", line);
    else
        troubles = g_string_new(line);
    G_UNLOCK(troubles);
}

void ff_connection_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    note_line(line);
}

bool ff_connection_has_trouble(void) {
    G_LOCK(troubles);
    bool has_trouble = troubles != NULL;
    G_UNLOCK(troubles);
    return has_trouble;
}

/* After a fatal error a compiler exits in mid-module. Its results so far are stored all the same. */
static void stop_at_exit(void) {
    if (own_connection)
        ff_session_destroy(own_connection->session);
}

/* After the handler of broker/context.c, so that it runs before that. */
static void *register_stop(G_GNUC_UNUSED void *data) {
    atexit(stop_at_exit);
    return NULL;
}

static void start_session(ff_connection_t *connection) {
    ff_session_options_t options = {.threads = 1, .is_guest = true, .warn = note_line};
    ff_session_options_add_environment(&options);
    while (!(connection->session = ff_session_new(&options, &connection->failure)) &&
           !options.without_store) {
        ff_connection_note("%s; %s", connection->failure->message,
                           options.broker ? "working locally" : "keeping nothing");
        g_clear_error(&connection->failure);
        options.without_store = !options.broker;
        options.broker = NULL;
        connection->is_makeshift = true;
    }
    connection->has_store = !options.without_store;
}

ff_connection_t *ff_connection_open(void) {
    static GOnce once = G_ONCE_INIT;
    ff_connection_t *connection = g_new0(ff_connection_t, 1);
    start_session(connection);
    g_once(&once, register_stop, NULL);
    own_connection = connection;
    return connection;
}

void ff_connection_close(ff_connection_t *connection, const char *path) {
    own_connection = NULL;
    ff_session_destroy(connection->session);
    g_clear_error(&connection->failure);
    g_free(connection);
    G_LOCK(troubles);
    g_autoptr(GString) warning = g_steal_pointer(&troubles);
    G_UNLOCK(troubles);
    if (warning)
        ff_plugin_say("warning: %s: %s", path, warning->str);
}

ff_session_t *ff_connection_chosen_session(const ff_connection_t *connection) {
    return connection->is_makeshift ? NULL : connection->session;
}

void ff_connection_ask(ff_connection_t *connection, ff_request_t *request) {
    request->mode = connection->has_store ? FF_MODE_COMPUTE : FF_MODE_NO_CACHE;
    if (connection->session)
        ff_session_ask(connection->session, request, 1);
    else
        request->answer.error = g_error_copy(connection->failure);
}
