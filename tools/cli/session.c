#include "tools/cli/session.h"

#include "tools/cli/text.h"
#include "worker/pipeline.h"

bool ff_session_connect(ff_session_t *session, const char *endpoint, GError **error) {
    session->client = ff_client_new(endpoint, NULL, error);
    return session->client != NULL;
}

bool ff_session_start(ff_session_t *session, const char *store, ff_mode_t mode, uint32_t threads,
                      GError **error) {
    session->broker =
        ff_broker_new(&(ff_broker_options_t){.store = mode == FF_MODE_NO_CACHE ? NULL : store}, error);
    if (!session->broker)
        return false;
    const char *endpoint = ff_broker_endpoint(session->broker);
    if (mode != FF_MODE_LOOKUP) {
        ff_worker_options_t options = {.endpoint = endpoint, .run_job = ff_run_job, .threads = threads};
        session->worker = ff_worker_new(&options, error);
        if (!session->worker)
            return false;
    }
    return ff_session_connect(session, endpoint, error);
}

void ff_session_close(ff_session_t *session) {
    g_clear_pointer(&session->client, ff_client_destroy);
    g_clear_pointer(&session->worker, ff_worker_destroy);
    if (!session->broker)
        return;
    g_autoptr(GError) error = NULL;
    ff_broker_stop(session->broker);
    if (!ff_broker_wait(session->broker, &error))
        ff_print_line(stderr, "framefold: warning: %s", error->message);
    g_clear_pointer(&session->broker, ff_broker_destroy);
}
